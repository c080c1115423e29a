package analysis

import (
	"context"
	"errors"
	"math"

	"github.com/loopcheck/loopcheck/number"
	"github.com/loopcheck/loopcheck/problem"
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
	Unknown  Convergence = "unknown"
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

	// Instead is a method that does converge, where retraining does not.
	Instead *Trial `json:"instead,omitempty"`
}

// A Trial is a run of a deterministic method from the start.
type Trial struct {
	Stability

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
	r := Retraining{Converges: Unknown, Radius: number.Undefined(), CriticalSensitivity: number.Undefined()}
	var err error
	for _, e := range equilibria {
		if radius := number.Float(e.local.radius(sim.RepeatedMinimization{}, 1)); radius.Defined() && !(r.Radius <= radius) {
			r.Radius = radius
		}
	}
	_, unproved := s.startAt(start)
	switch stable := r.Radius < 1-marginal; {
	case unproved == nil, stable && s.linear():
		r.Converges = Always
	case stable:
		r.Converges = Locally
	case r.Radius.Defined(), s.linear() && s.proof.constants.Alpha > 0:
		r.Converges = No
	}
	if s.Kind == problem.Strategic && len(equilibria) > 0 {
		if r.Trial, err = s.try(ctx, Stability{retraining, number.Undefined(), r.Radius, r.Radius < 1}, start, equilibria[0].X, retrainingRounds); err != nil {
			return r, err
		}
		if r.Converges == Locally && r.Trial.Stop == Converged {
			r.Converges = Observed
		} else if r.Trial.Stop == Cycle {
			r.Converges = No
		}
	}
	if s.Kind == problem.Strategic {
		if r.Sweep, r.CriticalSensitivity, err = s.sweep(ctx); err != nil {
			return r, err
		}
	}
	if r.Converges == No {
		r.Instead, err = s.remedy(ctx, start, equilibria)
	}
	return r, err
}

// remedy returns the method and step that are fastest near an equilibrium, of
// those that also approach it from the start, or nil.
func (s *subject) remedy(ctx context.Context, start []float64, equilibria []Equilibrium) (*Trial, error) {
	const mostTrials = 8
	for _, e := range equilibria {
		candidates := e.local.stableSteps(ctx)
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
	setup := Setup{Method: method.Method, Schedule: Constant}
	if method.Step.Defined() {
		setup.Step = float64(method.Step)
	}
	p, err := s.newProcedure(setup, start)
	if err != nil {
		return nil, err
	}
	trial := &Trial{Stability: method, Stop: Budget, Remaining: number.Undefined()}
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
