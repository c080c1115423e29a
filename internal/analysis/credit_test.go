package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// strongRidge is 1000/n for the 18,357 rows that max_negatives = 10000 leaves.
const strongRidge = 1000.0 / 18357

// loadCredit returns the model of Perdomo et al.: all rows move alike.
func loadCredit(tb testing.TB, extra string) *problem.Problem {
	tb.Helper()
	return parse(tb, fmt.Sprintf(`[strategic]
data = '%s'
label = "SeriousDlqin2yrs"
features = ["RevolvingUtilizationOfUnsecuredLines", "age", "NumberOfTime30-59DaysPastDueNotWorse", "DebtRatio",
  "MonthlyIncome", "NumberOfOpenCreditLinesAndLoans", "NumberOfTimes90DaysLate", "NumberRealEstateLoansOrLines",
  "NumberOfTime60-89DaysPastDueNotWorse", "NumberOfDependents"]
strategic = ["RevolvingUtilizationOfUnsecuredLines", "NumberOfOpenCreditLinesAndLoans", "NumberRealEstateLoansOrLines"]
response = "uniform"
penalize_intercept = true
ridge = %v
%s`, sharedtest.Path(tb, "data/credit_data.csv"), strongRidge, extra))
}

type creditRun struct {
	Eta      float64
	Iterates [][]float64 `json:"first_iterates"`
}

func TestCreditDataMatchesTheReference(t *testing.T) {
	content := sharedtest.Read(t, "reference/credit.json")
	var reference struct {
		Configs []struct {
			Lambda    float64
			Penalized bool      `json:"bias_penalized"`
			Static    []float64 `json:"static_solution"`
			Cases     []struct {
				Eps         float64
				Equilibrium []float64
				Retraining  creditRun   `json:"repeated_minimization"`
				ProxPoint   []creditRun `json:"proximal_point"`
			}
		}
	}
	require.NoError(t, json.Unmarshal(content, &reference))
	base := loadCredit(t, "sensitivity = 1\nmax_negatives = 10000")
	assert.Equal(t, []int{150000, 29731, 18357, 8357}, []int{base.Data.Read, base.Data.Dropped, base.Data.Used, base.Data.Positives})

	worst, runs := 0.0, 0
	compare := func(want, got []float64) {
		require.Len(t, got, len(want))
		worst = max(worst, floats.Distance(want, got, math.Inf(1)))
	}
	for _, config := range reference.Configs {
		base.Loss = sim.Logistic{Ridge: config.Lambda, FreeIntercept: !config.Penalized}
		for _, c := range config.Cases {
			p, err := base.WithSensitivity(c.Eps)
			require.NoError(t, err)
			for _, run := range append(c.ProxPoint, c.Retraining) {
				setup := analysis.Setup{Method: "prox-point", Step: run.Eta}
				if run.Eta == 0 {
					setup.Method = "repeated-minimization"
				}
				got := simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: len(run.Iterates)})
				compare(config.Static, got.Steps[0].Mean)
				compare(c.Equilibrium, got.Equilibrium)
				for i, want := range run.Iterates {
					compare(want, got.Steps[i+1].Mean)
				}
				runs++
			}
		}
	}
	t.Logf("largest difference in %d runs: %.2g", runs, worst)
	assert.Equal(t, 60, runs)
	assert.Less(t, worst, 1e-8)
}

func TestTheWeaklyPenalizedFitIsSolvedToTheEnd(t *testing.T) {
	p := loadCredit(t, "sensitivity = 1\nmax_negatives = 10000")
	p.Loss = sim.Logistic{Ridge: strongRidge / 1000, FreeIntercept: true}
	fit, err := p.DefaultStart(t.Context())
	require.NoError(t, err)
	assert.InDelta(t, 0.002469, fit[8], 1e-6, "stopping when the loss stalls gives 0.1305")
}

func TestCreditAnalysisSaysWhatToRunInstead(t *testing.T) {
	p := loadCredit(t, "sensitivity = 1000\nmax_negatives = 10000")
	r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
	assert.Equal(t, analysis.No, r.Converges)
	assert.InDelta(t, 3.523119, float64(r.Radius), 1e-5)
	assert.InDelta(t, 297, float64(r.CriticalSensitivity), 1)
	require.NotNil(t, r.Instead)
	assert.Equal(t, "prox-point", r.Instead.Method)
	assert.InDelta(t, 1, float64(r.Instead.Step), 0)
	assert.Equal(t, analysis.Converged, r.Instead.Stop)

	for factor, converges := range map[float64]bool{0.9: true, 1.1: false} {
		near, err := p.WithSensitivity(factor * float64(r.CriticalSensitivity))
		require.NoError(t, err)
		steps := simulate(t, near, analysis.SimulateOptions{Setup: retrain, Steps: 100}).Steps
		assert.Equal(t, converges, steps[100].Dist2 < steps[50].Dist2/2, factor)
	}
}

func TestRetrainingOnAllRowsReachesTheEquilibrium(t *testing.T) {
	s := simulate(t, loadCredit(t, "sensitivity = 10"), analysis.SimulateOptions{Setup: retrain, Steps: 20})
	assert.Less(t, float64(s.Steps[20].Dist2), 1e-3*float64(s.Steps[0].Dist2))
}

func BenchmarkCredit(b *testing.B) {
	for name, rows := range map[string]string{"balanced": "max_negatives = 10000", "all": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := loadCredit(b, "sensitivity = 100\n"+rows)
				simulate(b, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "repeated-minimization"}, Steps: 25})
			}
		})
	}
}
