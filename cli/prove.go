package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/reports"
	"github.com/loopcheck/loopcheck/sim"
)

type proveCommand struct {
	Claim string `arg:"" optional:"" help:"A claim file to prove, in place of --method."`
	Slack string `placeholder:"1e-6" help:"For a claim, prove its bound times 1 + this."`
	Seed  uint64 `default:"1" placeholder:"N" help:"For a claim that is not proved, the seed of the search for a counterexample."`

	Method      string      `placeholder:"M" help:"A method file, or a built-in method whose steps are linear."`
	Set         assignments `placeholder:"NAME=VALUE,..." help:"Exact values for alpha (default: 1), L or kappa, gamma_beta or rho, sigma2, ridge, eta (default: 1/(2L)), dist2_0 or gap_0 (default: 1), and the method's parameters."`
	Steps       count       `placeholder:"N" help:"Ask for the worst value after N steps (default: the rate of dist2 over all steps)."`
	Of          quantity    `placeholder:"dist2|gap" help:"What to bound after N steps (default: dist2)."`
	From        quantity    `placeholder:"dist2|gap" help:"What limits the start (default: dist2)."`
	Regularized bool        `help:"Allow any closed convex regularizer or constraint."`
	Schedule    string      `placeholder:"S" help:"A formula for step t = 1, 2, ..., such as '1/(alpha*(t + 3))'."`
	Batch       string      `placeholder:"B" help:"Samples for each gradient: a number, or a formula in t (default: 1)."`
	Sweep       sweep       `placeholder:"NAME=LOW:HIGH" help:"Answer across a range of one constant or parameter, and find where stability ends."`
	reportFlags
}

func (*proveCommand) Help() string {
	return `Finds the worst case over all smooth, strongly convex losses and all Lipschitz responses, in any dimension. The upper bound has a certificate that was checked in exact arithmetic, and the lower bound a problem that attains it.

    loopcheck prove --method asg --set L=10,rho=0.3,eta=1/L --steps 5 --of gap
    loopcheck prove --method heavy-ball --set L=10 --sweep rho=0:1
    loopcheck prove my-claim.toml

For a claim file, it exits 0 if that is proved, 1 if it is violated, and 2 if it is undecided.`
}

func (c *proveCommand) Run(s *session) error {
	switch {
	case c.Claim != "":
		return c.proveClaim(s)
	case c.Method == "":
		return errors.New("give a claim file, or a --method")
	case c.Slack != "":
		return errors.New("--slack is for a claim file")
	}
	method, err := sim.FindMethod(c.Method)
	if err != nil {
		return err
	}
	request := prove.Request{
		Method: method, Set: c.Set, Schedule: c.Schedule, Batch: c.Batch, Regularized: c.Regularized,
		Steps: int(c.Steps), Of: certificate.Quantity(c.Of), From: certificate.Quantity(c.From),
	}
	if c.Schedule == "constant" {
		request.Schedule = ""
	}
	result, err := c.answer(s, request)
	if err != nil {
		return err
	}
	if err := result.Save(s.out.Dir); err != nil {
		return err
	}
	if result.Sweep == nil && result.Certificate == nil {
		s.status = exitNoVerdict
	}
	return publish(s, c.reportFlags, result, reports.Proof(result, program(), c.simulateFlags(result.Question)))
}

func (c *proveCommand) proveClaim(s *session) error {
	if c.Method+c.Schedule+c.Batch+c.Sweep.name != "" || c.Of+c.From != "" || len(c.Set) > 0 || c.Steps > 0 || c.Regularized {
		return errors.New("a claim file states its own method, constants and steps")
	}
	slack := new(big.Rat)
	if size, err := strconv.ParseFloat(cmp.Or(c.Slack, "0"), 64); err != nil || !(size == 0 || 1e-300 < size && size < 1e6) {
		return fmt.Errorf("--slack is %q, but must be a small number that is not negative, such as 1e-6", c.Slack)
	} else if size > 0 {
		slack.SetString(strconv.FormatFloat(size, 'g', -1, 64))
	}
	claim, err := conjecture.Load(c.Claim)
	if err != nil {
		return err
	}
	verdict, err := claim.Prove(s.ctx, slack, check.Config{Seed: c.Seed})
	if err != nil {
		return err
	}
	if err := verdict.Save(s.out.Dir); err != nil {
		return err
	}
	s.status = map[prove.Status]int{prove.Violated: exitFinding, prove.Undecided: exitNoVerdict}[verdict.Status]
	return publish(s, c.reportFlags, verdict, reports.ClaimProof(verdict, claim.Claim().Describe(), program()))
}

func (c *proveCommand) answer(s *session, request prove.Request) (*prove.Result, error) {
	if c.Sweep.name != "" {
		swept, err := request.Sweep(s.ctx, c.Sweep.name, c.Sweep.ends[0], c.Sweep.ends[1])
		if err != nil {
			return nil, err
		}
		return swept.Result(), nil
	}
	question, err := request.Question()
	if err != nil {
		return nil, err
	}
	answer, err := prove.Ask(s.ctx, question)
	if err != nil {
		return nil, err
	}
	return answer.Result(question), nil
}

// simulateFlags returns the flags with which simulate runs the same method.
func (c *proveCommand) simulateFlags(q prove.Question) doc.Command {
	flags := doc.Command{"--method", c.Method}
	for _, name := range slices.Sorted(maps.Keys(c.Set)) {
		if _, isParameter := q.Method.Parameters[name]; isParameter {
			flags = append(flags, "--set", name+"="+c.Set[name])
		}
	}
	if eta := q.Values["eta"]; eta != nil {
		step, _ := eta.Float64()
		flags = append(flags, "--step", fmt.Sprint(step))
	}
	if q.Schedule != "" {
		flags = append(flags, "--schedule", q.Schedule)
	}
	if q.Batch != "" {
		flags = append(flags, "--batch", q.Batch)
	}
	return flags
}

// A quantity is dist2 or gap.
type quantity string

// Validate is called by kong for a flag that is given.
func (q quantity) Validate() error {
	if q != "dist2" && q != "gap" {
		return errors.New("must be dist2 or gap")
	}
	return nil
}

// A sweep is a range of one name, typed as rho=0:1.
type sweep struct {
	name string
	ends [2]float64
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *sweep) UnmarshalText(text []byte) error {
	name, span, _ := strings.Cut(string(text), "=")
	ends := strings.Split(span, ":")
	if s.name = strings.TrimSpace(name); s.name == "" || len(ends) != 2 {
		return fmt.Errorf("%q is not a name and a range, such as rho=0:1", text)
	}
	for i, end := range ends {
		value, err := formula.Parse(end, nil)
		if err != nil {
			return err
		}
		s.ends[i] = value.At(nil)
	}
	if !(numeric.AllFinite(s.ends[:]...) && s.ends[0] < s.ends[1]) {
		return fmt.Errorf("the range of %s must rise, from one number to another", s.name)
	}
	return nil
}

// replayCertificate is replay for a certificate.
func (c *replayCommand) replayCertificate(s *session, stored *certificate.Certificate) error {
	if c.Claim != "" || c.Problem != "" {
		return fmt.Errorf("%s is a certificate; --claim and --problem are for counterexamples", c.File)
	}
	replayed := prove.Replay(stored)
	if !replayed.Valid {
		s.status = exitFinding
	}
	return show(s, c.jsonFlag, replayed, reports.Certificate(c.File, replayed))
}
