package prove

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/sim"
)

// benchmarkUpper times all from the method's text to a bound that has passed the exact check.
func benchmarkUpper(b *testing.B, q Question) {
	var upper *big.Rat
	for b.Loop() {
		m, err := q.Compile()
		require.NoError(b, err)
		bound, err := upperBound(b.Context(), m, q.horizon(m))
		require.NoError(b, err)
		upper = bound.upper
	}
	require.NotNil(b, upper)
	b.ReportMetric(float(upper), "checksum")
}

// BenchmarkProve solves the problems of peers/pep_peer.py.
func BenchmarkProve(b *testing.B) {
	for _, method := range []linear.Definition{
		{Name: "gradient", State: map[string]string{"x": "x0"}, Update: []string{"x = x - grad(x)"}},
		{
			Name: "nesterov", State: map[string]string{"x": "x0", "p": "x0"},
			Update: []string{"y = x + max(t - 2, 0)/(t + 1)*(x - p)", "p = x", "x = y - grad(y)"},
		},
	} {
		for _, steps := range []int{1, 5, 10, 20, 40} {
			b.Run(fmt.Sprintf("method=%s/N=%d/impl=loopcheck", method.Name, steps), func(b *testing.B) {
				setting := certificate.Setting{Method: method, Values: map[string]*big.Rat{"alpha": new(big.Rat), "L": one}}
				benchmarkUpper(b, Question{Setting: setting, Steps: steps, Of: certificate.Gap, From: certificate.Dist2, Start: one})
			})
		}
	}
}

// BenchmarkProveFeedback has no peer, since PEPit has no class with feedback.
func BenchmarkProveFeedback(b *testing.B) {
	asg, err := sim.FindMethod("asg")
	require.NoError(b, err)
	values := map[string]*big.Rat{"alpha": one, "L": big.NewRat(10, 1), "gamma_beta": big.NewRat(3, 10), "eta": big.NewRat(1, 10)}
	setting := certificate.Setting{Method: asg.Form().Definition, Values: values}
	benchmarkUpper(b, Question{Setting: setting, Steps: 40, Of: certificate.Dist2, From: certificate.Dist2, Start: one})
}
