package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// AnalyzeOptions adjust an analysis. All are optional.
type AnalyzeOptions struct {
	Step   float64   // at which methods and theorems are judged; zero means 1/(2L)
	Target float64   // the expected error to plan for
	Start  []float64 // of plans and trials; nil means [problem.Problem.DefaultStart]
	Window int       // how many deployments' data retraining pools; zero means 1

	// Method, if set, is judged and tried beside retraining. It and Set are as in a [Setup].
	Method string
	Set    map[string]string
}

// maxWindow limits the window that is analyzed, as its trials must outlast it.
const maxWindow = 200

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
	Estimated   bool             `json:"estimated,omitempty"` // the map was fitted to a log
	Memory      float64          `json:"memory,omitempty"`
	Window      int              `json:"window,omitempty"`

	Constants  Constants     `json:"constants"`
	Equilibria []Equilibrium `json:"equilibria"`
	Search     Search        `json:"search"`
	Optimum    *Optimum      `json:"optimum"`          // nil if none was found
	Better     *Seeking      `json:"better,omitempty"` // than any stable equilibrium
	Retraining Retraining    `json:"retraining"`
	Method     *Trial        `json:"method,omitempty"` // of the one that was asked for
	Theorems   []Theorem     `json:"theorems"`

	Target number.Float `json:"target"`
	Plans  []Plan       `json:"plans"` // empty without a target, or if no theorem gives one
}

// Safe reports whether retraining is safe, and the method that was asked for, if any, converged.
func (a *Analysis) Safe() bool {
	return a.Retraining.Safe() && (a.Method == nil || a.Method.Stop == Converged)
}

// Analyze finds a problem's constants, equilibria and optimum, and which
// theorems cover it.
func Analyze(ctx context.Context, p *problem.Problem, options AnalyzeOptions) (*Analysis, error) {
	if err := cmp.Or(checkOptional("the step", options.Step), checkOptional("the target", options.Target)); err != nil {
		return nil, err
	}
	if options.Window < 0 || options.Window > maxWindow {
		return nil, fmt.Errorf("the window has %d deployments, but the limit is 1 to %d", options.Window, maxWindow)
	}
	if _, isPenalty := p.Penalty(); !isPenalty {
		return nil, errOtherRegularizer
	}
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	start, err := s.chooseStart(options.Start)
	if err != nil {
		return nil, err
	}
	if s.retrainer, err = s.newProcedure(Setup{Method: retraining, Window: options.Window}, start); err != nil {
		return nil, err
	}
	chosen, err := s.chosenProcedure(options, start)
	if err != nil {
		return nil, err
	}
	eta := cmp.Or(options.Step, s.defaultStep())
	a := &Analysis{
		Format: format, Problem: p.Name, Kind: p.Kind, Data: p.Data, Sensitivity: number.Undefined(), Start: start, Step: number.Float(eta),
		Estimated: p.Estimated, Memory: p.Memory, Window: options.Window, Constants: s.reportConstants(), Theorems: s.globalTheorems(eta),
		ChosenStart: options.Start != nil, Target: number.Undefined(), Plans: []Plan{},
	}
	if p.Data != nil {
		a.Sensitivity = number.Float(p.Sensitivity)
	}
	if options.Target > 0 {
		a.Target, a.Plans = number.Float(options.Target), s.plans(start, options.Target)
	}
	found, err := a.explore(ctx, s, chosen)
	if err == nil {
		err = a.judge(ctx, s, chosen, found)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// chosenProcedure returns nil if the options name no method.
func (s *subject) chosenProcedure(options AnalyzeOptions, start []float64) (*procedure, error) {
	if options.Method == "" {
		if len(options.Set) > 0 {
			return nil, errors.New("there is no method whose parameters could be set; name one")
		}
		return nil, nil
	}
	setup := Setup{Method: options.Method, Set: options.Set, Step: options.Step}
	if spec, err := sim.FindMethod(setup.Method); err == nil && spec.Traits().Solves && spec.Traits().Deterministic {
		setup.Window = options.Window
	}
	p, err := s.newProcedure(setup, start)
	if err == nil && sim.Describe(p.plain).Linear == nil {
		err = fmt.Errorf("%s is not linear, so it has no mean step to analyze; simulate it instead", p.Method)
	}
	return p, err
}

// explore finds the equilibria, by searches and by trials, and the optimum.
func (a *Analysis) explore(ctx context.Context, s *subject, chosen *procedure) (*survey, error) {
	progress.Stage(ctx, "finding the equilibria")
	found, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	progress.Stage(ctx, "retraining")
	if a.Retraining, err = s.runRetraining(ctx, a.Start, &found); err != nil {
		return nil, err
	}
	if s.Data != nil {
		if err := found.drift(ctx, s); err != nil {
			return nil, err
		}
	}
	if chosen != nil {
		if a.Method, err = s.try(ctx, chosen, a.Start, trialRounds, &found); err != nil {
			return nil, err
		}
	}
	if found.close(ctx, s); len(found.equilibria) == 0 {
		if err := s.refuseInvalid(ctx); err != nil {
			return nil, err
		}
	}
	if found.local {
		a.Theorems = append(a.Theorems, localTheorems(found.minimizers)...)
	}
	a.Equilibria, a.Search = found.equilibria, found.search
	a.Optimum, err = s.optimum(ctx, found)
	return &found, err
}

// judge says what each equilibrium costs, where each method is stable, and what
// becomes of retraining.
func (a *Analysis) judge(ctx context.Context, s *subject, chosen *procedure, found *survey) (err error) {
	for i := range a.Equilibria {
		e := &a.Equilibria[i]
		if e.Risk, e.ExcessRisk = number.Float(s.totalRisk(e.X)), number.Undefined(); a.Optimum != nil {
			e.ExcessRisk = a.Optimum.excess(e.Risk)
		}
	}
	if a.Better, err = s.seekBetter(ctx, a); err != nil {
		return err
	}
	r := &a.Retraining
	if err := s.judgeEquilibria(ctx, a.Equilibria, s.tabulated(chosen, float64(a.Step))); err != nil {
		return err
	}
	if err := s.judgeRetraining(ctx, r, a.Start, found); err != nil {
		return err
	}
	progress.Stage(ctx, "trying remedies")
	if r.Remedies, err = s.remedies(ctx, r, a.Start, found); len(r.Remedies) > 0 {
		r.Instead = r.Remedies[0]
	}
	if err == nil && chosen != nil {
		err = s.describe(ctx, a.Method, chosen, found)
	}
	return err
}
