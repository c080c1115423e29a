package check

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/betting"
	"github.com/loopcheck/loopcheck/internal/number"
)

const (
	// underflow is the least floor: near it, squares and products lose digits.
	underflow = 1e-290
	// A ratio counts only this far above the floor, or the climb would find rounding.
	ratioClearance = 1000
)

// NoStep is the step of a comparison that belongs to no iteration or time.
var NoStep = math.NaN()

// Rounding returns a floor for quantities computed, in a modest number of
// operations, from terms whose magnitudes add up to scale.
func Rounding(scale float64) float64 { return 1e-13 * math.Abs(scale) }

// Exceeds is the rule of every comparison: it reports whether lhs is above rhs
// by more than the relative tolerance and the absolute floor. NaN exceeds.
func Exceeds(lhs, rhs, tolerance, floor float64) bool {
	return !(lhs <= rhs+slack(rhs, tolerance, floor))
}

// Ratio returns lhs/rhs, or NaN if rhs is so near the floor that the ratio would
// measure rounding.
func Ratio(lhs, rhs, floor float64) float64 {
	if !(rhs > ratioClearance*max(floor, underflow)) {
		return math.NaN()
	}
	return min(lhs/rhs, math.MaxFloat64)
}

func slack(rhs, tolerance, floor float64) float64 {
	return tolerance*math.Abs(rhs) + max(floor, underflow)
}

// A Bound is one named inequality within a case, compared at any number of
// steps. Move terms so that both sides are nonnegative.
type Bound struct {
	pass        *Pass
	name        string
	floor       float64
	countsBelow float64
	worst       float64 // NaN until a comparison counts
	steps       int     // comparisons that belong to an iteration or a time
	lower       bool    // the left side is the bound
	trace       []TracePoint
}

// Lower says that the left side is the bound and the right side was measured, so
// that reports name them rightly. It returns b.
func (b *Bound) Lower() *Bound {
	b.lower = true
	return b
}

// AtMost records lhs ≤ rhs at step t, which may be [NoStep].
func (b *Bound) AtMost(t, lhs, rhs float64) {
	rhs, counts := b.tightened(rhs)
	b.record(t, lhs, rhs, counts, b.exceeds(lhs, rhs), "")
}

// Within is [Bound.AtMost] for an error and its tolerance. A low ratio would
// there be no sign of a loose bound, so it never enters the worst ratio.
func (b *Bound) Within(t, err, tolerance float64) {
	tolerance, _ = b.tightened(tolerance)
	b.record(t, err, tolerance, false, b.exceeds(err, tolerance), "")
}

// Identity is [Bound.AtMost] for a comparison that is an equality by
// construction, as at t = 0. It never enters the worst ratio and is not tightened.
func (b *Bound) Identity(t, lhs, rhs float64) {
	b.record(t, lhs, rhs, false, b.exceeds(lhs, rhs), "")
}

// Equal records got = want. It has no ratio and is not tightened.
func (b *Bound) Equal(t, got, want float64) {
	if b.admit(t, got, want) && (b.exceeds(got, want) || b.exceeds(-got, -want)) {
		b.violate(t, got, "differs from", want, "")
	}
}

// MeanAtMost records E X ≤ mean by a [betting.UpperTest] on independent samples of
// X ≥ 0. The mean must not depend on the samples. The ratio is an estimate.
func (b *Bound) MeanAtMost(t float64, samples []float64, mean float64) {
	mean, counts := b.tightened(mean)
	estimate, note := b.estimate(samples)
	test := betting.NewUpperTest(mean+slack(mean, b.pass.tolerance, b.floor), b.pass.nextLevel())
	b.record(t, estimate, mean, counts, test.Add(samples...), note)
}

// MeanAtLeast records E X ≥ mean by a [betting.LowerTest] on independent samples of
// X ≥ 0 with E X² ≤ spread (E X)². It has no ratio and is not tightened.
func (b *Bound) MeanAtLeast(t float64, samples []float64, mean, spread float64) {
	estimate, note := b.estimate(samples)
	test := betting.NewLowerTest(mean-slack(mean, b.pass.tolerance, b.floor), spread, b.pass.nextLevel())
	lhs, relation, rhs := estimate, "is below", mean
	if b.lower { // whose other comparisons have the bound on the left
		lhs, relation, rhs = mean, "exceeds", estimate
	}
	if b.admit(t, lhs, rhs) && test.Add(samples...) {
		b.violate(t, lhs, relation, rhs, note)
	}
}

func (b *Bound) estimate(samples []float64) (mean float64, note string) {
	for _, x := range samples {
		if x < -max(b.floor, underflow) && !b.pass.Failed() {
			b.pass.fail(fmt.Errorf("%s: a sample is %v, but the betting test needs X ≥ 0", b.name, x))
		}
		mean += x
	}
	return mean / float64(len(samples)), " (mean of " + strconv.Itoa(len(samples)) + " samples)"
}

func (b *Bound) exceeds(lhs, rhs float64) bool { return Exceeds(lhs, rhs, b.pass.tolerance, b.floor) }

func (b *Bound) tightened(rhs float64) (_ float64, counts bool) {
	counts = rhs <= b.countsBelow
	if counts && (b.pass.only == "" || b.pass.only == b.name) {
		rhs *= b.pass.tighten
	}
	return rhs, counts
}

// admit notes a comparison and reports whether its sides can be compared. An
// infinite left side can: it is a divergence.
func (b *Bound) admit(t, lhs, rhs float64) bool {
	b.pass.compared = true
	if !math.IsNaN(t) {
		b.steps++
	}
	if b.pass.tracing {
		b.trace = append(b.trace, TracePoint{number.Float(t), number.Float(lhs), number.Float(rhs)})
	}
	if math.IsNaN(lhs) || math.IsInf(lhs, -1) || !number.Float(rhs).Defined() {
		b.pass.fail(fmt.Errorf("%s: cannot compare %v with %v", b.place(t), lhs, rhs))
		return false
	}
	return true
}

func (b *Bound) record(t, lhs, rhs float64, counts, violated bool, note string) {
	if !b.admit(t, lhs, rhs) {
		return
	}
	if ratio := Ratio(lhs, rhs, b.floor); (counts || violated) && cmp.Less(b.worst, ratio) {
		b.worst = ratio
	}
	if violated {
		b.violate(t, lhs, "exceeds", rhs, note)
	}
}

func (b *Bound) violate(t, lhs float64, relation string, rhs float64, note string) {
	if b.pass.Failed() {
		return
	}
	observed, bound := distinguish(lhs, rhs)
	if b.lower && relation == "exceeds" {
		observed, relation, bound = bound, "is below", observed
	}
	b.pass.violate(Violation{
		Bound: b.name, Step: number.Float(t), LHS: number.Float(lhs), RHS: number.Float(rhs),
		Message: fmt.Sprintf("%s: %s%s %s %s", b.place(t), observed, note, relation, bound),
	})
}

func (b *Bound) place(t float64) string {
	if math.IsNaN(t) {
		return b.name
	}
	return fmt.Sprintf("%s at t = %.7g", b.name, t)
}

// distinguish prints two numbers with six digits, or as many more as tell them apart.
func distinguish(a, b float64) (left, right string) {
	for digits := 6; left == right && digits <= 17; digits++ {
		left, right = strconv.FormatFloat(a, 'g', digits, 64), strconv.FormatFloat(b, 'g', digits, 64)
	}
	return left, right
}
