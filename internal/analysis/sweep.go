package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/progress"
)

// A SweepPoint says what becomes of retraining at one sensitivity.
type SweepPoint struct {
	Sensitivity float64      `json:"sensitivity"`
	Radius      number.Float `json:"spectral_radius"`
	// Missed says that the equilibrium is stable, and yet a run from the fit to the
	// unmoved data does not reach it.
	Missed bool `json:"missed,omitempty"`

	equilibrium []float64
}

func (p SweepPoint) converges() bool { return p.Radius < 1 && !p.Missed }

// The sweep covers these powers of ten, in half steps. Features are
// standardized, so the same range suits all data.
const (
	lowestSwept  = -2
	highestSwept = 6
)

// sweep follows the equilibrium as the sensitivity grows, and finds where
// retraining first stops converging to it. Convergence may return at a higher
// sensitivity, so the sweep never steps over one that is known to fail.
func (s *subject) sweep(ctx context.Context, failure *SweepPoint) ([]SweepPoint, number.Float, error) {
	progress.Stage(ctx, "varying the sensitivity")
	stable := SweepPoint{equilibrium: s.start}
	var points []SweepPoint
	for half := 2 * lowestSwept; half <= 2*highestSwept; half++ {
		sensitivity := math.Pow10(half>>1) * [...]float64{1, 3}[half&1]
		if failure != nil && failure.Sensitivity <= sensitivity {
			return s.narrow(ctx, append(points, *failure), stable, *failure)
		}
		point, err := s.sweepPoint(ctx, sensitivity, stable.equilibrium)
		if err != nil || !point.Radius.Defined() {
			return points, number.Undefined(), err
		}
		points = append(points, point)
		if !point.converges() {
			return s.narrow(ctx, points, stable, point)
		}
		stable = point
	}
	return points, number.Undefined(), nil
}

// narrow locates the first crossing between a point that converges and one that does
// not. It climbs in short steps, as there may be several, then bisects to two digits
// and, where the radius passes 1, interpolates to about four.
func (s *subject) narrow(ctx context.Context, points []SweepPoint, stable, unstable SweepPoint) ([]SweepPoint, number.Float, error) {
	for range 60 {
		if unstable.Sensitivity <= 1.01*stable.Sensitivity {
			break
		}
		sensitivity := (stable.Sensitivity + unstable.Sensitivity) / 2
		if stable.Sensitivity > 0 {
			sensitivity = min(sensitivity, 1.25*stable.Sensitivity)
		}
		middle, err := s.sweepPoint(ctx, sensitivity, stable.equilibrium)
		if err != nil || !middle.Radius.Defined() {
			return points, number.Undefined(), err
		}
		points = append(points, middle)
		if middle.converges() {
			stable = middle
		} else {
			unstable = middle
		}
	}
	slices.SortFunc(points, func(a, b SweepPoint) int { return cmp.Compare(a.Sensitivity, b.Sensitivity) })
	if unstable.Missed {
		return points, number.Float(numeric.Round((stable.Sensitivity+unstable.Sensitivity)/2, 2)), nil
	}
	share := float64((1 - stable.Radius) / (unstable.Radius - stable.Radius))
	return points, number.Float(stable.Sensitivity + share*(unstable.Sensitivity-stable.Sensitivity)), nil
}

// sweepPoint looks for an equilibrium at which retraining is stable. Failing
// that, it returns the least unstable one.
func (s *subject) sweepPoint(ctx context.Context, sensitivity float64, guess []float64) (SweepPoint, error) {
	point := SweepPoint{Sensitivity: sensitivity, Radius: number.Undefined()}
	other, err := s.withSensitivity(sensitivity)
	if err != nil {
		return point, err
	}
	for _, find := range other.finders() {
		x, err := find(ctx, guess)
		if err != nil {
			return point, err
		}
		if x == nil {
			continue
		}
		if radius := number.Float(other.linearize(x).radius(s.retrainer.plain, 1)); radius.Defined() && !(point.Radius <= radius) {
			point.equilibrium, point.Radius = x, radius
		}
		if point.Radius < 1 {
			point.Missed, err = other.misses(ctx, point)
			return point, err
		}
	}
	return point, nil
}

// misses reports whether retraining from the default start is seen to miss a
// stable equilibrium. A short trial is enough if it keeps the radius's pace, and a
// shorter one if it has also gone most of the way.
func (s *subject) misses(ctx context.Context, point SweepPoint) (bool, error) {
	found, glance := &survey{equilibria: []Equilibrium{{X: point.equilibrium}}}, s.retrainer.glance()
	for _, rounds := range []int{glance / 2, glance, retrainingRounds} {
		trial, err := s.try(ctx, s.retrainer, s.start, rounds, found)
		switch {
		case err != nil:
			return false, err
		case trial.failed(), trial.wanders(point.Radius):
			return true, nil
		case trial.Stop == Converged, trial.settles(float64(point.Radius)) && (rounds >= glance || trial.Remaining < 0.1):
			return false, nil
		}
	}
	return false, nil
}

// withSensitivity returns enough of a subject to find an equilibrium, linearize it and retrain.
func (s *subject) withSensitivity(sensitivity float64) (*subject, error) {
	p, err := s.WithSensitivity(sensitivity)
	if err != nil {
		return nil, err
	}
	risk, err := p.Population()
	return &subject{Problem: p, penalty: s.penalty, risk: risk, width: s.width, retrainer: s.retrainer, start: s.start, facts: p.Facts()}, err
}
