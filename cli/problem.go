package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

// problemFlags are shared by analyze, simulate and audit.
type problemFlags struct {
	Problem     string   `arg:"" help:"A problem file, or example:NAME."`
	Sensitivity *float64 `placeholder:"S" help:"Use this sensitivity in place of a strategic problem's own."`
}

func (f problemFlags) load(s *session) (*problem.Problem, error) {
	p, err := problem.Load(f.Problem)
	if err == nil && p.Data != nil {
		err = s.out.Protect(p.Data.Path)
	}
	if err != nil || f.Sensitivity == nil {
		return p, err
	}
	return p.WithSensitivity(*f.Sensitivity)
}

// methodFlags are shared by simulate and audit.
type methodFlags struct {
	Method     string   `required:"" placeholder:"M" help:"One of repeated-minimization, prox-point, rgd, sg, asg, stochastic-prox-point, clipped, online-prox-gradient, dual-averaging, ftrl, inexact-rm."`
	Step       positive `placeholder:"ETA" help:"Step size (default: 1/(2L))."`
	Schedule   string   `placeholder:"S" help:"constant (the default), decaying, or staged, which needs --target."`
	Target     positive `placeholder:"EPS" help:"Follow theory's staged schedule for this expected error."`
	Average    bool     `help:"The method's output is the average of its iterates."`
	Inner      string   `placeholder:"M" help:"Inner method of inexact-rm (default: sg)."`
	InnerSteps count    `placeholder:"J" help:"Steps of inexact-rm in each deployment (default: 10)."`
}

func (f methodFlags) setup() analysis.Setup {
	return analysis.Setup{
		Method: f.Method, Step: float64(f.Step), Schedule: analysis.Schedule(f.Schedule), Target: float64(f.Target),
		Average: f.Average, Inner: f.Inner, InnerSteps: int(f.InnerSteps),
	}
}

// A positive or a count refuses an explicit zero, which would mean the default.
type (
	positive float64
	count    int
)

// Validate is called by kong for a flag that is given.
func (v positive) Validate() error {
	if !(v > 0) {
		return errors.New("must be above 0")
	}
	return nil
}

// Validate is called by kong for a flag that is given.
func (v count) Validate() error { return positive(v).Validate() }

// A point is a decision typed as 1,-2. Kong's own lists take the -2 for a flag.
type point []float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *point) UnmarshalText(text []byte) error {
	*p = nil
	for field := range strings.SplitSeq(strings.Trim(string(text), "()[] "), ",") {
		coordinate, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return fmt.Errorf("%q is not a list of numbers, such as 1,-2", text)
		}
		*p = append(*p, coordinate)
	}
	return nil
}
