package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// bregman returns f(x) − f(base) − ⟨∇f(base), x − base⟩ for a loss or risk f
// with second argument z.
func bregman(f Loss, x, base, z []float64) float64 {
	if closed, ok := f.(interface {
		bregman(x, base, z []float64) float64
	}); ok {
		return closed.bregman(x, base, z)
	}
	scratch := dense.New(3, len(x))
	slope, g, between := scratch.Row(0), scratch.Row(1), scratch.Row(2)
	f.Gradient(slope, base, z)
	at, atBase := f.Value(x, z), f.Value(base, z)
	subtracted := at - atBase - dotDifference(slope, x, base)
	rounding := 0x1p-48 * (math.Abs(at) + math.Abs(atBase))
	if !(math.Abs(subtracted) < 1e12*rounding) {
		return subtracted
	}
	// Subtracting lost digits. Integrating the gradient along the segment does
	// not, but could miss a kink, so it must agree with the digits that are left.
	integrated := 0.0
	for _, node := range gaussLegendre {
		vec.Sub(between, x, base)
		vec.AddScaled(between, base, node.position, between)
		f.Gradient(g, between, z)
		vec.Sub(g, g, slope)
		integrated += float64(node.weight * dotDifference(g, x, base))
	}
	if math.Abs(integrated-subtracted) <= rounding {
		return integrated
	}
	return subtracted
}

// gaussLegendre is the three-point rule on [0, 1], written out so that its bits
// are the same on every machine.
var gaussLegendre = [...]struct{ position, weight float64 }{
	{0.5 - math.Sqrt(0.15), 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + math.Sqrt(0.15), 5.0 / 18},
}
