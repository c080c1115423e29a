package bench_test

import (
	"flag"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/bench"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() != "" {
		_, _ = os.Stdout.WriteString(bench.Units) // the results that follow would fail alike
	}
	m.Run()
}

func BenchmarkSampleComplexity(b *testing.B) {
	for _, w := range bench.Workloads() {
		// A count is the same each time, so it is taken once however often this is called.
		measure := sync.OnceValues(func() ([]bench.Count, error) { return bench.Measure(b.Context(), []bench.Workload{w}) })
		b.Run(w.Name(), func(b *testing.B) {
			counts, err := measure()
			require.NoError(b, err)
			b.ReportMetric(0, "ns/op") // hides the time
			for unit, value := range counts[0].Metrics() {
				b.ReportMetric(value, unit)
			}
		})
	}
}
