package ownmethod

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/sim"
)

// BenchmarkSamples puts the new method in the place of SG in a standard workload.
func BenchmarkSamples(b *testing.B) {
	experiment, err := bench.Workload{Method: "sg", Kappa: 10, Rho: 0.3, Sigma: 1, Epsilon: 1e-3}.Experiment()
	require.NoError(b, err)
	experiment.Run.Method = sim.PerReplica(curved{alpha: 1})
	cost, err := experiment.Measure(b.Context())
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op") // hides the time
	b.ReportMetric(float64(cost.Samples), "samples")
}
