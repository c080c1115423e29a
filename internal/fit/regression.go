package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// maxCondition is the condition number, with unit columns, past which a design is singular.
const maxCondition = 1e7

// A regression explains outcomes z by regressors x. It has a row for each unit.
type regression struct {
	x, z     dense.Matrix
	nuisance int       // the leading columns of x, which are not decisions
	weights  []float64 // nil is 1
}

func (r regression) weight(t int) float64 {
	if r.weights == nil {
		return 1
	}
	return r.weights[t]
}

// An extension is further regressors, which a test adds.
type extension struct {
	width int
	fill  func(dst []float64, t int)
}

// A triangle is the factor R of a regression's weighted columns [x extension z].
// It has the same least squares, in as many rows as columns.
type triangle struct {
	dense.Matrix

	outcomes int
	// fresh holds, for each unit, 1 less its leverage among the units so far.
	fresh []float64
}

// reduce rotates in the given share of the units, one at a time: unlike a
// factorization of the whole, that yields the leverages and needs no copy.
func (r regression) reduce(extra extension, share float64) triangle {
	p, width := r.x.Cols, r.x.Cols+extra.width+r.z.Cols
	tri := triangle{dense.New(width, width), r.z.Cols, make([]float64, 0, int(share*float64(r.x.Rows))+1)}
	row, largest := make([]float64, width), make([]float64, width)
	for t := range r.x.Rows {
		if share < 1 && math.Mod(float64(t)*math.Phi, 1) > share { // a fixed stride could miss half of a periodic design
			continue
		}
		copy(row, r.x.Row(t))
		if extra.width > 0 {
			extra.fill(row[p:p+extra.width], t)
		}
		copy(row[p+extra.width:], r.z.Row(t))
		root, fresh := math.Sqrt(r.weight(t)), 1.0
		for k := range row {
			row[k] *= root
			if size := math.Abs(row[k]); size > largest[k] {
				largest[k] = size
			}
		}
		for k := range row {
			pivot := tri.Row(k)[k:]
			length := math.Sqrt(pivot[0]*pivot[0] + row[k]*row[k])
			if length <= 1e-13*largest[k] { // rounding, not a new direction
				continue
			}
			cos, sin := pivot[0]/length, row[k]/length
			for j, v := range row[k:] {
				pivot[j], row[k+j] = cos*pivot[j]+sin*v, cos*v-sin*pivot[j]
			}
			if k < p {
				fresh *= cos * cos
			}
		}
		tri.fresh = append(tri.fresh, fresh)
	}
	return tri
}

func (t triangle) columns(from, to int) *mat.Dense {
	return mat.DenseCopyOf(view(t.Matrix).Slice(0, t.Rows, from, to))
}

func view(m dense.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

// A solution is a least-squares fit, of least norm if the design is singular.
type solution struct {
	rank         int
	coefficients dense.Matrix // a row for each regressor
	inverse      dense.Matrix // of xᵀx
	residuals    dense.Matrix // rotated: only their sums of products have meaning
}

// solve regresses the outcomes on the first p columns.
func (t triangle) solve(p int) solution {
	x, z, scales := t.columns(0, p), t.columns(t.Cols-t.outcomes, t.Cols), make([]float64, p)
	for j := range scales {
		if length := mat.Norm(x.ColView(j), 2); length > 0 {
			scales[j] = 1 / length
		}
	}
	x.Apply(func(_, j int, v float64) float64 { return v * scales[j] }, x)
	var (
		svd  mat.SVD
		u, v mat.Dense
	)
	s := solution{coefficients: dense.New(p, t.outcomes), inverse: dense.New(p, p), residuals: dense.Copy(z)}
	if !svd.Factorize(x, mat.SVDThin) {
		return s
	}
	if s.rank = svd.Rank(1 / maxCondition); s.rank == 0 {
		return s
	}
	svd.UTo(&u)
	svd.VTo(&v)
	values := svd.Values(nil)
	v.Apply(func(i, j int, entry float64) float64 { return entry * scales[i] / values[j] }, &v)
	basis, root := dense.Copy(u.Slice(0, t.Rows, 0, s.rank)), dense.Copy(v.Slice(0, p, 0, s.rank))
	projected := basis.Transposed().Times(s.residuals)
	s.coefficients, s.inverse = root.Times(projected), root.Times(root.Transposed())
	s.residuals.AddProduct(basis.Scaled(-1), projected)
	return s
}

func (s solution) scatter() dense.Matrix { return s.residuals.Transposed().Times(s.residuals) }

// outputs turns outcomes into the decisions that retraining makes of them.
type outputs struct {
	k dense.Matrix
	// floors are variances at the size of rounding. They keep a log without noise
	// from dividing zero by zero, and tests from judging its last digits.
	floors []float64
}

// variances returns, for each output, a scatter of outcomes over its degrees of freedom.
func (o outputs) variances(scatter dense.Matrix, degrees int) []float64 {
	weighted, variances := o.k.Times(scatter), make([]float64, o.k.Rows)
	for i := range variances {
		variances[i] = max(dense.Dot(weighted.Row(i), o.k.Row(i))/float64(degrees), o.floors[i])
	}
	return variances
}

// compare is the F test of two scatters, with Bonferroni's correction over the outputs.
func (o outputs) compare(tested dense.Matrix, d1 int, noise dense.Matrix, d2 int) float64 {
	ratios := o.variances(tested, d1)
	floats.Div(ratios, o.variances(noise, d2))
	a, b := float64(d1), float64(d2)
	return min(1, float64(len(ratios))*mathext.RegIncBeta(b/2, a/2, b/(b+a*floats.Max(ratios))))
}

// test returns the p-value of further regressors, or 1 if the units are too few to test them.
func (r regression) test(extra extension, o outputs) float64 {
	// A test can only withhold a verdict, so a long, wide log is tested on a part.
	const budget = 2e8
	width := float64(r.x.Cols + extra.width + r.z.Cols)
	tri := r.reduce(extra, min(max(budget/(width*width), 3*width)/float64(r.x.Rows), 1))
	without, with := tri.solve(r.x.Cols), tri.solve(r.x.Cols+extra.width)
	added, left := with.rank-without.rank, len(tri.fresh)-with.rank
	if added < 1 || left < 1 {
		return 1
	}
	without.residuals.AddBlock(0, 0, -1, with.residuals)
	return o.compare(without.scatter(), added, with.scatter(), left)
}
