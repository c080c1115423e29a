package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

// problemFlags are shared by analyze, simulate and audit.
type problemFlags struct {
	Problem     string   `arg:"" help:"A problem file, example:NAME, a counterexample or a witness."`
	Sensitivity *float64 `placeholder:"S" help:"Use this sensitivity in place of a strategic problem's own."`
}

func (f problemFlags) load(s *session) (*problem.Problem, error) {
	p, err := conjecture.LoadProblem(f.Problem)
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
	Method     string      `required:"" placeholder:"M" help:"A method file, or one of ${methods}. simulate compares several, given as a,b,c."`
	Set        assignments `placeholder:"NAME=VALUE,..." help:"Values for the method's parameters, as in beta=0.9."`
	Step       positive    `placeholder:"ETA" help:"Step size (default: 1/(2L))."`
	Schedule   string      `placeholder:"S" help:"A formula for step t = 1, 2, ..., such as '0.5/(t + 3)'; or constant (the default), decaying, or staged, which needs --target."`
	Target     positive    `placeholder:"EPS" help:"Follow theory's staged schedule for this expected error."`
	Batch      string      `placeholder:"B" help:"Samples for each gradient: a number, or a formula in t (default: 1)."`
	Window     count       `placeholder:"K" help:"Retraining pools the data of the last K deployments (default: 1)."`
	Average    average     `help:"The method's output is the average of its iterates that theory is about. With --average=mean, it is their plain mean."`
	Inner      string      `placeholder:"M" help:"Inner method of inexact-rm (default: sg)."`
	InnerSteps string      `placeholder:"J" help:"Steps of inexact-rm in each deployment: a number, or a formula in t (default: 10)."`
}

func (f methodFlags) setup() analysis.Setup {
	return analysis.Setup{
		Method: f.Method, Set: f.Set, Step: float64(f.Step), Schedule: analysis.Schedule(f.Schedule), Target: float64(f.Target),
		Batch: f.Batch, Window: int(f.Window), Average: f.Average == "true", Mean: f.Average == "mean", Inner: f.Inner, InnerSteps: f.InnerSteps,
	}
}

// An average is a switch that also takes the value mean.
type average string

// IsBool implements [kong.BoolMapperValue].
func (*average) IsBool() bool { return true }

// Decode implements [kong.MapperValue].
func (a *average) Decode(ctx *kong.DecodeContext) error {
	*a = "true"
	if next := ctx.Scan.Peek(); next.Type != kong.FlagValueToken && next.Value != "mean" {
		return nil
	}
	switch value := strings.ToLower(ctx.Scan.Pop().String()); value {
	case "true", "yes", "1":
	case "false", "no", "0", "mean":
		*a = average(value)
	default:
		return fmt.Errorf("want true, false or mean, not %q", value)
	}
	return nil
}

// assignments are formulas by name, typed as a=1,b=min(1/9,L).
type assignments map[string]string

// assigned finds where an assignment begins, since a formula may hold commas.
var assigned = regexp.MustCompile(`(?:^|[,;])\s*(\pL[\pL\d_]*)\s*=\s*`)

// UnmarshalText implements [encoding.TextUnmarshaler]. A repeated flag adds more.
func (a *assignments) UnmarshalText(text []byte) error {
	values := assigned.Split(string(text), -1)
	if len(values) < 2 || values[0] != "" {
		return fmt.Errorf("%q is not a list of names and values, such as beta=0.9,eta=1/9", text)
	}
	if *a == nil {
		*a = assignments{}
	}
	for i, match := range assigned.FindAllStringSubmatch(string(text), -1) {
		if _, twice := (*a)[match[1]]; twice {
			return fmt.Errorf("%s is given twice", match[1])
		}
		(*a)[match[1]] = values[i+1]
	}
	return nil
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
