package basin_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

var (
	bernoulli = symbolic.Definition{Loss: "(x - z)^2/2", Outcome: "bernoulli(smoothstep(y))", Domain: basin.Box{{-2, 3}}}
	ring      = planar("(y1^2 + y2^2 - 1)*y1 - y2", "(y1^2 + y2^2 - 1)*y2 + y1", 2)
	hahn      = planar("2*y1^2*y2 - y1", "-y2", 3)
)

// line returns the model whose RGD flow has the given velocity, a formula of y.
func line(velocity string, lo, hi float64) symbolic.Definition {
	return symbolic.Definition{Risk: "(x - y - (" + velocity + "))^2/2", Domain: basin.Box{{lo, hi}}}
}

func planar(first, second string, half float64) symbolic.Definition {
	return symbolic.Definition{
		Risk:   "((x1 - y1 - (" + first + "))^2 + (x2 - y2 - (" + second + "))^2)/2",
		Domain: basin.Box{{-half, half}, {-half, half}},
	}
}

func system(tb testing.TB, d symbolic.Definition) *basin.System {
	tb.Helper()
	model, err := symbolic.New(d)
	require.NoError(tb, err)
	s, err := basin.FromModel(model)
	require.NoError(tb, err)
	return s
}

func certify(tb testing.TB, s *basin.System) []basin.Attractor {
	tb.Helper()
	attractors, err := s.Certify(tb.Context(), flow.RGD)
	require.NoError(tb, err)
	return attractors
}
