package cli

import (
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/reports"
	"github.com/loopcheck/loopcheck/sim/flow"
)

type basinsCommand struct {
	Problem    string  `arg:"" help:"A formula or quadratic problem file, or example:NAME."`
	Flow       string  `enum:"rgd,prm" default:"rgd" help:"rgd (repeated gradient descent) or prm (descent of the performative risk)."`
	Resolution int     `placeholder:"N" help:"Starts along each side of the observed map (default: 512, or fewer above two dimensions or if that is slow)."`
	Effort     float64 `default:"1" help:"Factor on the budget of every proof."`

	Step     *float64 `placeholder:"H" help:"Estimate the chance that the discrete update with this step leaves a basin."`
	Noise    float64  `placeholder:"SD" help:"With --step: normal noise on the gradient, in place of one sampled outcome a step."`
	Start    point    `placeholder:"X1,X2" help:"With --step: where to start (default: at each attractor)."`
	Steps    int      `default:"1000" help:"With --step: steps in a run."`
	Replicas int      `default:"10000" help:"With --step: independent runs."`
	Seed     uint64   `placeholder:"N" help:"With --step: seed of the noise (default: 0)."`

	reportFlags
}

// Validate is called by kong. It refuses the values that package basin would take for defaults.
func (c *basinsCommand) Validate() error {
	switch {
	case !(c.Effort > 0 && c.Effort <= basin.MaxEffort):
		return fmt.Errorf("--effort must be positive and at most %d", basin.MaxEffort)
	case c.Steps < 1 || c.Replicas < 1:
		return errors.New("--steps and --replicas must be positive")
	case c.Step == nil && (c.Noise != 0 || c.Start != nil):
		return errors.New("--noise and --start need --step")
	}
	return nil
}

func (c *basinsCommand) Run(s *session) error {
	p, err := conjecture.LoadProblem(c.Problem)
	if err != nil {
		return err
	}
	system, err := basin.New(p.Problem, p.Model)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	system.Effort = c.Effort
	options := basin.Options{Resolution: c.Resolution, Start: c.Start}
	if c.Flow == flow.PRM.String() {
		options.Flow = flow.PRM
	}
	if c.Step != nil {
		options.Update = &basin.Update{Step: *c.Step, Deviation: c.Noise, Steps: c.Steps, Replicas: c.Replicas, Seed: c.Seed}
	}
	result, err := basin.Analyze(s.ctx, system, options)
	if err != nil {
		return err
	}
	return publish(s, c.reportFlags, result, reports.Basins(p.Name, result))
}
