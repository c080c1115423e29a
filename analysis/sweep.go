package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A SweepPoint gives retraining's spectral radius at one sensitivity.
type SweepPoint struct {
	Sensitivity float64      `json:"sensitivity"`
	Radius      number.Float `json:"spectral_radius"`

	equilibrium []float64
}

// The sweep covers these powers of ten, in half steps. Features are
// standardized, so the same range suits all data.
const (
	lowestSwept  = -2
	highestSwept = 6
)

// sweep follows the equilibrium as the sensitivity grows, and finds where
// retraining first stops being stable there.
func (s *subject) sweep(ctx context.Context) ([]SweepPoint, number.Float, error) {
	stable := SweepPoint{equilibrium: s.start}
	var points []SweepPoint
	for half := 2 * lowestSwept; half <= 2*highestSwept; half++ {
		point, err := s.sweepPoint(ctx, math.Pow10(half>>1)*[...]float64{1, 3}[half&1], stable.equilibrium)
		if err != nil || !point.Radius.Defined() {
			return points, number.Undefined(), err
		}
		points = append(points, point)
		if point.Radius >= 1 {
			return s.narrow(ctx, points, stable, point)
		}
		stable = point
	}
	return points, number.Undefined(), nil
}

// narrow locates the crossing between a stable and an unstable point to about
// four digits: it bisects to two, and interpolates.
func (s *subject) narrow(ctx context.Context, points []SweepPoint, stable, unstable SweepPoint) ([]SweepPoint, number.Float, error) {
	for range 60 {
		if unstable.Sensitivity <= 1.02*stable.Sensitivity {
			break
		}
		middle, err := s.sweepPoint(ctx, (stable.Sensitivity+unstable.Sensitivity)/2, stable.equilibrium)
		if err != nil || !middle.Radius.Defined() {
			return points, number.Undefined(), err
		}
		points = append(points, middle)
		if middle.Radius < 1 {
			stable = middle
		} else {
			unstable = middle
		}
	}
	slices.SortFunc(points, func(a, b SweepPoint) int { return cmp.Compare(a.Sensitivity, b.Sensitivity) })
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
		if radius := other.linearize(x).retraining().Radius; radius.Defined() && !(point.Radius <= radius) {
			point.equilibrium, point.Radius = x, radius
		}
		if point.Radius < 1 {
			break
		}
	}
	return point, nil
}

// withSensitivity returns enough of a subject to find and linearize an equilibrium.
func (s *subject) withSensitivity(sensitivity float64) (*subject, error) {
	p, err := s.WithSensitivity(sensitivity)
	if err != nil {
		return nil, err
	}
	risk, err := p.Population()
	return &subject{Problem: p, penalty: s.penalty, risk: risk, start: s.start}, err
}
