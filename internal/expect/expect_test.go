package expect_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// With α = 2, ρ = 1/2 and η = 1/4, a step of SG has E d⁺ = (3/4)² d + σ²/16.
func scalar(sigma2 float64) gen.Instance {
	return gen.Instance{Family: gen.Quadratic, Dim: 1, Noise: gen.Rademacher, Scalars: gen.Scalars{Alpha: 2, Kappa: 1, Rho: 0.5, Sigma2: sigma2, Distance: 1}}
}

func expected(sigma2 float64, t int) float64 {
	decay := math.Pow(9.0/16, float64(t))
	return decay + (1-decay)*sigma2/7
}

func statusOf(t *testing.T, in gen.Instance, run func(*check.Pass, *gen.Setup) error) check.Status {
	t.Helper()
	claim := &check.Claim[gen.Instance]{
		Info: check.Info{ID: "c", Evidence: check.Exact}, Worked: []gen.Instance{in},
		Run: func(p *check.Pass, in gen.Instance) error {
			setup, err := in.Build()
			if err != nil {
				return err
			}
			return run(p, setup)
		},
	}
	result, err := check.Verify(t.Context(), []check.Checker{claim}, check.Config{Seed: 1})
	require.NoError(t, err)
	return result.Claims[0].Status
}

func TestEachRouteHoldsTheTrueCurveAndRefutesALowerOne(t *testing.T) {
	for route, sigma2 := range map[expect.Route]float64{expect.Exact: 3, expect.Noiseless: 0, expect.Sampled: 3} {
		for _, q := range []*expect.Quantity{expect.Dist2, expect.Gap} { // equal, since α = 2
			for factor, want := range map[float64]check.Status{1: check.Held, 0.7: check.Violated} {
				got := statusOf(t, scalar(sigma2), func(p *check.Pass, s *gen.Setup) error {
					return expect.Curve{Setup: s, Of: q, At: func(t int) (float64, func(float64) *check.Bound) {
						return factor * expected(sigma2, t), func(floor float64) *check.Bound { return p.Bound(q.Name, floor) }
					}}.Judge(p, route, s.Run(sim.SG{}, sim.Constant(0.25), 10), 0)
				})
				assert.Equal(t, want, got, "route %d, %s, factor %g", route, q.Name, factor)
			}
		}
	}
}

// A recorder keeps the points that it is shown, and asks for fixed tests.
type recorder struct {
	points []expect.Point
	tests  []expect.Test
}

func (r *recorder) Compare(p expect.Point) { r.points = append(r.points, p) }
func (*recorder) Diverged(int)             {}

func (r *recorder) Tests(int, func() ([]expect.Point, error)) ([]expect.Test, error) {
	return r.tests, nil
}

func TestSumsAgreeWithTheMomentsOnEveryQuantity(t *testing.T) {
	in := gen.Instance{
		Family: gen.General, Dim: 2, Noise: gen.Rademacher, Spread: []float64{1, 2}, Heading: []float64{1, 1}, Anchor: []float64{3, -1}, Tilt: []float64{1, 2},
		Scalars: gen.Scalars{Alpha: 2, Kappa: 3, Rho: 0.3, Sigma2: 2, Distance: 1, Regularizer: gen.Regularizer{Ridge: 1}},
	}
	setup, err := in.Build()
	require.NoError(t, err)
	trial := expect.Trial{Pass: &check.Pass{}, Setup: setup, Run: setup.Run(sim.SG{}, sim.Decaying{Scale: 0.3, Offset: 2}, 3), Of: expect.Quantities}
	var summed, exact recorder
	known, err := trial.Sum(&summed)
	require.NoError(t, err)
	require.Equal(t, 3, known)
	require.NoError(t, trial.Judge(expect.Exact, &exact))
	for i, point := range exact.points {
		assert.InEpsilonSlice(t, point.Values, summed.points[i].Values, 1e-10, "step %d", i)
	}
}

func TestASumOfMixedSignsPassesOnlyIfItHoldsOnEveryPath(t *testing.T) {
	for weight, want := range map[float64]check.Status{-1: check.Held, -0.9: check.Inconclusive} {
		got := statusOf(t, scalar(3), func(p *check.Pass, s *gen.Setup) error {
			test := expect.Test{
				T: 5, Terms: []expect.Term{{Of: expect.Dist2, Weight: 1}, {Of: expect.Gap, Weight: weight}},
				Floor: 1e-12, Bound: func(floor float64) *check.Bound { return p.Bound("sum", floor) },
			}
			trial := expect.Trial{Pass: p, Setup: s, Run: s.Run(sim.SG{}, sim.Constant(0.25), 5)}
			return trial.Judge(expect.Sampled, &recorder{tests: []expect.Test{test}})
		})
		assert.Equal(t, want, got)
	}
}

func TestObservedRunsGetTheBenefitOfTheirFloors(t *testing.T) {
	for floor, want := range map[float64]bool{0: true, 1: false} {
		o := expect.Observation{Value: 2, Floor: floor, Limit: 1}
		ratio, exceeds := expect.Observed(slices.Repeat([]expect.Observation{o}, 100), 1e-6)
		assert.InDelta(t, 2, ratio, 1e-12)
		assert.Equal(t, want, exceeds)
		_, exceeds = o.Judge()
		assert.Equal(t, want, exceeds)
	}
}
