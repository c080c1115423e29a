package analysis

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// A Convergence says whether, and on what evidence, retraining converges.
type Convergence string

// The answers.
const (
	Always   Convergence = "always"   // proved, from every start
	Observed Convergence = "observed" // seen from the start, to a stable equilibrium
	Locally  Convergence = "locally"  // some equilibrium is stable; the start may matter
	No       Convergence = "no"       // no equilibrium that was found is stable, or a run from the start cycles
	Marginal Convergence = "marginal" // the least spectral radius is 1, which decides nothing
	Unknown  Convergence = "unknown"  // no equilibrium was found that is a strict minimizer of its own risk
)

// Retraining is what becomes of repeated minimization.
type Retraining struct {
	Converges Convergence  `json:"converges"`
	Radius    number.Float `json:"spectral_radius"` // the least over the equilibria
	Trial     *Trial       `json:"trial,omitempty"` // for a strategic problem

	// CriticalSensitivity estimates where, as a strategic problem's sensitivity
	// grows, retraining first stops converging. It is undefined if that does not
	// happen within Sweep.
	CriticalSensitivity number.Float `json:"critical_sensitivity"`
	Sweep               []SweepPoint `json:"sweep,omitempty"`

	// Instead is a method that does converge, where retraining does not or its
	// trial was slow.
	Instead *Trial `json:"instead,omitempty"`
}

// A Trial is a run of a deterministic method from the start.
type Trial struct {
	Stability

	// Start is set if the trial could not set out from the analysis's start, which
	// is the equilibrium itself.
	Start     []float64    `json:"start,omitempty"`
	Stop      Stop         `json:"stop"`
	Rounds    int          `json:"rounds"`
	Remaining number.Float `json:"remaining"` // the last distance to the equilibrium, over the first
}

// approaches reports whether the trial converged, or gained about as much as
// its spectral radius predicts.
func (t *Trial) approaches() bool {
	predicted := math.Pow(float64(t.Radius), float64(t.Rounds))
	return t.Stop == Converged || t.Stop == Budget && t.Rounds == trialRounds && float64(t.Remaining) < min(10*predicted, 1)
}

// The most rounds of a trial.
const (
	retrainingRounds = 200
	trialRounds      = 1000
)

func (s *subject) judgeRetraining(ctx context.Context, start []float64, equilibria []Equilibrium) (Retraining, error) {
	r := Retraining{Radius: number.Undefined(), CriticalSensitivity: number.Undefined()}
	for _, e := range equilibria {
		if radius := e.local.retraining().Radius; radius.Defined() && !(r.Radius <= radius) {
			r.Radius = radius
		}
	}
	r.Converges = s.convergence(float64(r.Radius))
	var err error
	if s.Data != nil {
		if err = s.observeRetraining(ctx, &r, start, equilibria); err != nil {
			return r, err
		}
		if r.Sweep, r.CriticalSensitivity, err = s.sweep(ctx); err != nil {
			return r, err
		}
	}
	switch {
	case r.Converges == No, r.Converges == Marginal:
		r.Instead, err = s.remedy(ctx, start, equilibria, 1)
	case r.Trial != nil && r.Trial.Stop != Converged:
		r.Instead, err = s.remedy(ctx, start, equilibria, r.Radius*r.Radius) // twice as fast
	}
	return r, err
}

// convergence judges retraining by the theorem, or else by its least spectral radius.
func (s *subject) convergence(radius float64) Convergence {
	_, unproved := s.startAt(s.start)
	switch stable := radius < 1-marginal; {
	case unproved == nil, stable && s.linear():
		return Always
	case stable:
		return Locally
	case radius > 1+marginal:
		return No
	case s.linear() && s.facts.Alpha > 0 && (s.equilibrium == nil || s.unique()):
		return No // it drifts, or circles, for ever
	case numeric.Finite(radius):
		return Marginal
	}
	return Unknown
}

// observeRetraining runs a trial toward the default equilibrium, and lets it
// settle what the spectral radius leaves open.
func (s *subject) observeRetraining(ctx context.Context, r *Retraining, start []float64, equilibria []Equilibrium) (err error) {
	if len(equilibria) == 0 {
		return nil
	}
	e := equilibria[0]
	if r.Trial, err = s.try(ctx, e.local.retraining(), start, e.X, retrainingRounds); err != nil {
		return err
	}
	switch {
	case r.Converges == Locally && r.Trial.Stop == Converged:
		r.Converges = Observed
	case r.Trial.Stop == Cycle:
		r.Converges = No
	}
	return nil
}

// remedy returns the method and step that are fastest near an equilibrium, of
// those with a spectral radius below a limit that also approach it from the
// start. It is nil if there is none.
func (s *subject) remedy(ctx context.Context, start []float64, equilibria []Equilibrium, limit number.Float) (*Trial, error) {
	const mostTrials = 16
	for _, e := range equilibria {
		candidates := slices.DeleteFunc(e.local.stableSteps(ctx), func(s Stability) bool { return s.Radius >= limit })
		for _, candidate := range candidates[:min(len(candidates), mostTrials)] {
			trial, err := s.try(ctx, candidate, start, e.X, trialRounds)
			if err != nil || trial.approaches() {
				return trial, err
			}
		}
	}
	return nil, ctx.Err()
}

// try runs a method until its fate is clear, or for the given rounds.
func (s *subject) try(ctx context.Context, method Stability, start, equilibrium []float64, rounds int) (*Trial, error) {
	const stride = 10 // rounds between looks
	setup := Setup{Method: method.Method}
	if method.Step.Defined() {
		setup.Step = float64(method.Step)
	}
	p, err := s.newProcedure(setup, start)
	if err != nil {
		return nil, err
	}
	trial := &Trial{Stability: method, Stop: Budget, Remaining: number.Undefined()}
	if nudge := 0.01 * max(norm(equilibrium), 1); distance(start, equilibrium) < arrival*nudge {
		start = slices.Clone(start)
		for i := range start {
			start[i] += nudge / float64(i+1) // along no axis or diagonal, where a symmetry might hold it
		}
		start = s.Project(start)
		trial.Start = start
	}
	run := sim.Run{Problem: s.Problem.Problem, Method: p.plain, Schedule: p.schedule, Start: start, Steps: stride, Equilibrium: equilibrium, Mean: true}
	var whole sim.Result
	for trial.Stop == Budget && trial.Rounds < rounds {
		part, err := sim.Simulate(ctx, run)
		if errors.Is(err, sim.ErrNoConvergence) {
			break
		} else if err != nil {
			return nil, err
		}
		whole.Points, whole.Diverged = append(whole.Points[:trial.Rounds], part.Points...), part.Diverged
		trial.Rounds, run.Start = len(whole.Points)-1, part.Last().Mean
		trial.Stop, _ = s.stop(p, &whole, equilibrium)
		trial.Remaining = number.Float(math.Sqrt(part.Last().Dist2 / whole.Points[0].Dist2))
	}
	return trial, nil
}
