package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/reports"
)

const traceFile = "trace.csv"

type simulateCommand struct {
	problemFlags
	methodFlags

	Steps    *int    `placeholder:"T" help:"Number of steps; required unless there is a --target."`
	Start    point   `placeholder:"X1,X2" help:"The first iterate (default: the origin, the middle of a formula's domain, or the fit to the unmoved data)."`
	Replicas count   `placeholder:"N" xor:"sampling" help:"Runs of a noisy method to average (default: 1000)."`
	Exact    bool    `xor:"sampling" help:"Compute expectations exactly; for linear steps on a quadratic problem."`
	Seed     *uint64 `placeholder:"N" help:"Seed of the samples (default: drawn, and printed)."`
	reportFlags
}

func (*simulateCommand) files() []string { return []string{traceFile} }

func (c *simulateCommand) Run(s *session) error {
	options := analysis.SimulateOptions{Setup: c.setup(), Start: c.Start, Replicas: int(c.Replicas), Exact: c.Exact, Seed: check.NewSeed()}
	if c.Seed != nil {
		options.Seed = *c.Seed
	}
	if c.Steps != nil {
		options.Steps = *c.Steps
	} else if c.Target == 0 {
		return errors.New("missing flag: --steps=T")
	}
	if _, err := os.Stat(c.Method); err != nil && strings.Contains(c.Method, ",") { // a file's name may hold a comma
		return c.compare(s, options)
	}
	if err := options.Validate(); err != nil {
		return err
	}
	p, err := c.load(s)
	if err != nil {
		return err
	}
	result, err := analysis.Simulate(s.ctx, p, options)
	if err != nil {
		return err
	}
	defer result.Close()
	result.Trace, err = s.out.Write(traceFile, func(w io.Writer) error { return result.WriteTrace(s.ctx, w) })
	if err != nil {
		return err
	}
	return publish(s, c.reportFlags, result, reports.Simulation(result))
}

func (c *simulateCommand) compare(s *session, options analysis.SimulateOptions) error {
	p, err := c.load(s)
	if err != nil {
		return err
	}
	methods := strings.Split(c.Method, ",")
	for i, method := range methods {
		methods[i] = strings.TrimSpace(method)
	}
	result, err := analysis.Compare(s.ctx, p, methods, options)
	if err != nil {
		return err
	}
	defer result.Close()
	return publish(s, c.reportFlags, result, reports.Methods(result))
}
