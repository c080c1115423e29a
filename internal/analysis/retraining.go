package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A Convergence says whether, and on what evidence, retraining converges.
type Convergence string

// The answers.
const (
	Always    Convergence = "always"    // proved, from every start
	Observed  Convergence = "observed"  // every trial converged, and to the same equilibrium
	Locally   Convergence = "locally"   // some equilibrium is stable; the start may matter
	Sometimes Convergence = "sometimes" // no equilibrium is known to be stable, yet some trials converged
	No        Convergence = "no"        // no trial converged, and no equilibrium that was found is stable
	Marginal  Convergence = "marginal"  // the least spectral radius is 1, which decides nothing
	Unknown   Convergence = "unknown"   // neither the equilibria nor the trials decide
)

// Retraining is what becomes of repeated minimization.
type Retraining struct {
	Converges Convergence  `json:"converges"`
	Radius    number.Float `json:"spectral_radius"` // the least over the equilibria
	Trial     *Trial       `json:"trial,omitempty"`
	// Tried counts further trials, from starts spread over the domain, and Converged
	// those that did.
	Tried     int `json:"starts_tried,omitempty"`
	Converged int `json:"starts_converged,omitempty"`

	// WithinDomain limits Always to the starts in a formula's domain: farther out,
	// its outcome may have no distribution.
	WithinDomain bool `json:"within_domain,omitempty"`
	// LocalMinimizer says that a retraining's result is the lowest minimizer that was
	// found, but is not proved to be the global one.
	LocalMinimizer bool `json:"local_minimizer,omitempty"`

	// CriticalSensitivity estimates where, as a strategic problem's sensitivity
	// grows, retraining first stops converging. It is undefined if that does not
	// happen within Sweep.
	CriticalSensitivity number.Float `json:"critical_sensitivity"`
	Sweep               []SweepPoint `json:"sweep,omitempty"`

	// Remedies do converge, where retraining does not or its trial was slow.
	// Instead is the first of them.
	Instead  *Trial   `json:"instead,omitempty"`
	Remedies []*Trial `json:"remedies,omitempty"`

	// Map holds, on the line, points y of the domain with the decision retrained for each.
	Map [2][]float64 `json:"-"`

	others []*Trial // the further trials
}

// Safe reports whether retraining converges from every start, or did in its trial.
func (r *Retraining) Safe() bool {
	return r.Converges == Always || r.Converges != No && r.Trial != nil && r.Trial.Stop == Converged
}

// retrainingRounds allows for a window, which slows the pace.
func (s *subject) retrainingRounds() int { return retrainingRounds * max(s.retrainer.Window/2, 1) }

// runRetraining runs the trials, which may come upon further equilibria. A data
// set has one natural start, its first fit, and a proof needs no others.
func (s *subject) runRetraining(ctx context.Context, start []float64, found *survey) (r Retraining, err error) {
	r = Retraining{Radius: number.Undefined(), CriticalSensitivity: number.Undefined()}
	if r.Trial, err = s.try(ctx, s.retrainer, start, s.retrainingRounds(), found); err != nil || s.Data != nil || s.unique() || s.linear() {
		return r, err
	}
	for _, other := range scattered(s.searchRegion(), max(24/s.Dim(), 4)) {
		if other = s.Project(other); s.check(other) != nil {
			continue
		}
		trial, err := s.try(ctx, s.retrainer, other, s.retrainingRounds(), found)
		if err != nil {
			return r, err
		}
		if r.others, r.Tried = append(r.others, trial), r.Tried+1; trial.Stop == Converged {
			r.Converged++
		}
	}
	return r, nil
}

