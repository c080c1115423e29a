package theory

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type planner func(c Constants, start Start, target float64) (Plan, error)

func withGradientModel(plan func(Constants, Model, Start, float64) (Plan, error)) planner {
	return func(c Constants, start Start, target float64) (Plan, error) {
		return plan(c, GradientModel(c), start, target)
	}
}

var planners = map[string]planner{
	"distance":            withGradientModel(ModelDistancePlan),
	"gap":                 withGradientModel(ModelGapPlan),
	"accelerated":         AcceleratedPlan,
	"inexact distance":    withGradientModel(InexactDistancePlan),
	"inexact gap":         withGradientModel(InexactGapPlan),
	"inexact accelerated": InexactAcceleratedPlan,
}

func TestStartAtTheEquilibriumWithoutNoiseNeedsNoSample(t *testing.T) {
	for name, plan := range planners {
		p, err := plan(Constants{Alpha: 1, L: 3, GammaBeta: 0.2}, Start{}, 1e-9)
		require.NoError(t, err, name)
		assert.Zero(t, p.Schedule.Samples(), name)
		assert.Zero(t, p.Schedule.Deployments(), name)
		assert.Positive(t, p.SampleBound, name)
	}
}

func TestPlansKeepWithinTheirBounds(t *testing.T) {
	for name, plan := range planners {
		for target := 1e3; target > 1e-9; target /= 7 {
			p := must(plan(sample, sampleStart, target))
			assert.LessOrEqual(t, float64(p.Schedule.Samples()), p.SampleBound, name)
			assert.LessOrEqual(t, float64(p.Schedule.Deployments()), p.DeploymentBound, name)
		}
	}
}

// These counts pin the schedules on every processor, up to sizes at which one
// differently rounded operation would change them.
func TestPlansAreTheSameEverywhere(t *testing.T) {
	c := Constants{Alpha: 0.7, L: 31, GammaBeta: 0.19, Sigma2: 2.3, Lambda: 0.1}
	got := map[string]int{}
	for name, plan := range planners {
		got[name] = must(plan(c, Start{Distance2: 3, Gap: 11}, 1e-13)).Schedule.Samples()
	}
	assert.Equal(t, map[string]int{
		"distance": 309846884306477, "gap": 450015712921593, "accelerated": 1365553045679689,
		"inexact distance": 580167837635217, "inexact gap": 637667837635217, "inexact accelerated": 2809718932402363,
	}, got)
}

func TestTiesRoundDown(t *testing.T) {
	// 2F₀/ε is exactly 8 on paper and a little more in floating point.
	c := Constants{Alpha: 1, L: 1, GammaBeta: 0.9, Sigma2: 0.8}
	assert.Len(t, must(ModelDistancePlan(c, GradientModel(c), Start{}, 1)).Schedule, 4)
}

func TestPlansRefuseWhatCannotBeCounted(t *testing.T) {
	for name, plan := range planners {
		for _, target := range []float64{0, -1, math.NaN(), math.Inf(1), 1e-17, 1e-300, 5e-324} {
			_, err := plan(sample, sampleStart, target)
			require.ErrorIs(t, err, ErrHypothesis, "%s, eps = %g", name, target)
		}
		_, err := plan(sample, Start{Distance2: math.NaN()}, 1)
		require.ErrorContains(t, err, "dist2_0", name)
	}
}
