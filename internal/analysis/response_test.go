package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
)

func TestAFreeInterceptAbsorbsAUniformMoveInOneRound(t *testing.T) {
	p := parse(t, `[strategic]
data = "../../examples/synthetic-credit.csv"
label = "defaulted"
positive = "yes"
features = ["age", "income", "debt_ratio", "accounts"]
strategic = ["debt_ratio", "accounts"]
response = "uniform"
sensitivity = 1000
ridge = 0.05`)
	r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
	assert.Equal(t, analysis.Observed, r.Converges)
	assert.Equal(t, 1, r.Trial.Rounds)
	assert.False(t, r.CriticalSensitivity.Defined())

	p.Loss = sim.Logistic{Ridge: 0.05}
	assert.Equal(t, analysis.No, analyze(t, p, analysis.AnalyzeOptions{}).Retraining.Converges, "the penalty alone causes this")
}

func TestVerdictsOnPublishedData(t *testing.T) {
	const (
		bank   = "label = 'y'\npositive = 'yes'\nridge = 0.01\n"
		taiwan = "label = 'default payment next month'\nridge = 0.001\nstrategic = ['PAY_0', 'BILL_AMT1', 'PAY_AMT1']\n" +
			"features = ['LIMIT_BAL', 'AGE', 'PAY_0', 'PAY_2', 'BILL_AMT1', 'BILL_AMT2', 'PAY_AMT1', 'PAY_AMT2']\nsensitivity = 10\n"
	)
	for _, test := range []struct {
		file, keys string
		want       analysis.Convergence
		radius     float64
	}{
		{"bank.csv", bank + "features = ['age', 'job', 'marital', 'education', 'default', 'balance', 'housing', 'loan', 'duration', 'campaign']\n" +
			"strategic = ['balance', 'loan']\nsensitivity = 10", analysis.Observed, 0.2241},
		{"taiwan_cr_only.csv", taiwan + "response = 'uniform'", analysis.Observed, 0},
		{"taiwan_cr_only.csv", strings.NewReplacer(" 'BILL_AMT2',", "", ", 'PAY_AMT2'", "", "= 10", "= 20").Replace(taiwan), analysis.No, 0.1547},
	} {
		p := parse(t, fmt.Sprintf("[strategic]\ndata = '%s'\n%s", sharedtest.Outside(t, "data/"+test.file), test.keys))
		r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
		require.Equal(t, test.want, r.Converges, test.keys)
		assert.InDelta(t, test.radius, float64(r.Radius), 5e-5)
	}

	p := parse(t, fmt.Sprintf("[strategic]\ndata = '%s'\n%s", sharedtest.Outside(t, "data/taiwan_cr_only.csv"), taiwan))
	assert.Equal(t, analysis.Cycle, simulate(t, p, analysis.SimulateOptions{Setup: retrain, Steps: 200}).Stop)
}
