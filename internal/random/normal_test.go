package random

import (
	"flag"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

var drawCount = flag.Int("draws", 1<<25, "normal draws in each statistical test")

func eachNormal(seed uint64, visit func(float64)) {
	s, draws := New(seed, 0), make([]float64, 1<<12)
	for range *drawCount / len(draws) {
		s.Normals(draws)
		for _, z := range draws {
			visit(z)
		}
	}
}

func TestNormalHistogram(t *testing.T) {
	// Bins of width 1/32 out to ±4.5, and one for each tail beyond.
	const perUnit, half = 32, 145
	counts := make([]float64, 2*half)
	eachNormal(1, func(z float64) { counts[min(max(int(z*perUnit+half), 0), 2*half-1)]++ })
	below := func(bin int) float64 {
		if bin == 0 || bin == 2*half {
			return float64(bin / (2 * half))
		}
		return distuv.UnitNormal.CDF(float64(bin-half) / perUnit)
	}
	assertCounts(t, counts, func(bin int) float64 { return below(bin+1) - below(bin) })
}

func TestNormalMoments(t *testing.T) {
	var sums [6]float64
	var recent [lanes]float64
	var n int
	eachNormal(2, func(z float64) {
		sums[0] += z
		sums[1] += z*z - 1
		sums[2] += z * z * z
		sums[3] += z*z*z*z - 3
		sums[4] += z * recent[(n+lanes-1)%lanes] // the next generator over
		sums[5] += z * recent[n%lanes]           // the same generator
		recent[n%lanes] = z
		n++
	})
	for i, variance := range []float64{1, 2, 15, 96, 1, 1} {
		assert.InDelta(t, 0, sums[i]/math.Sqrt(variance*float64(n)), 5, "statistic %d", i)
	}
}

func TestLayersHaveEqualAreaUnderTheCurve(t *testing.T) {
	z, bottom := normalZiggurat(), 0.0
	for _, width := range z.widths[:z.layers] {
		top := math.Exp(-width * width / 2)
		assert.InEpsilon(t, math.Sqrt(math.Pi/2)/slots, width*(top-bottom), 1e-11)
		bottom = top
	}
	assert.GreaterOrEqual(t, z.layers, slots-4)
}

func TestBulgeCoversTheCurve(t *testing.T) {
	z := normalZiggurat()
	for i, r := range z.regions[1 : z.layers+1] {
		for u := 0.0; u <= 1; u += 1.0 / 16 {
			v := (curve(r.left+u*r.width) - r.bottom) / r.height
			assert.InDelta(t, 1-u, v, r.bulge, "region %d", i+1)
		}
	}
}

// Draws outside the layers are too rare for the histogram to judge, so they
// are tested alone: their law is the normal law less that of the layers.
func TestDrawsOutsideLayers(t *testing.T) {
	const perUnit, bins = 64, 5 * 64
	z, source := normalZiggurat(), New(3, 0)
	counts, negative := make([]float64, bins+1), 0.0
	n := *drawCount / 8
	for range n {
		x := z.drawOutsideLayers(source.Uint64())
		counts[min(int(math.Abs(x)*perUnit), bins)]++
		if x < 0 {
			negative++
		}
	}
	below := func(bin int) float64 {
		if bin > bins {
			return 1
		}
		x := float64(bin) / perUnit
		mass := slots * math.Erf(x/math.Sqrt2)
		for _, width := range z.widths[:z.layers] {
			mass -= min(x/width, 1)
		}
		return mass / float64(slots-z.layers)
	}
	assertCounts(t, counts, func(bin int) float64 { return below(bin+1) - below(bin) })
	assertEvenCounts(t, []float64{negative, float64(n) - negative})
}

func TestFarTail(t *testing.T) {
	const bins = 1000
	start, source := normalZiggurat().widths[0], splitMix(4)
	counts := make([]float64, bins)
	for range 1 << 20 {
		beyond := math.Erfc(drawTail(start, &source)/math.Sqrt2) / math.Erfc(start/math.Sqrt2)
		counts[min(int(beyond*bins), bins-1)]++
	}
	assertEvenCounts(t, counts)
}
