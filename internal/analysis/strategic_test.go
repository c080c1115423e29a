package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

func TestStrategicOptimumIsAMinimum(t *testing.T) {
	p := syntheticCredit(t)
	optimum := analyze(t, p, analysis.AnalyzeOptions{}).Optimum
	risk, err := p.Population()
	require.NoError(t, err)
	for i := range optimum.X {
		for _, h := range []float64{-1e-5, 1e-5} {
			x := slices.Clone(optimum.X)
			x[i] += h
			assert.Greater(t, risk.Value(x, x), float64(optimum.Risk))
		}
	}
}

// rarePositives has one positive row in ten, and so an intercept far below zero.
func rarePositives(t *testing.T) *problem.Problem {
	t.Helper()
	random, content := rand.New(rand.NewPCG(1, 1)), []byte("a,b,y\n")
	for row := range 500 {
		label := max(1-row%10, 0)
		content = fmt.Appendf(content, "%.4f,%.4f,%d\n", random.NormFloat64()+float64(label), random.NormFloat64()+0.1*float64(label), label)
	}
	path := filepath.Join(t.TempDir(), "rare.csv")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return parse(t, fmt.Sprintf("[strategic]\ndata = '%s'\nlabel = 'y'\nfeatures = ['a', 'b']\nstrategic = ['b']\nsensitivity = 10\nridge = 0.05\nresponse = 'uniform'\npenalize_intercept = true", path))
}

func TestTheEquilibriumIsTheOneThatRetrainingReaches(t *testing.T) {
	p := rarePositives(t)
	a := analyze(t, p, analysis.AnalyzeOptions{})
	assert.Equal(t, analysis.Observed, a.Retraining.Converges)
	require.Len(t, a.Equilibria, 2)
	assert.True(t, a.Equilibria[0].Attracting)
	assert.False(t, a.Equilibria[1].Attracting, "the saddle beside the first fit")

	early := simulate(t, p, analysis.SimulateOptions{Setup: retrain, Steps: 2})
	assert.Equal(t, a.Equilibria[0].X, early.Equilibrium)
}

func TestRetrainingStopsConvergingAtTheCriticalSensitivity(t *testing.T) {
	for _, p := range []*problem.Problem{syntheticCredit(t), rarePositives(t)} {
		critical := float64(analyze(t, p, analysis.AnalyzeOptions{}).Retraining.CriticalSensitivity)
		for factor, converges := range map[float64]bool{0.8: true, 1.25: false} {
			near, err := p.WithSensitivity(factor * critical)
			require.NoError(t, err)
			steps := simulate(t, near, analysis.SimulateOptions{Setup: retrain, Steps: 2000}).Steps
			assert.Equal(t, converges, steps[2000].Dist2 < steps[1000].Dist2/2+1e-20, "at %g times %g", factor, critical)
		}
	}
}

// twoClouds has classes that lie the given distance apart in each of three features.
func twoClouds(t *testing.T, seed uint64, apart float64) *problem.Problem {
	t.Helper()
	random, content := rand.New(rand.NewPCG(seed, 1)), []byte("a,b,c,y\n")
	for row := range 200 {
		label := max(1-row%3, 0)
		for range 3 {
			content = fmt.Appendf(content, "%.4f,", random.NormFloat64()+apart*float64(label))
		}
		content = fmt.Appendf(content, "%d\n", label)
	}
	path := filepath.Join(t.TempDir(), "clouds.csv")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return parse(t, fmt.Sprintf("[strategic]\ndata = '%s'\nlabel = 'y'\nfeatures = ['a', 'b', 'c']\nstrategic = ['a']\nsensitivity = 1\nridge = 0.003", path))
}

// A cycle can appear while the equilibrium is still stable, and vanish again.
func TestRetrainingFailsAtNoSensitivityBelowTheCriticalOne(t *testing.T) {
	for seed, apart := range map[uint64]float64{4: 0.6, 9: 1, 18: 1.5, 27: 2} {
		p := twoClouds(t, seed, apart)
		critical := float64(analyze(t, p, analysis.AnalyzeOptions{}).Retraining.CriticalSensitivity)
		for factor := 0.94; factor > 0.3; factor *= 0.9 {
			lower, err := p.WithSensitivity(factor * critical)
			require.NoError(t, err)
			stop := simulate(t, lower, analysis.SimulateOptions{Setup: retrain, Steps: 200}).Stop
			assert.NotEqual(t, analysis.Cycle, stop, "%g apart, at %g times %g", apart, factor, critical)
		}
	}
}

func TestARemedyIsFoundFarBelowTheStepsThatTheRadiusFavors(t *testing.T) {
	p, err := syntheticCredit(t).WithSensitivity(50)
	require.NoError(t, err)
	r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
	require.Equal(t, analysis.No, r.Converges)
	require.NotNil(t, r.Instead)
	assert.Less(t, float64(r.Instead.Remaining), 1.0)
}

func TestTheDefaultStepSuitsTheWayToAFlatEquilibrium(t *testing.T) {
	p, err := twoClouds(t, 0, 3).WithSensitivity(3)
	require.NoError(t, err)
	steps := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "rgd"}, Steps: 1000}).Steps
	assert.Less(t, float64(steps[1000].Dist2), float64(steps[0].Dist2)/10)
}

func TestARemedyIsFoundWhereverShortStepsConverge(t *testing.T) {
	for name, test := range map[string]struct{ apart, sensitivity float64 }{
		"retraining wanders although its radius is small": {0.6, 12},
		"Newton's method finds no equilibrium":            {1, 12},
		"it finds none that attracts":                     {2, 6},
	} {
		p, err := twoClouds(t, 1, test.apart).WithSensitivity(test.sensitivity)
		require.NoError(t, err)
		r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
		assert.Equal(t, analysis.No, r.Converges, name)
		assert.NotNil(t, r.Instead, name)
	}
}
