package prove

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// attained runs the question's method on an instance, whose start it first pulls
// within the question's limit. It returns nil if the simulator cannot.
func (q Question) attained(ctx context.Context, m *certificate.Model, in gen.Instance) (*Witness, error) {
	setup, err := in.Build()
	if err != nil {
		return nil, nil //nolint:nilerr // a proposal of the solver's that is no problem attains nothing
	}
	// Both quantities are convex and 0 at the equilibrium, so one pull is enough,
	// unless a constraint has already moved the start.
	for {
		start := setup.Initial().Distance2
		if q.From == certificate.Gap {
			start = setup.Initial().Gap
		}
		if !(start > float(q.Start)*(1+1e-12)) || in.Distance == 0 {
			break
		}
		in.Distance *= float(q.Start) / start
		if setup, err = in.Build(); err != nil {
			return nil, err
		}
	}
	w, err := simulate(ctx, m, in, setup, q.Steps, q.Of)
	if errors.Is(err, sim.ErrNoConvergence) || errors.Is(err, theory.ErrHypothesis) {
		return nil, nil
	}
	return w, err
}

// simulate runs a model's method in the simulator, and returns the exact
// expectations of dist2 or the gap. An instance with noise must be a quadratic, or
// have two outcomes and be sampled only a few times.
func simulate(ctx context.Context, m *certificate.Model, in gen.Instance, setup *gen.Setup, steps int, of certificate.Quantity) (*Witness, error) {
	run, err := newRun(m, setup, steps)
	if err != nil {
		return nil, err
	}
	run.Mean, run.Gap = true, of == certificate.Gap
	follow, paths, outcomes := sim.Simulate, 1, &scripted{}
	if finite, ok := setup.Problem.Map.(sim.FiniteMap); ok && in.Sigma2 > 0 && in.Family == gen.Interpolated {
		outcomes.FiniteMap, run.Problem.Map, paths = finite, outcomes, 1<<(steps*m.Form.Draws())
	} else if in.Sigma2 > 0 {
		follow = exact.Simulate
	}
	w := &Witness{Instance: in, Values: make([]float64, steps+1), Paths: make([][][]float64, paths)}
	for i := range paths {
		outcomes.script = i
		result, err := follow(ctx, run)
		if err != nil {
			return nil, err
		}
		for t := range w.Values {
			value := math.NaN() // past a divergence
			if t < len(result.Points) {
				point := result.Points[t]
				if value, w.Paths[i] = point.Dist2, append(w.Paths[i], point.Mean); run.Gap {
					value = point.Gap
				}
			}
			w.Values[t] += value / float64(paths)
		}
	}
	return w, nil
}

// newRun returns the run of the method that the model's rationals describe.
func newRun(m *certificate.Model, setup *gen.Setup, steps int) (sim.Run, error) {
	spec, set := sim.SpecOf(m.Form), map[string]float64{}
	for name := range maps.Keys(m.Values) {
		if slices.Contains(spec.Parameters(), name) {
			set[name] = float(m.Values[name])
		}
	}
	constants := setup.Constants
	constants.Alpha, constants.Sigma2 = float(m.Alpha), float(m.Values["sigma2"])
	method, err := spec.New(setup.Problem, sim.Options{Set: set, Constants: &constants})
	if err != nil {
		return sim.Run{}, err
	}
	if _, err := m.Pass(max(steps, 1)); err != nil {
		return sim.Run{}, err
	}
	pass := func(t int) certificate.Pass { p, _ := m.Pass(min(t+1, max(steps, 1))); return p }
	schedule := sim.Varying{Schedule: sim.ScheduleFunc(func(t int) float64 { return cmp.Or(float(pass(t).Eta), 1) })}
	if m.Batch != "" && m.Form.Draws() > 0 {
		schedule.Batch = func(t int) int { return int(float(pass(t).Batch)) }
	}
	return setup.Run(method, schedule, steps), nil
}

// A scripted map takes its two outcomes as the bits of a number say.
type scripted struct {
	sim.FiniteMap
	script int
}

func (s *scripted) Sample(z, y []float64, _ *sim.Stream) {
	copy(z, s.Support(y)[s.script&1].Outcome)
	s.script >>= 1
}

// Section samples the witness along the line from its equilibrium through its
// start. At each place it returns, along that line, the slope of the equilibrium's
// loss, and how far deploying the place moves the gradient.
func (w *Witness) Section() (places, slopes, pushes []float64) {
	const samples = 201
	in := w.Instance
	reach := 1.25 * cmp.Or(in.Distance, math.Sqrt(in.Sigma2)/(in.Alpha*in.Kappa))
	in.Distance = 1
	setup, err := in.Build()
	if err != nil {
		return nil, nil, nil
	}
	direction, x, gradient := floats.SubTo(make([]float64, in.Dim), setup.Start, setup.Equilibrium), make([]float64, in.Dim), make([]float64, in.Dim)
	along := func(x, y []float64) float64 {
		setup.Risk.Gradient(gradient, x, y)
		return floats.Dot(gradient, direction)
	}
	places = floats.Span(make([]float64, samples), -reach, reach)
	for _, place := range places {
		floats.AddScaledTo(x, setup.Equilibrium, place, direction)
		slopes, pushes = append(slopes, along(x, setup.Equilibrium)), append(pushes, along(setup.Equilibrium, x))
	}
	return places, slopes, pushes
}
