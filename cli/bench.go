package cli

import (
	"errors"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/internal/outdir"
)

type benchCommand struct {
	Pattern string   `arg:"" optional:"" help:"Globs on the parts of a workload's name, such as sg or 'method=*sg/kappa=100' (default: all)."`
	Method  []string `short:"m" placeholder:"METHOD" help:"Count these methods, built in or in files (default: all built-in ones)."`
	jsonFlag
}

func (*benchCommand) Help() string {
	return `Counts the samples and deployments that each method needs until its error stays under a target. The counts are the same on every machine, so one run is enough. benchstat and loopcheck compare read the output.`
}

type benchResult struct {
	Format int           `json:"format"`
	Counts []bench.Count `json:"counts"`
}

func (c *benchCommand) Run(s *session) error {
	workloads, err := bench.Select(c.Pattern, c.Method...)
	if err != nil {
		return err
	}
	// The counts of the others are printed even if some workloads fail.
	counts, err := bench.Measure(s.ctx, workloads)
	if c.JSON {
		return errors.Join(err, outdir.EncodeJSON(s.stdout, benchResult{Format: 1, Counts: counts}))
	}
	return errors.Join(err, bench.Write(s.stdout, counts))
}
