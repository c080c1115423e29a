package check

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A Family is a pure map from the unit cube to instances. Because it is pure,
// one function serves the random cases, the climb and the simplification, and
// whatever it guarantees by construction holds for all three.
type Family[I any] func(*Draw) I

// A Draw hands a [Family] the coordinates of one point.
//
// Coordinates go by name, so a point keeps its meaning when a smaller dimension
// or another branch changes how many are read. A name may be used again, and
// the search treats the values that share one as a group. A range may depend on
// earlier values, as in Log("eta", 1e-3/l, 1/l); prefer that to drawing a
// fraction and multiplying, since it is the drawn values that are made short.
// Ranges are closed and their ends are drawn often.
type Draw struct {
	given point                  // coordinates to reuse
	fresh func(choices int) knob // supplies the others
	read  point                  // starts empty, but may bring spare capacity
}

// A point lists coordinates in the order in which a family read them.
type point []coordinate

type coordinate struct {
	name    string
	nth     int // how many earlier coordinates share the name
	choices int // 0 for a continuous coordinate
	knob
}

// A knob is the part of a coordinate that the search may turn.
type knob struct {
	u      float64 // position in [0, 1]
	digits int     // significant digits kept, allDigits or plainest
}

const (
	allDigits = 0
	plainest  = -1 // ignore u: take 0, 1 or the low end
)

func (d *Draw) next(name string, choices int) *coordinate {
	c := coordinate{name: name, choices: choices}
	for i := range slices.Backward(d.read) {
		if d.read[i].name == name {
			c.nth = d.read[i].nth + 1
			break
		}
	}
	same := func(g coordinate) bool { return g.nth == c.nth && g.name == name }
	i := len(d.read) // most points are read in the order they were given
	if i >= len(d.given) || !same(d.given[i]) {
		i = slices.IndexFunc(d.given, same)
	}
	if i >= 0 {
		c.knob = d.given[i].knob
	} else {
		c.knob = d.fresh(choices)
	}
	d.read = append(d.read, c)
	return &d.read[len(d.read)-1]
}

// Range draws uniformly from [lo, hi]. It simplifies toward 0, 1 or lo.
func (d *Draw) Range(name string, lo, hi float64) float64 {
	c := d.next(name, 0)
	if c.digits == plainest {
		v := plainestIn(lo, hi)
		c.u = position(v, lo, hi)
		return v
	}
	return c.settle(lo+(hi-lo)*c.u, lo, hi)
}

// Log draws from [lo, hi], with lo > 0, uniformly in the logarithm. It
// simplifies toward 1 or lo.
func (d *Draw) Log(name string, lo, hi float64) float64 {
	c := d.next(name, 0)
	if c.digits == plainest {
		v := plainestIn(lo, hi)
		c.u = position(math.Log(v), math.Log(lo), math.Log(hi))
		return v
	}
	return c.settle(lo*math.Exp(c.u*math.Log(hi/lo)), lo, hi)
}

// Vector draws n values from [lo, hi].
func (d *Draw) Vector(name string, n int, lo, hi float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = d.Range(name, lo, hi)
	}
	return values
}

// Int draws uniformly from lo to hi inclusive. It simplifies toward lo.
func (d *Draw) Int(name string, lo, hi int) int {
	return lo + d.next(name, max(hi-lo+1, 1)).choice()
}

// Bool draws true or false. It simplifies toward false.
func (d *Draw) Bool(name string) bool { return d.Int(name, 0, 1) == 1 }

// Pick draws one of the options. It simplifies toward the first; repeat an
// option to draw it more often.
func Pick[T any](d *Draw, name string, options ...T) T {
	return options[d.Int(name, 0, len(options)-1)]
}

func (c *coordinate) choice() int {
	if c.digits == plainest {
		return 0
	}
	return min(int(c.u*float64(c.choices)), c.choices-1)
}

// settle makes the ends exact and drops the digits that the knob does not keep.
func (k knob) settle(v, lo, hi float64) float64 {
	if k.u == 1 || v > hi {
		v = hi
	}
	if k.digits == allDigits {
		return v
	}
	return shorten(v, k.digits, lo, hi)
}

func position(v, lo, hi float64) float64 {
	if !(hi > lo) {
		return 0
	}
	return (v - lo) / (hi - lo)
}

func plainestIn(lo, hi float64) float64 {
	for _, v := range []float64{0, 1} {
		if lo <= v && v <= hi {
			return v
		}
	}
	return shorten(lo, 1, lo, hi)
}

// shorten returns a number near v in [lo, hi] with the given significant
// digits, or with as few more as that range allows.
func shorten(v float64, digits int, lo, hi float64) float64 {
	for ; digits < 16 && v != 0; digits++ {
		lastPlace := math.Pow(10, math.Floor(math.Log10(math.Abs(v)))+1-float64(digits))
		for _, near := range []float64{v, v - lastPlace, v + lastPlace} {
			if short := numeric.Round(near, digits); lo <= short && short <= hi {
				return short
			}
		}
	}
	return v
}

// at evaluates the family on a draw, and returns the point that it read.
func (f Family[I]) at(d Draw) (I, point) {
	instance := f(&d)
	return instance, d.read
}
