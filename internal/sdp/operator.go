package sdp

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// An operator is the linear part of some rows, each divided by its length.
type operator struct {
	blocks    []*terms
	columns   [][]Entry // for each scalar, its weight in each row
	constants []float64
	scales    []float64 // what each row was multiplied by
}

// terms are those of one block, in the order of their rows.
type terms struct {
	rows   []int
	u, v   dense.Matrix // one term in each row
	ut     dense.Matrix
	work   dense.Matrix // the shape of u
	square dense.Matrix
	schur  *schurSpace
}

func newOperator(p *Problem, rows []int) *operator {
	o := &operator{
		blocks: make([]*terms, len(p.Blocks)), columns: make([][]Entry, p.Scalars),
		constants: make([]float64, len(rows)), scales: make([]float64, len(rows)),
	}
	counts := make([]int, len(p.Blocks))
	for _, r := range rows {
		for _, term := range p.Rows[r].Terms {
			counts[term.Block]++
		}
	}
	for b, n := range p.Blocks {
		k := counts[b]
		o.blocks[b] = &terms{rows: make([]int, 0, k), u: dense.New(k, n), v: dense.New(k, n), work: dense.New(k, n), square: dense.New(n, n)}
	}
	for i, r := range rows {
		form := p.Rows[r].Form
		scale := 1 / form.Length()
		o.scales[i], o.constants[i] = scale, scale*form.Constant
		for _, term := range form.Terms {
			t := o.blocks[term.Block]
			vec.Scale(t.u.Row(len(t.rows)), scale, term.U)
			copy(t.v.Row(len(t.rows)), term.V)
			t.rows = append(t.rows, i)
		}
		for _, e := range form.Scalars {
			o.columns[e.Index] = append(o.columns[e.Index], Entry{i, scale * e.Weight})
		}
	}
	return o
}

// Length returns the size of the form's linear part, or 1 if it has none.
func (f Form) Length() float64 {
	length := 0.0
	for _, term := range f.Terms {
		length = max(length, math.Sqrt(dense.Dot(term.U, term.U))*math.Sqrt(dense.Dot(term.V, term.V)))
	}
	for _, e := range f.Scalars {
		length = max(length, math.Abs(e.Weight))
	}
	if length == 0 {
		return 1
	}
	return length
}

// apply adds the value of each row at x, whose matrices are symmetric, to dst.
func (o *operator) apply(dst []float64, x point) {
	for b, t := range o.blocks {
		multiply(t.work, t.u, x.matrices[b])
		for k, row := range t.rows {
			dst[row] += dense.Dot(t.work.Row(k), t.v.Row(k))
		}
	}
	for j, column := range o.columns {
		for _, e := range column {
			dst[e.Index] += e.Weight * x.scalars[j]
		}
	}
}

// subtractAdjoint sets dst to base minus the sum of the rows, weighted by y.
func (o *operator) subtractAdjoint(dst, base point, y []float64) {
	for b, t := range o.blocks {
		if t.ut.Data == nil {
			t.ut = t.u.Transposed()
		}
		for k, row := range t.rows {
			vec.Scale(t.work.Row(k), y[row], t.v.Row(k))
		}
		multiply(t.square, t.ut, t.work)
		symmetrize(dst.matrices[b], t.square)
	}
	for j, column := range o.columns {
		dst.scalars[j] = 0
		for _, e := range column {
			dst.scalars[j] += e.Weight * y[e.Index]
		}
	}
	vec.Sub(dst.all, base.all, dst.all)
}

// schur sets the lower triangle of m to ⟨Aᵢ, X Aⱼ W⟩, with its like for the scalars.
func (o *operator) schur(m dense.Matrix, x, w point) {
	clear(m.Data)
	for b, t := range o.blocks {
		t.addSchur(m, x.matrices[b], w.matrices[b])
	}
	for j, column := range o.columns {
		weight := x.scalars[j] * w.scalars[j]
		for _, e := range column {
			row, c := m.Row(e.Index), weight*e.Weight
			for _, f := range column {
				row[f.Index] += c * f.Weight
			}
		}
	}
}

// strip is how many terms are paired with all later ones at a time. The products
// of one strip stay in the cache.
const strip = 32

type schurSpace struct {
	ux, vx, uw, vw dense.Matrix
	ut, vt         []dense.Matrix // the strips, transposed
	left, right    []float64
	sum            []float64
}

func (t *terms) newSchurSpace() *schurSpace {
	k, n := t.u.Rows, t.u.Cols
	size := k * min(k, strip)
	s := &schurSpace{
		ux: dense.New(k, n), vx: dense.New(k, n), uw: dense.New(k, n), vw: dense.New(k, n),
		left: make([]float64, size), right: make([]float64, size), sum: make([]float64, size),
	}
	for first := 0; first < k; first += strip {
		last := min(first+strip, k)
		s.ut = append(s.ut, rowsOf(t.u, first, last).Transposed())
		s.vt = append(s.vt, rowsOf(t.v, first, last).Transposed())
	}
	return s
}

// addSchur adds, for each pair of terms, a quarter of
//
//	(uᵢ'Xuⱼ)(vᵢ'Wvⱼ) + (vᵢ'Xvⱼ)(uᵢ'Wuⱼ) + (uᵢ'Xvⱼ)(vᵢ'Wuⱼ) + (vᵢ'Xuⱼ)(uᵢ'Wvⱼ).
func (t *terms) addSchur(m, x, w dense.Matrix) {
	if t.schur == nil {
		t.schur = t.newSchurSpace()
	}
	s, k := t.schur, len(t.rows)
	multiply(s.ux, t.u, x)
	multiply(s.vx, t.v, x)
	multiply(s.uw, t.u, w)
	multiply(s.vw, t.v, w)
	for i, ut := range s.ut {
		vt, first, width := s.vt[i], i*strip, ut.Cols
		size := (k - first) * width
		left, right, sum := s.left[:size], s.right[:size], s.sum[:size]
		clear(sum)
		for _, f := range [4][4]dense.Matrix{{s.ux, ut, s.vw, vt}, {s.vx, vt, s.uw, ut}, {s.ux, vt, s.vw, ut}, {s.vx, ut, s.uw, vt}} {
			vec.Product(left, nil, rowsOf(f[0], first, k).Data, f[1].Data, width)
			vec.Product(right, nil, rowsOf(f[2], first, k).Data, f[3].Data, width)
			vec.MulAdd(sum, left, right, sum)
		}
		for a := first; a < k; a++ {
			r, pairs := t.rows[a], sum[(a-first)*width:][:min(width, a-first+1)]
			row := m.Row(r)
			for b, c := range t.rows[first:][:len(pairs)] {
				if c == r && first+b != a {
					row[c] += pairs[b] / 2 // two terms of one row pair up in both orders
				} else {
					row[c] += pairs[b] / 4
				}
			}
		}
	}
}
