package simplex

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Small whole numbers give repeated and dependent points, which are the hard case.
func TestNoPointIsSteeperThanThoseInUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Map(rapid.IntRange(-4, 4), func(n int) float64 { return float64(n) / 3 })
		dim := rapid.IntRange(1, 4).Draw(t, "dim")
		points := rapid.SliceOfN(rapid.SliceOfN(number, dim, dim), 1, 30).Draw(t, "points")
		gains := rapid.SliceOfN(number, len(points), len(points)).Draw(t, "gains")

		m := Maximize(points, gains)
		require.GreaterOrEqual(t, slices.Min(m.Weights), 0.0)
		require.InDelta(t, 1, vec.Sum(m.Weights), 1e-14)
		slope := func(j int) float64 { return gains[j] - dense.Dot(points[j], m.Mean) }
		level := 0.0
		for k, j := range m.Points {
			level += m.Weights[k] * slope(j)
		}
		for j := range points {
			require.LessOrEqual(t, slope(j), level+1e-13)
		}
	})
}
