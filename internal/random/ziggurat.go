package random

import (
	"math"
	"sync"

	"github.com/loopcheck/loopcheck/internal/vec"
)

const (
	slotBits = 11
	slots    = 1 << slotBits
)

// A ziggurat samples the normal law exactly, by the method of McFarland,
// "A modified ziggurat algorithm for generating exponentially and normally
// distributed pseudorandom numbers" (2016).
//
// Rectangular layers, each holding 1/slots of the area, are stacked wholly
// under the curve exp(-x²/2). A draw picks a slot and, nearly always, is then
// uniform across that layer, with nothing to test. The few slots left over
// stand for the area outside the layers: the tail, a sliver beside each
// further layer, and the cap on top.
type ziggurat struct {
	layers int
	widths [slots]float64 // of each layer; zero beyond them

	// Region 0 is the tail and region layers is the cap.
	regions [slots]region
	choices [slots]choice
}

// A region is the area under the curve within a box whose top left and bottom
// right corners lie on it.
type region struct {
	left, width, bottom, height float64

	// bulge bounds the gap between the curve and the box's diagonal, as a
	// fraction of height.
	bulge float64
}

// A choice is a cell of Walker's alias method. It gives the first of its
// regions with probability keep, and otherwise the second.
type choice struct {
	keep    float64
	regions [2]uint16
}

var normalZiggurat = sync.OnceValue(func() *ziggurat {
	halfArea := math.Sqrt(math.Pi / 2)
	z := new(ziggurat)
	var areas [slots]float64
	right, bottom, beyond := 10.0, 0.0, halfArea
	for i := 0; right > 0; i++ {
		left := layerWidth(halfArea/slots, bottom, right)
		top, within, width := curve(left), areaUpTo(left), right-left

		// A curve leaves its chord by at most width² max|f″|/8, and here
		// f″ = (x² - 1) f.
		bend := top * max(math.Abs(math.FMA(left, left, -1)), math.Abs(math.FMA(right, right, -1)))
		z.regions[i] = region{
			left: left, width: width, bottom: bottom, height: top - bottom,
			bulge: width * width * bend / (8 * (top - bottom)),
		}
		areas[i] = math.FMA(-bottom, width, beyond-within)
		z.layers, z.widths[i] = i, left
		right, bottom, beyond = left, top, within
	}
	z.setAliases(&areas)
	return z
})

func curve(x float64) float64 {
	return vec.ExpOf(-0.5 * x * x)
}

// areaUpTo integrates the curve from 0 to x, as f(x) (x + x³/3 + x⁵/15 + …).
func areaUpTo(x float64) float64 {
	sum := 0.0
	for term, k := x, 3.0; sum+term > sum; term, k = term*x*x/k, k+2 {
		sum += term
	}
	return float64(curve(x) * sum)
}

// layerWidth returns the width of the widest rectangle of the given area that
// stands at height bottom and touches the curve, or zero if none fits. It
// iterates down from x, which must be wider.
func layerWidth(area, bottom, x float64) float64 {
	for {
		top := bottom + area/x
		if top >= 1 {
			return 0
		}
		next := math.Sqrt(-2 * vec.LogOf(top))
		if next >= x {
			return x
		}
		x = next
	}
}

// setAliases makes each region's probability proportional to its area.
func (z *ziggurat) setAliases(areas *[slots]float64) {
	total := vec.Sum(areas[:])
	var poor, rich []int
	classify := func(i int) {
		if z.choices[i].keep < 1 {
			poor = append(poor, i)
		} else {
			rich = append(rich, i)
		}
	}
	for i, area := range areas {
		z.choices[i] = choice{area * slots / total, [2]uint16{uint16(i), uint16(i)}}
		classify(i)
	}
	for len(poor) > 0 && len(rich) > 0 {
		taker, giver := poor[0], rich[0]
		poor, rich = poor[1:], rich[1:]
		z.choices[taker].regions[1] = uint16(giver)
		z.choices[giver].keep -= 1 - z.choices[taker].keep
		classify(giver)
	}
}

// drawOutsideLayers finishes a draw whose slot is no layer. Its position
// seeds all the further randomness that this takes.
func (z *ziggurat) drawOutsideLayers(word uint64) float64 {
	source := splitMix(word & positionBits)
	pick := source.next()
	c := &z.choices[pick%slots]
	i := c.regions[math.Float64bits(c.keep-unit(pick))>>63] // the sign, as a branch is unpredictable
	if i == 0 {
		return math.Copysign(drawTail(z.widths[0], &source), signedUnit(word))
	}
	return math.Copysign(z.regions[i].draw(&source), signedUnit(word))
}

// draw returns the abscissa of a uniform point of r. It tries points of a
// triangle that just covers r, so most tries succeed without the curve.
func (r *region) draw(source *splitMix) float64 {
	for {
		a, b := source.next(), source.next()
		u, v := float64((1+r.bulge)*unit(min(a, b))), float64((1+r.bulge)*unit(^max(a, b)))
		x := math.FMA(u, r.width, r.left)
		if u+v < 1-r.bulge || u < 1 && math.FMA(v, r.height, r.bottom) < curve(x) {
			return x
		}
	}
}

// drawTail draws from the normal law beyond start, by Marsaglia's method.
func drawTail(start float64, source *splitMix) float64 {
	exponential := func() float64 { return -vec.LogOf(1 - unit(source.next())) }
	for {
		if x := exponential() / start; x*x < 2*exponential() {
			return start + x
		}
	}
}
