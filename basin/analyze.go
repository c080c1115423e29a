package basin

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// Options say what [Analyze] does. The zero value analyzes the RGD flow.
type Options struct {
	Flow       flow.Kind
	Resolution int // of the map; see [System.Observe]

	// Update, if set, is run to estimate the chance of leaving a basin: from
	// Start, or if that is nil, from each attractor up to the first 16.
	Update *Update
	Start  []float64
}

// maxEscapes is the most attractors from which [Analyze] runs an update.
const maxEscapes = 16

// A Result is all that is known about the basins of one flow, and the JSON
// document of loopcheck basins.
type Result struct {
	Format   int      `json:"format"`
	Flow     string   `json:"flow"`
	Domain   Box      `json:"domain"`
	Evidence Evidence `json:"evidence"`

	Attractors []Attractor `json:"attractors"`
	Equilibria

	Minimizers []Minimizer `json:"minimizers"`
	// UndecidedRisk lists the boxes that may hold further minimizers.
	UndecidedRisk []Undecided `json:"minimizers_undecided"`
	// Aligned estimates, on the line, the stretches where Theorem 2's condition holds.
	Aligned [][2]float64 `json:"aligned,omitzero"`

	Observed *Map     `json:"observed"` // nil if there is no attractor
	Escapes  []Escape `json:"escapes,omitempty"`
}

// Analyze finds the equilibria of a flow, certifies and observes their basins,
// and compares them with what the theorems cover.
func Analyze(ctx context.Context, s *System, options Options) (*Result, error) {
	err := options.validate(s)
	if err != nil {
		return nil, err
	}
	r := &Result{Format: 1, Flow: options.Flow.String(), Domain: s.Domain(), Evidence: s.Evidence()}
	progress.Stage(ctx, "finding equilibria")
	if r.Equilibria, err = s.Equilibria(ctx, options.Flow); err != nil {
		return nil, err
	}
	progress.Stage(ctx, "proving regions")
	if r.Attractors, err = s.Certify(ctx, options.Flow); err != nil {
		return nil, err
	}
	if err := r.addTheory(ctx, s, options.Flow); err != nil {
		return nil, err
	}
	if len(r.Attractors) == 0 {
		return r, nil
	}
	progress.Stage(ctx, "following starts")
	if r.Observed, err = s.Observe(ctx, options.Flow, r.Attractors, options.Resolution); err != nil {
		return nil, err
	}
	for _, start := range options.starts(r.Attractors) {
		progress.Stage(ctx, "sampling escapes")
		escape, err := s.Escape(ctx, options.Flow, r.Attractors, start, *options.Update)
		if err != nil {
			return nil, err
		}
		r.Escapes = append(r.Escapes, escape)
	}
	return r, nil
}

func (o Options) validate(s *System) error {
	err := checkResolution(o.Resolution)
	switch {
	case err != nil:
		return err
	case o.Update == nil && o.Start != nil:
		return errors.New("a start is only used with a step")
	case o.Update != nil && s.problem.Memory > 0:
		return errors.New("the chance of leaving is not estimated for a population with memory; use simulate")
	case o.Start != nil:
		err = s.checkPoint("start", o.Start)
	}
	if err == nil && o.Update != nil {
		return o.Update.validate()
	}
	return err
}

func (o Options) starts(attractors []Attractor) (starts [][]float64) {
	if o.Start != nil {
		return [][]float64{o.Start}
	}
	for k := 0; o.Update != nil && k < min(len(attractors), maxEscapes); k++ {
		starts = append(starts, attractors[k].X)
	}
	return starts
}

// addTheory adds the minimizers, and credits the attractors with their guarantees.
func (r *Result) addTheory(ctx context.Context, s *System, kind flow.Kind) error {
	critical, err := s.Equilibria(ctx, flow.PRM)
	if err != nil {
		return err
	}
	r.UndecidedRisk = critical.Undecided
	if r.Minimizers, err = s.Minimizers(ctx, kind); err != nil {
		return err
	}
	for _, m := range r.Minimizers {
		if a, radius := r.covered(m.X, m.Theorem1); a != nil {
			a.Theorem1Radius = radius
		}
		if a, radius := r.covered(m.X, m.Sharp); a != nil {
			a.SharpRadius = radius
		}
	}
	if s.Dim() == 1 {
		r.Aligned = s.alignedStretches(ctx)
	}
	return ctx.Err()
}

// covered returns the attractor that a guarantee about a minimizer leads to, and
// the radius of the covered ball about that attractor. There is none unless it
// is the only equilibrium among the covered starts.
func (r *Result) covered(minimizer []float64, g Guarantee) (*Attractor, number.Float) {
	inside := 0
	for _, e := range r.Points {
		if floats.Distance(e.X, minimizer, 2) < float64(g.Radius) {
			inside++
		}
	}
	for k := range r.Attractors {
		if radius := g.Radius - number.Float(floats.Distance(r.Attractors[k].X, minimizer, 2)); radius > 0 && inside == 1 {
			return &r.Attractors[k], radius
		}
	}
	return nil, number.Undefined()
}
