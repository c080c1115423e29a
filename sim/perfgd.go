package sim

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// PerfGD is performative gradient descent, after Izzo, Ying and Zou, in pathwise
// form. It deploys x, and estimates the response of the mean outcome z̄ from all
// earlier deployments, whose differences from x and z̄ are the columns of ΔX and ΔZ:
//
//	Â  = ΔZ·pinv(ΔX)
//	x⁺ = prox_{ηr}(x − η·mean(∇ₓℓ(x, z) + Âᵀ∇_zℓ(x, z))).
//
// So that ΔX has full rank, its first n steps deploy x + δeᵢ and do not move. A
// Delta of 0 leaves those steps out.
type PerfGD probing

// Steps implements [Seeker].
func (PerfGD) Steps(_, most float64) Schedule { return Constant(1 / most) }

// Probe implements [Seeker].
func (m PerfGD) Probe() float64 { return m.Delta }

// Start implements [Method].
func (m PerfGD) Start(p Problem, s *State) (Stepper, error) {
	decision, outcome := p.Map.Dims()
	rows := func(n int) []float64 { return make([]float64, n*s.Width) }
	d := &pathwise{
		probing: probing(m), deployment: deployment{state: s}, descend: p.descents(s.Width), domain: p.confinement(0),
		history: newHistory(decision, outcome, s.Width),
		probe:   rows(decision), term: rows(max(decision, outcome)), gradient: rows(decision), slope: rows(outcome), mean: rows(outcome),
	}
	var err error
	if d.inX, d.inZ, err = p.modelGradients(s, s.Width); err != nil {
		return nil, err
	}
	return d, checkNonnegative("delta", m.Delta)
}

type pathwise struct {
	probing
	deployment

	inX, inZ func(g, x, z []float64)
	descend  func(dst, x, g []float64, eta float64)
	domain   Penalty
	history  *history

	probe, term           []float64
	gradient, slope, mean []float64 // of the batch: ∇ₓℓ, ∇_zℓ and z
}

func (d *pathwise) exploring() bool { return d.Delta > 0 && d.history.count < d.history.decision }

func (d *pathwise) Query(float64) []float64 {
	s := d.state
	if !d.exploring() {
		return s.X
	}
	axis, y := d.history.count, newLane(d.history.decision, s.Width)
	for k := range s.Width {
		x := y.read(s.X, k)[axis]
		if y.vector[axis] = x + d.Delta; d.Inside && !d.domain.Contains(y.vector) {
			if lower, upper := d.domain.bounds(axis); x-lower > upper-x || x > entry(d.domain.Center, axis) && d.domain.Radius > 0 {
				y.vector[axis] = x - d.Delta
			}
			d.domain.Prox(y.vector, 1)
		}
		y.write(d.probe, k)
	}
	return d.probe
}

func (d *pathwise) Update(_ context.Context, z []float64, eta float64) error {
	x := d.state.X
	d.accumulate(d.gradient, d.term, d.inX, x, z)
	d.accumulate(d.slope, d.term, d.inZ, x, z)
	d.accumulate(d.mean, d.term, func(dst, _, z []float64) { copy(dst, z) }, x, z)
	rows := d.add()
	if rows == 0 {
		return nil
	}
	vec.Scale(d.mean, 1/rows, d.mean)
	if d.exploring() {
		d.history.add(d.probe, d.mean)
		return nil
	}
	d.history.add(x, d.mean)
	d.history.addReaction(d.gradient, x, d.mean, d.slope)
	vec.Scale(d.gradient, 1/rows, d.gradient)
	d.descend(x, x, d.gradient, eta)
	return nil
}

// A history holds the means and the sums of products of each replica's
// deployments x and mean outcomes z. Every entry is a row of one value a replica.
type history struct {
	decision, outcome, width, count int

	meanX, meanZ []float64
	xx, xz       []float64 // about the means, in blocks: one for each coordinate of x

	dx, dz, gram, solution, factor []float64 // scratch
}

func newHistory(n, m, width int) *history {
	rows := func(n int) []float64 { return make([]float64, n*width) }
	return &history{
		decision: n, outcome: m, width: width, meanX: rows(n), meanZ: rows(m), xx: rows(n * n), xz: rows(n * m),
		dx: rows(n), dz: rows(m), gram: rows(n * n), solution: rows(n), factor: rows(1),
	}
}

// addOuter sets dst = base + c·dx·vᵀ.
func (h *history) addOuter(dst, base []float64, c float64, v []float64) {
	for i := range h.decision {
		vec.Scale(h.factor, c, row(h.dx, h.width, i))
		vec.CombineColumns(row(dst, len(v), i), h.factor, v, 1, row(base, len(v), i))
	}
}

// add is Welford's update.
func (h *history) add(x, z []float64) {
	h.count++
	share := 1 / float64(h.count)
	vec.Sub(h.dx, x, h.meanX)
	vec.Sub(h.dz, z, h.meanZ)
	h.addOuter(h.xx, h.xx, 1-share, h.dx)
	h.addOuter(h.xz, h.xz, 1-share, h.dz)
	vec.AddScaled(h.meanX, h.meanX, share, h.dx)
	vec.AddScaled(h.meanZ, h.meanZ, share, h.dz)
}

// addReaction adds Âᵀp = (ΔXΔXᵀ)⁺ΔXΔZᵀp to g, for the differences from x and z.
func (h *history) addReaction(g, x, z, p []float64) {
	vec.Sub(h.dx, x, h.meanX)
	vec.Sub(h.dz, z, h.meanZ)
	h.addOuter(h.gram, h.xx, float64(h.count), h.dx)
	for i := range h.decision {
		vec.ColumnDots(row(h.solution, h.width, i), row(h.xz, len(p), i), p)
	}
	vec.ColumnDots(h.factor, h.dz, p)
	vec.Scale(h.factor, float64(h.count), h.factor)
	vec.CombineColumns(h.solution, h.factor, h.dx, 1, h.solution)
	h.solve()
	vec.Add(g, g, h.solution)
}

// solve divides the solution by the Gram matrix, by elimination on its upper
// triangle. A ridge near the size of rounding stands in for the pseudoinverse.
func (h *history) solve() {
	n, w := h.decision, h.width
	from := func(i, j int) []float64 { return row(h.gram, n*w, i)[j*w:] } // row i, from column j on
	vec.Fill(h.factor, 0x1p-1000)
	for i := range n {
		vec.AddScaled(h.factor, h.factor, 0x1p-44, from(i, i)[:w])
	}
	for i := range n {
		vec.Add(from(i, i)[:w], from(i, i)[:w], h.factor)
	}
	for i := range n {
		for j := i + 1; j < n; j++ {
			vec.Div(h.factor, from(i, j)[:w], from(i, i)[:w])
			vec.Scale(h.factor, -1, h.factor)
			vec.CombineColumns(from(j, j), h.factor, from(i, j), 1, from(j, j))
			vec.MulAdd(row(h.solution, w, j), h.factor, row(h.solution, w, i), row(h.solution, w, j))
		}
	}
	for i := n - 1; i >= 0; i-- {
		unknown := row(h.solution, w, i)
		if i < n-1 {
			vec.ColumnDots(h.factor, from(i, i+1), h.solution[(i+1)*w:])
			vec.Sub(unknown, unknown, h.factor)
		}
		vec.Div(unknown, unknown, from(i, i)[:w])
	}
}
