package analysis

import (
	"cmp"
	"context"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/problem"
)

// AnalyzeOptions adjust an analysis. All are optional.
type AnalyzeOptions struct {
	Step   float64   // at which methods and theorems are judged; zero means 1/(2L)
	Target float64   // the expected error to plan for
	Start  []float64 // of plans and trials; nil means [problem.Problem.DefaultStart]
}

// An Analysis is what theory says of a problem.
type Analysis struct {
	Format      int              `json:"format"`
	Problem     string           `json:"problem"`
	Kind        problem.Kind     `json:"kind"`
	Data        *problem.Dataset `json:"data,omitempty"`
	Sensitivity number.Float     `json:"sensitivity"` // of a strategic problem
	Start       []float64        `json:"start"`
	ChosenStart bool             `json:"chosen_start"` // rather than the default one
	Step        number.Float     `json:"eta"`

	Constants  Constants     `json:"constants"`
	Equilibria []Equilibrium `json:"equilibria"`
	Search     Search        `json:"search"`
	Optimum    *Optimum      `json:"optimum"` // nil if none was found
	Retraining Retraining    `json:"retraining"`
	Theorems   []Theorem     `json:"theorems"`

	Target number.Float `json:"target"`
	Plans  []Plan       `json:"plans"` // empty without a target, or if no theorem gives one
}

// Analyze finds a problem's constants, equilibria and optimum, and which
// theorems cover it.
func Analyze(ctx context.Context, p *problem.Problem, options AnalyzeOptions) (*Analysis, error) {
	if err := cmp.Or(checkOptional("the step", options.Step), checkOptional("the target", options.Target)); err != nil {
		return nil, err
	}
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	start, err := s.chooseStart(options.Start)
	if err != nil {
		return nil, err
	}
	found, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	eta := cmp.Or(options.Step, s.defaultStep())
	a := &Analysis{
		Format: format, Problem: p.Name, Kind: p.Kind, Data: p.Data, Sensitivity: number.Undefined(), Start: start, Step: number.Float(eta),
		Constants: s.reportConstants(), Equilibria: found.equilibria, Search: found.search, Theorems: s.globalTheorems(eta),
		ChosenStart: options.Start != nil, Target: number.Undefined(), Plans: []Plan{},
	}
	if p.Data != nil {
		a.Sensitivity = number.Float(p.Sensitivity)
	}
	if found.local {
		a.Theorems = append(a.Theorems, localTheorems(found.minimizers)...)
	}
	if options.Target > 0 {
		a.Target, a.Plans = number.Float(options.Target), s.plans(start, options.Target)
	}
	if a.Optimum, err = s.optimum(ctx, found); err != nil {
		return nil, err
	}
	for i := range a.Equilibria {
		e := &a.Equilibria[i]
		e.Stability, e.Risk, e.ExcessRisk = s.stabilities(e.local, eta), number.Float(s.totalRisk(e.X)), number.Undefined()
		if a.Optimum != nil {
			e.ExcessRisk = max(e.Risk-a.Optimum.Risk, 0)
		}
	}
	if a.Retraining, err = s.judgeRetraining(ctx, start, a.Equilibria); err != nil {
		return nil, err
	}
	return a, nil
}
