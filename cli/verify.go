package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/progress"
)

const defaultCorpus = "corpus"

type verifyCommand struct {
	Patterns []string `arg:"" optional:"" name:"pattern" help:"Globs on claim ids, such as 'thm1-*', or claim files ending in .toml (default: all claims)."`

	Claim   []string       `sep:"none" placeholder:"FILE" help:"Check the conjecture in this claim file; with no pattern, only it. May be repeated."`
	Seed    *uint64        `placeholder:"N" help:"Seed of the run (default: drawn, and printed)."`
	Cases   *int           `xor:"length" placeholder:"N" help:"Valid cases for each claim (default: 1000)."`
	Budget  *time.Duration `xor:"length" placeholder:"10m" help:"Run for about this long, and print the --cases that repeats the run."`
	Workers int            `placeholder:"N" help:"Cases to run at once (default: all cores). Results do not depend on it."`
	Shard   string         `placeholder:"I/N" help:"Run part I of N, to be joined by merge. Needs --seed."`
	Tighten float64        `default:"1" placeholder:"0.9" help:"Multiply every bound by this factor, to see which are tight."`
	Faults  bool           `help:"Also check that each claim catches its planted faults."`
	Corpus  string         `placeholder:"DIR" help:"Replay the counterexamples in this folder first (default: corpus, if it exists)."`

	Least    string `xor:"best" placeholder:"NAME" help:"Find the least value of this parameter of a claim file at which the claim holds."`
	Greatest string `xor:"best" placeholder:"NAME" help:"Find the greatest such value."`
	runReportFlags
}

func (*verifyCommand) Help() string {
	return `Draws instances for each claim, runs them, and climbs toward the worst one. A failure is reduced to short numbers and saved. No violation found is evidence, not proof.

Examples:
    loopcheck verify
    loopcheck verify 'thm1-*' --tighten 0.9
    loopcheck verify --claim my-rate.toml
    loopcheck verify my-rate.toml --least c
    loopcheck verify --budget 10m --faults`
}

func (c *verifyCommand) Run(s *session) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	if c.Least != "" || c.Greatest != "" {
		return c.findBest(s, config)
	}
	selected, known, err := c.claims(s.claims)
	if err != nil {
		return err
	}
	if c.Faults && !slices.ContainsFunc(selected, func(claim check.Checker) bool { return len(claim.PlantedFaults()) > 0 }) {
		return errors.New("--faults: none of these claims has a planted fault; to see whether a bound can fail, use --tighten 0.9")
	}
	if config.Corpus, err = parallel.Await(s.ctx, func() ([]check.Counterexample, error) { return c.corpus(known) }); err != nil {
		return err
	}
	if err := c.readHistory(s); err != nil {
		return err
	}
	config.Progress = func(done float64) { progress.Report(s.ctx, fmt.Sprint("seed ", config.Seed), done) }
	result, err := check.Verify(s.ctx, selected, config)
	if err != nil {
		return err
	}
	return c.publish(s, result)
}

func (c *verifyCommand) findBest(s *session, config check.Config) error {
	paths := slices.Concat(c.Claim, c.Patterns)
	switch {
	case len(paths) != 1 || len(c.Claim) == 0 && !isClaimFile(paths[0]):
		return errors.New("--least and --greatest need exactly one claim file")
	case c.Faults || c.Budget != nil || c.Shard != "" || c.Corpus != "" || c.History != "":
		return errors.New("--least and --greatest make several searches, and take none of --faults, --budget, --shard, --corpus and --history")
	}
	claim, err := conjecture.Load(paths[0])
	if err != nil {
		return err
	}
	result, err := claim.Best(s.ctx, c.Least+c.Greatest, c.Greatest != "", config)
	if err != nil {
		return fmt.Errorf("%s: %w", paths[0], err)
	}
	return c.publish(s, result)
}

func isClaimFile(argument string) bool { return strings.EqualFold(filepath.Ext(argument), ".toml") }

func (c *verifyCommand) config() (config check.Config, err error) {
	config = check.Config{Seed: check.NewSeed(), Workers: c.Workers, Tighten: c.Tighten, Faults: c.Faults}
	if c.Seed != nil {
		config.Seed = *c.Seed
	}
	if c.Cases != nil {
		config.Cases = *c.Cases
	}
	if c.Budget != nil {
		config.Budget = *c.Budget
	}
	switch {
	case c.Cases != nil && config.Cases <= 0:
		err = errors.New("--cases must be at least 1")
	case c.Budget != nil && config.Budget <= 0:
		err = errors.New("--budget must be positive")
	case !(c.Tighten > 0):
		err = errors.New("--tighten must be positive")
	case c.Shard != "":
		config.Shard, err = check.ParseShard(c.Shard)
	}
	if err == nil && config.Shard.Count > 1 && c.Seed == nil {
		err = errors.New("--shard needs --seed, since all the shards of a run must share one")
	}
	return config, err
}

// claims returns those to check, and all that a corpus may name.
func (c *verifyCommand) claims(catalog []check.Checker) (selected, known []check.Checker, err error) {
	// A shell expands --claim *.toml to one flag and many arguments.
	var patterns []string
	paths := slices.Clone(c.Claim)
	for _, argument := range c.Patterns {
		if isClaimFile(argument) {
			paths = append(paths, argument)
		} else {
			patterns = append(patterns, argument)
		}
	}
	var own []check.Checker
	for _, path := range paths {
		claim, err := claimOf(conjecture.Load(path))
		if err != nil {
			return nil, nil, err
		}
		own = append(own, claim)
	}
	known = slices.Concat(own, catalog)
	if len(own) > 0 && len(patterns) == 0 {
		return own, known, nil
	}
	selected, err = check.Select(known, patterns...)
	selected = slices.DeleteFunc(selected, func(claim check.Checker) bool { return slices.Contains(own, claim) })
	return append(selected, own...), known, err
}

func claimOf(c *conjecture.Conjecture, err error) (check.Checker, error) {
	if err != nil {
		return nil, err
	}
	return c.Claim(), nil
}

func (c *verifyCommand) corpus(known []check.Checker) ([]check.Counterexample, error) {
	if c.Corpus != "" {
		return check.LoadCorpus(c.Corpus, known)
	}
	if info, err := os.Stat(defaultCorpus); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return check.LoadCorpus(defaultCorpus, known)
}
