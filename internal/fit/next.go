package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// advise plans pairs, one along each direction, that should settle the verdict
// with no condition on drift. They are centered on the median decision.
//
// k pairs at ±h along each of n directions bound the radius to about
// s·√(n·R²/(2k))/h, where s bounds the deviation of one deployment's mean.
func (r *Result) advise(directions [][]float64) {
	n := float64(len(directions))
	const fewestPairs, inflation = 20, 1.9 // with that many, s is this multiple of the true deviation
	repeats, radius2, margin := max(math.Ceil(fewestPairs/n), 5), 15+5*n, 0.15
	if r.Radius[1]-r.Radius[0] < 1 || r.Radius[0] > 1 { // the estimate says something
		margin = max(math.Abs(float64(r.RadiusEstimate)-1)/2, 0.1)
	}
	center, reach, shortfall := make([]float64, len(directions)), make([]float64, len(directions)), 1.0
	for i, variance := range r.estimate.varianceOfMean() {
		tried := column(r.estimate.log.decisions, i)
		slices.Sort(tried)
		center[i] = tried[len(tried)/2]
		needed := inflation * math.Sqrt(variance*n*radius2/(2*repeats)) / margin
		visible := cmp.Or(tried[len(tried)*3/4]-tried[len(tried)/4], math.Abs(center[i]), 1) / 20 // for a log without noise
		reach[i] = max(needed, visible)
		if Fails(r.Tests.Curvature) {
			reach[i] = min(reach[i], (tried[len(tried)-1]-tried[0])/4)
		}
		center[i], reach[i] = r.trainer.confine(i, center[i], reach[i], tried[0] > 0)
		if reach[i] > 0 {
			shortfall = max(shortfall, needed/reach[i])
		}
	}
	r.Repeats = int(min(math.Ceil(repeats*shortfall*shortfall), 1e9))
	for _, v := range directions {
		r.Next = append(r.Next, probes(center, reach, v)...)
	}
}

// varianceOfMean estimates, for each output, the variance of a deployment of the usual size.
func (e *estimate) varianceOfMean() []float64 {
	usual, left := float64(e.log.rows)/float64(e.log.decisions.Rows), max(e.x.Rows-e.rank, 1)
	switch {
	case e.unit == Rows || e.x.Rows <= e.rank:
		return e.outputs.variances(e.log.scatter.Scaled(1/usual), max(e.spare(), 1))
	case e.unit == Pairs:
		return e.outputs.variances(e.scatter().Scaled(0.5), left)
	}
	return e.outputs.variances(e.scatter(), left)
}

// confine keeps center ± reach within the trainer's box on coordinate i, and a
// decision that was always positive, such as a price, at half its size or more.
func (t *trainer) confine(i int, center, reach float64, positive bool) (_, _ float64) {
	if positive {
		reach = min(reach, center/2)
	}
	if len(t.penalty.Lower) > 0 {
		low, high := t.penalty.Lower[i], t.penalty.Upper[i]
		reach = min(reach, (high-low)/2)
		center = min(max(center, low+reach), high-reach)
	}
	return center, reach
}

// probes returns the two points along v on the ellipsoid whose half-axes are
// reach, rounded to two or three digits of it.
func probes(center, reach, v []float64) [][]float64 {
	length := 0.0
	for i := range v {
		if reach[i] > 0 {
			length = math.Hypot(length, v[i]/reach[i])
		}
	}
	plus, minus := slices.Clone(center), slices.Clone(center)
	for i := range v {
		if reach[i] > 0 && length > 0 {
			grid := math.Pow10(int(math.Floor(math.Log10(reach[i]/3))) - 1)
			middle, offset := math.Round(center[i]/grid), math.Trunc(v[i]/length/grid)
			plus[i], minus[i] = numeric.Round((middle+offset)*grid, 15), numeric.Round((middle-offset)*grid, 15)
		}
	}
	if slices.Compare(plus, minus) < 0 {
		plus, minus = minus, plus
	}
	return [][]float64{plus, minus}
}
