package check_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/check"
)

func TestComparing(t *testing.T) {
	none, inf := math.NaN(), math.Inf(1)
	atMost := func(floor, lhs, rhs float64) func(*check.Pass) {
		return func(p *check.Pass) { p.Bound("b", floor).AtMost(3, lhs, rhs) }
	}
	decaying := func(limit, lhs, rhs float64) func(*check.Pass) {
		return func(p *check.Pass) { p.Decaying("b", 0, 10, limit).AtMost(1, lhs, rhs) }
	}
	constant := func(x float64) []float64 { return slices.Repeat([]float64{x}, 1000) }
	tests := []struct {
		name    string
		tighten float64
		run     func(*check.Pass)
		status  check.Status
		ratio   float64
		message string
	}{
		{"below", 1, atMost(0, 1, 2), check.Held, 0.5, ""},
		{"within the tolerance", 1, atMost(0, 1+1e-10, 1), check.Held, 1, ""},
		{"past the tolerance", 1, atMost(0, 1+1e-8, 1), check.Violated, 1, "b at t = 3: 1.00000001 exceeds 1"},
		{"within the floor", 1, atMost(1e-15, 2e-16, 1e-30), check.Held, none, ""},
		{"underflow", 1, atMost(0, 5e-324, 0), check.Held, none, ""},
		{"zero on both sides", 1, atMost(0, 0, 0), check.Held, none, ""},
		{"negative bound", 1, atMost(0, 0, -1), check.Violated, none, "0 exceeds -1"},
		{"divergence", 1, atMost(0, inf, 1), check.Violated, math.MaxFloat64, "+Inf exceeds 1"},
		{"NaN on the left", 1, atMost(0, none, 1), check.Errored, none, "cannot compare NaN with 1"},
		{"NaN on the right", 1, atMost(0, 1, none), check.Errored, none, "cannot compare"},
		{"overflowed bound", 1, atMost(0, 1, inf), check.Errored, none, "cannot compare"},
		{"infinite floor", 1, atMost(inf, 2, 1), check.Errored, none, "the floor is +Inf"},
		{"tightened", 0.9, atMost(0, 0.99, 1), check.Violated, 1.1, "0.99 exceeds 0.9"},
		{"identity", 0.9, func(p *check.Pass) { p.Bound("b", 0).Identity(0, 1, 1) }, check.Held, none, ""},
		{"not yet halved", 0.9, decaying(0, 6, 6), check.Held, none, ""},
		{"not yet halved, but false", 1, decaying(0, 9, 6), check.Violated, 1.5, "9 exceeds 6"},
		{"halved", 1, decaying(0, 4, 5), check.Held, 0.8, ""},
		{"at its limit", 1, decaying(8, 4, 8), check.Held, 0.5, ""},
		{"equal", 0.9, func(p *check.Pass) { p.Bound("b", 0).Equal(0, -2, -2) }, check.Held, none, ""},
		{"too small", 1, func(p *check.Pass) { p.Bound("b", 0).Equal(check.NoStep, 1, 2) }, check.Violated, none, "b: 1 differs from 2"},
		{"qualitative", 1, func(p *check.Pass) { p.Holds("converges", false, "it cycles") }, check.Violated, none, "converges: it cycles"},
		{"mean at its bound", 1, func(p *check.Pass) { p.Bound("b", 0).MeanAtMost(0, constant(2), 2) }, check.Held, 1, ""},
		{"mean too high", 1, func(p *check.Pass) { p.Bound("b", 0).MeanAtMost(0, constant(3), 2) }, check.Violated, 1.5, "3 (mean of 1000 samples) exceeds 2"},
		{"mean too low", 1, func(p *check.Pass) { p.Bound("b", 0).MeanAtLeast(0, constant(1), 2, 3) }, check.Violated, none, "is below 2"},
		{"negative sample", 1, func(p *check.Pass) { p.Bound("b", 0).MeanAtMost(0, []float64{-1}, 2) }, check.Errored, none, "needs X ≥ 0"},
		{"no samples", 1, func(p *check.Pass) { p.Bound("b", 0).MeanAtMost(0, nil, 2) }, check.Errored, none, "cannot compare"},
		{"nothing compared", 1, func(*check.Pass) {}, check.Inconclusive, none, ""},
		{"panic", 1, func(*check.Pass) { panic("boom") }, check.Errored, none, "panic: boom"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := once(t, tt.tighten, tt.run)
			assert.Equal(t, tt.status, r.Status)
			assert.InDelta(t, tt.ratio, float64(r.WorstRatio), 1e-7)
			if tt.message != "" {
				assert.Contains(t, r.Failure.Message, tt.message)
			}
		})
	}
}

func TestThinnedTraceKeepsTheViolation(t *testing.T) {
	r := once(t, 1, func(p *check.Pass) {
		b := p.Bound("b", 0)
		for step := range 10_000 {
			b.AtMost(float64(step), 0.5+float64(max(0, 1-(step-7777)*(step-7777))), 1)
		}
	})
	assert.Less(t, len(r.Worst.Trace), 200)
	assert.Contains(t, r.Worst.Trace, check.TracePoint{T: 7777, LHS: 1.5, RHS: 1})
}
