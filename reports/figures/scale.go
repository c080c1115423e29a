package figures

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A scale maps one axis onto [0, 1]. gonum/plot sees only that interval, as its
// own scales and tickers panic or spin on the ranges that a diverged or fully
// converged run produces.
type scale struct {
	log    bool
	whole  bool    // the data are whole numbers, and so must the ticks be
	lo, hi float64 // decimal logarithms, if log
}

const (
	// margin is the share of the range left free at each end of a fitted axis.
	margin = 0.04
	// largest keeps the width of a linear range finite.
	largest = 1e300
	// resolution is the narrowest range, relative to its ends, that gets ticks
	// of its own. Anything narrower is rounding, and is drawn as a constant.
	resolution = 1e-9
)

// newScale fits a scale to values. A flush scale has no margin.
func newScale(axis Axis, values []float64, flush bool) scale {
	if axis.Min < axis.Max && (!axis.Log || axis.Min > 0) {
		values, flush = []float64{axis.Min, axis.Max}, true
	}
	s := scale{lo: math.Inf(1), hi: math.Inf(-1)}
	s.log = axis.Log && slices.ContainsFunc(values, func(v float64) bool { return v > 0 && numeric.Finite(v) })
	s.whole = !flush && !slices.ContainsFunc(values, func(v float64) bool { return numeric.Finite(v) && v != math.Trunc(v) })
	for _, v := range values {
		if v = s.transform(v); math.Abs(v) <= largest {
			s.lo, s.hi = min(s.lo, v), max(s.hi, v)
		}
	}
	size := max(math.Abs(s.lo), math.Abs(s.hi))
	var pad float64
	switch {
	case s.lo > s.hi:
		s.lo, s.hi = 0, 1
	case s.log && s.hi-s.lo < 1e-6, size < 1/largest:
		pad = 1
	case s.hi-s.lo < resolution*size:
		pad = size / 2
	case !flush:
		pad = margin * (s.hi - s.lo)
	}
	s.lo, s.hi = s.lo-pad, s.hi+pad
	return s
}

func (s scale) transform(v float64) float64 {
	if s.log {
		return math.Log10(v)
	}
	return v
}

// position returns where v lies; it is not finite if v cannot be drawn.
func (s scale) position(v float64) float64 { return (s.transform(v) - s.lo) / (s.hi - s.lo) }

// value is the inverse of position.
func (s scale) value(position float64) float64 {
	v := s.lo + position*(s.hi-s.lo)
	if s.log {
		return math.Pow(10, v)
	}
	return v
}

// ticks returns a handful of round values, placed in [0, 1].
func (s scale) ticks() plot.ConstantTicks {
	var ticks plot.ConstantTicks
	add := func(v float64, label string) {
		if at := s.position(v); at > -1e-9 && at < 1+1e-9 {
			ticks = append(ticks, plot.Tick{Value: min(max(at, 0), 1), Label: strings.ReplaceAll(label, "-", "−")})
		}
	}
	switch decades := s.hi - s.lo; {
	case s.log && decades >= 2:
		step := math.Ceil(decades / maxTicks)
		if step > 5 {
			step = roundStep(decades)
		}
		for e := math.Ceil(s.lo/step) * step; e <= s.hi+1e-9; e += step {
			add(math.Pow(10, e), fmt.Sprintf("10^{%d}", int(e)))
		}
	case s.log && decades >= 0.8:
		for e := math.Floor(s.lo); e <= s.hi; e++ {
			for _, m := range []float64{1, 2, 5} {
				add(m*math.Pow(10, e), tickLabel(m*math.Pow(10, e)))
			}
		}
	default:
		lo, hi := s.value(0), s.value(1)
		step := roundStep(hi - lo)
		if s.whole {
			step = max(step, 1)
		}
		for i := range maxTicks + 1 {
			v := (math.Ceil(lo/step-1e-9) + float64(i)) * step
			add(v, tickLabel(v))
		}
	}
	return ticks
}

const maxTicks = 6

// roundStep returns the least of 1, 2 or 5 times a power of ten that divides
// width into at most maxTicks parts.
func roundStep(width float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(width/maxTicks)))
	for _, m := range []float64{1, 2, 5} {
		if width/(m*unit) <= maxTicks {
			return m * unit
		}
	}
	return 10 * unit
}

func tickLabel(v float64) string {
	if v == 0 {
		return "0"
	}
	label := strconv.FormatFloat(v, 'g', 11, 64)
	if size := math.Abs(v); size >= 1e-3 && size < 1e5 {
		return label
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 10, 64), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it
	return fmt.Sprintf("%s·10^{%d}", strings.TrimSuffix(strings.TrimRight(mantissa, "0"), "."), power)
}