// judgeRetraining gives the verdict, once the equilibria have been judged.
func (s *subject) judgeRetraining(ctx context.Context, r *Retraining, start []float64, found *survey) (err error) {
	if err := s.describe(ctx, r.Trial, s.retrainer, found); err != nil {
		return err
	}
	// Rounding would not hold a real loop on an unstable point that it hits exactly.
	if t := r.Trial; t.Stop == Converged && t.Start == nil && !t.Stable && t.Evidence.Decides() {
		nudged := s.nudged(start)
		if r.Trial, err = s.try(ctx, s.retrainer, nudged, s.retrainingRounds(), found); err != nil {
			return err
		}
		r.Trial.Start = nudged
		if err := s.describe(ctx, r.Trial, s.retrainer, found); err != nil {
			return err
		}
	}
	for _, e := range found.equilibria {
		if radius := e.retraining.Radius; radius.Defined() && !(r.Radius <= radius) {
			r.Radius = radius
		}
		r.LocalMinimizer = r.LocalMinimizer || e.doubt
	}
	_, doubt, _ := s.best(ctx, r.Trial.end)
	r.LocalMinimizer = r.LocalMinimizer || doubt
	if r.Converges = s.weigh(r, found.equilibria); s.contracts() {
		if proved, everywhere := s.distributed(); proved {
			r.Converges, r.WithinDomain = Always, !everywhere
		}
	}
	if s.Data != nil {
		var failure *SweepPoint
		if radius := r.Trial.Radius; r.Converges == No && radius.Defined() && slices.Equal(start, s.start) {
			failure = &SweepPoint{Sensitivity: s.Sensitivity, Radius: radius, Missed: radius < 1}
		}
		r.Sweep, r.CriticalSensitivity, err = s.sweep(ctx, failure)
	}
	r.Map = s.retrainingMap(ctx)
	return err
}

// weigh judges retraining by the stability of the equilibria and by the trials.
func (s *subject) weigh(r *Retraining, equilibria []Equilibrium) Convergence {
	var stable, unstable, returned int
	for _, e := range equilibria {
		if e.retraining.Stable {
			stable++
		} else if e.retraining.Evidence.Decides() {
			unstable++
		}
		if e.retraining.returned {
			returned++
		}
	}
	converged := r.Trial.Stop == Converged
	strays := func(t *Trial) bool { return t.Stop != Converged || !slices.Equal(t.nearest, r.Trial.nearest) }
	agreed := converged && !slices.ContainsFunc(r.others, strays)
	switch {
	case s.linear() && stable > 0:
		return Always
	case s.linear() && s.facts.Alpha > 0 && (s.equilibrium == nil || s.unique() && (r.Radius.Defined() || r.Trial.failed())):
		return No // it drifts, or circles, for ever; a long window may have no radius, and leave it to the trial
	case s.Data != nil && (r.Trial.Stop == Cycle || r.Trial.wanders(r.Trial.Radius)):
		return No
	case agreed && r.Trial.Stable && (stable == 1 || s.Data != nil):
		return Observed
	case stable > 0:
		return Locally
	case slices.ContainsFunc(equilibria, func(e Equilibrium) bool { return e.retraining.neutral }):
		return Marginal
	case agreed && unstable == 0:
		return Observed
	case converged || r.Converged > 0 || returned > 0:
		return Sometimes
	case r.Trial.Stop == Undefined: // that tells nothing of the runs that keep a value
		return Unknown
	case unstable == len(equilibria) && unstable > 0:
		return No
	case (r.Trial.Stop == Cycle || r.Trial.Stop == Diverged) && !slices.ContainsFunc(equilibria, Equilibrium.open):
		return No
	}
	return Unknown
}

// contracts reports whether a theorem proves that retraining does. Neither memory
// nor a window can undo that, since both only average earlier decisions.
func (s *subject) contracts() bool {
	_, unproved := s.startAt(s.start)
	return unproved == nil
}

// distributed reports whether a contraction is proved to deploy only decisions for
// which the outcome has a distribution: from the domain, and from every start.
func (s *subject) distributed() (proved, everywhere bool) {
	if s.Model == nil || s.Model.DistributedOver(s.cube(s.equilibrium, math.Inf(1))) {
		return true, true
	}
	var farthest []float64
	for i, side := range s.Domain() {
		farthest = append(farthest, max(s.equilibrium[i]-side[0], side[1]-s.equilibrium[i]))
	}
	reach := norm(farthest)
	if s.Memory == 0 {
		reach *= s.facts.GammaBeta / (s.facts.Alpha + s.facts.Lambda)
	}
	return s.Model.DistributedOver(s.cube(s.equilibrium, reach)), false
}

// retrainingMap samples S over the domain of a formula on the line.
func (s *subject) retrainingMap(ctx context.Context) (graph [2][]float64) {
	const pieces = 128
	for k := 0; s.Dim() == 1 && s.Domain() != nil && k <= pieces; k++ {
		side, share, retrained := s.Domain()[0], float64(k)/pieces, math.NaN()
		y := s.Project([]float64{float64((1-share)*side[0]) + float64(share*side[1])})
		if x, _, err := s.best(ctx, y); err == nil {
			retrained = x[0]
		}
		graph[0], graph[1] = append(graph[0], y[0]), append(graph[1], retrained)
	}
	return graph
}
