package flow_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// wells is a cheap planar flow with four attractors, x' = tanh(2x) − x, on which
// the stepper's own cost shows.
type wells struct{ bowl }

func (wells) Velocity(flow.Kind) func(dst, x []float64) {
	return func(dst, x []float64) {
		vec.Scale(dst, 2, x)
		vec.Tanh(dst, dst)
		vec.Sub(dst, dst, x)
	}
}

func BenchmarkEnds(b *testing.B) {
	for _, count := range []int{1, 10, 10_000} {
		starts := make([][]float64, count)
		for i := range starts {
			starts[i] = []float64{2 * math.Sin(float64(i+1)), 2 * math.Cos(float64(3*i))}
		}
		b.Run(fmt.Sprint("starts=", count), func(b *testing.B) {
			for b.Loop() {
				_, err := flow.Flow{Risk: wells{}, Workers: 1}.Ends(b.Context(), starts, 20)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/trajectory")
		})
	}
}
