package analysis_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
)

// The performative risk of both is 5x²/2 − 10x, and the equilibrium is 10/3.
var pricings = map[string]string{
	"formula":   "[formula]\nloss = 'x^2/2 - x*z'\noutcome = 'normal(10 - 2*y, 0.1)'\ndomain = [[0, 5]]\n[regularizer]\nbox = [0, 5]\n",
	"quadratic": "[quadratic]\nhessian = 1\noutcome_hessian = 0\nmean = 10\nfeedback = -2\ncovariance = 0.01\n[regularizer]\nbox = [0, 5]\n",
}

// Outside [0, 1] the coin has no probability. The optimum is 1/4.
const coinPricing = "[formula]\nloss = 'x^2 - x*z'\noutcome = 'bernoulli(1 - y)'\ndomain = [[0, 1]]\n[regularizer]\nbox = [0, 1]\n"

func lastOf(s *analysis.Simulation) analysis.Step { return s.Steps[len(s.Steps)-1] }

func TestOnlySeekersReachTheBestPrice(t *testing.T) {
	for kind, source := range pricings {
		c, err := analysis.Compare(t.Context(), parse(t, source), []string{"rgd", "perfgd", "derivative-free", "two-stage"},
			analysis.SimulateOptions{Steps: 2000, Replicas: 100})
		require.NoError(t, err)
		stable := lastOf(c.Methods[0])
		assert.InDeltaSlice(t, []float64{10.0 / 3, 16.0 / 9, 40.0 / 9}, []float64{stable.Mean[0], float64(stable.Dist2Opt), float64(stable.ExcessRisk)}, 1e-9, kind)
		for _, s := range c.Methods[1:] {
			last := lastOf(s)
			assert.InDelta(t, 2, last.Mean[0], 0.05, "%s on the %s", s.Method, kind)
			assert.InEpsilon(t, 2.5*float64(last.Dist2Opt), float64(last.ExcessRisk), 1e-6)
			assert.Equal(t, map[string]float64{"delta": 1}, s.Parameters)
		}
		assert.InDeltaSlice(t, []float64{0.2, 0.1}, []float64{float64(c.Methods[1].Step), float64(c.Methods[2].Step)}, 1e-9, kind)

		var (
			written strings.Builder
			read    struct{ Methods []analysis.Simulation }
		)
		require.NoError(t, c.WriteJSON(&written))
		require.NoError(t, json.Unmarshal([]byte(written.String()), &read))
		assert.Equal(t, stable.ExcessRisk, lastOf(&read.Methods[0]).ExcessRisk)
		c.Close()
	}
}

// At a constant step its excess risk stays near 0.05, and the equilibrium's is 1/72.
func TestPerfGDSettlesByDefault(t *testing.T) {
	p := parse(t, coinPricing)
	s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "perfgd"}, Steps: 500, Replicas: 200})
	assert.Equal(t, analysis.Schedule("0.25*min(1, 5/t)"), s.Schedule)
	assert.Less(t, float64(lastOf(s).ExcessRisk), 1.0/72/2)
}

// The loss x²/2 + z has a gradient in x without noise.
func TestNoiseThatOnlySeekersSeeIsSampled(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = 1\ncoupling = 0\noutcome_hessian = 0\noutcome_slope = 1\nfeedback = 1\ncovariance = 1\n")
	for method, sampled := range map[string]bool{"sg": false, "perfgd": true, "two-stage": true} {
		assert.Equal(t, sampled, simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: method}, Steps: 4}).Sampled, method)
	}
}

// Each is a case in which the fitted mean alone gives another answer.
func TestTwoStageBeyondQuadratics(t *testing.T) {
	for name, formula := range map[string]string{
		"noise moves the optimum":   "loss = 'x^2*z^2/2 - x'\noutcome = 'normal(0.5 + 0.2*y, 1)'\ndomain = [[0, 3]]\n",
		"a coin's variance changes": "loss = '2*x^2 + 4*z^2 - x*z'\noutcome = 'bernoulli(0.5 - 0.3*y)'\ndomain = [[-1, 1]]\n",
	} {
		options := analysis.SimulateOptions{Setup: analysis.Setup{Method: "two-stage", Batch: "200"}, Steps: 40, Replicas: 30}
		s := simulate(t, parse(t, "[formula]\n"+formula), options)
		assert.InDelta(t, s.Optimum.X[0], lastOf(s).Mean[0], 0.02, name)
	}
}

func TestProbesStayWhereTheProblemHasAValue(t *testing.T) {
	p := parse(t, coinPricing)
	for _, method := range []string{"perfgd", "derivative-free", "two-stage"} {
		for _, corner := range []float64{0, 1} {
			s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: method, Batch: "50"}, Start: []float64{corner}, Steps: 100, Replicas: 100})
			assert.InDelta(t, 0.25, lastOf(s).Mean[0], 0.03, "%s from %g", method, corner)
		}
	}
}

func TestSeekersWithoutNoise(t *testing.T) {
	p := parse(t, strings.Replace(pricings["quadratic"], "0.01", "0", 1)+"l1 = 1\nridge = 1\n")
	for method, stop := range map[string]analysis.Stop{"perfgd": analysis.Converged, "two-stage": analysis.Converged, "derivative-free": analysis.Budget} {
		s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: method}, Steps: 50})
		assert.Equal(t, stop, s.Stop, method)
		assert.Equal(t, stop == analysis.Budget, s.Sampled, "only random directions need replicas")
		assert.InDelta(t, 1.5, s.Optimum.X[0], 1e-12)
		assert.InDelta(t, 6.75, float64(s.Steps[0].ExcessRisk), 1e-12) // of 3x² − 9x
	}
}

func TestAnalyzeNamesABetterMethodOnlyWhereRiskIsLost(t *testing.T) {
	better := analyze(t, parse(t, pricings["formula"]), analysis.AnalyzeOptions{}).Better
	require.NotNil(t, better)
	assert.Less(t, float64(better.ExcessRisk), 0.01)
	assert.Nil(t, analyze(t, parse(t, weakFeedback), analysis.AnalyzeOptions{}).Better)
}

// Retraining converges to 0, where the performative risk −x²/4 is greatest.
func TestAnEquilibriumThatMaximizesTheRiskIsNotTheOptimum(t *testing.T) {
	const source = "[quadratic]\nhessian = 1\noutcome_hessian = 0\nfeedback = 0.75\ncovariance = 1\n[regularizer]\n"
	a := analyze(t, parse(t, source+"box = [-1, 2]"), analysis.AnalyzeOptions{})
	assert.InDeltaSlice(t, []float64{2, -1}, []float64{a.Optimum.X[0], float64(a.Optimum.Risk)}, 1e-12)
	assert.Nil(t, analyze(t, parse(t, source+"box = [[0, inf]]"), analysis.AnalyzeOptions{}).Optimum)
}

// The risk is x²/2 − 2x, but an early fit of such noisy data often curves down.
func TestTwoStageOutlastsAFitWithNoMinimizer(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = 1\noutcome_hessian = 0\nmean = 2\nfeedback = 0\ncovariance = 1\n")
	s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "two-stage"}, Steps: 1000, Replicas: 100})
	assert.Equal(t, analysis.Budget, s.Stop)
	assert.Less(t, float64(lastOf(s).Dist2Opt), 0.05)
}
