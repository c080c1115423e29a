package sim_test

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
)

// A maker builds random parts of one dimension.
type maker struct {
	*rand.Rand

	dim int
}

func newMaker(seed int) maker {
	r := rand.New(rand.NewPCG(uint64(seed), 7))
	return maker{r, 1 + r.IntN(8)}
}

func (m maker) decades(lo, hi float64) float64 { return math.Pow(10, lo+(hi-lo)*m.Float64()) }

func (m maker) vector(scale float64) []float64 {
	v := make([]float64, m.dim)
	for i := range v {
		v[i] = scale * m.NormFloat64()
	}
	return v
}

func (m maker) rows(n int, scale float64) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = m.vector(scale)
	}
	return rows
}

func (m maker) orthogonal() dense.Matrix {
	var (
		qr mat.QR
		q  mat.Dense
	)
	qr.Factorize(mat.NewDense(m.dim, m.dim, dense.FromRows(m.rows(m.dim, 1)).Data))
	qr.QTo(&q)
	return dense.Matrix{Rows: m.dim, Cols: m.dim, Data: q.RawMatrix().Data}
}

func (m maker) quadratic(alpha, kappa float64) sim.Quadratic {
	h := dense.New(m.dim, m.dim)
	for i, q := range m.orthogonal().ToRows() {
		h.AddOuter(alpha*math.Pow(kappa, float64(i)/float64(max(m.dim-1, 1))), q)
	}
	return sim.Quadratic{Hessian: h.ToRows()}
}

func (m maker) nonQuadratic(alpha, kappa, scale float64) sim.NonQuadratic {
	return sim.NonQuadratic{
		Alpha: alpha, L: alpha * kappa, Sharpness: m.decades(-1, 2) / scale,
		Rotation: m.orthogonal().ToRows(), Center: m.vector(scale), Huber: m.IntN(2) == 0,
	}
}

// penalty returns a random combination of the parts of a Penalty, off-center,
// that matters at the given length and curvature.
func (m maker) penalty(scale, curvature float64) sim.Penalty {
	var r sim.Penalty
	parts, inside := m.IntN(32), m.vector(scale)
	if parts&1 != 0 {
		r.L1 = curvature * scale * m.decades(-2, 1)
	}
	if parts&2 != 0 {
		r.Ridge = curvature * m.decades(-2, 1)
	}
	if parts&4 != 0 {
		r.Origin = m.vector(scale)
	}
	if parts&8 != 0 {
		for _, v := range inside {
			r.Lower, r.Upper = append(r.Lower, v-scale*m.Float64()), append(r.Upper, v+scale*m.Float64())
		}
	}
	if parts&16 != 0 {
		r.Center = m.vector(scale)
		r.Radius = floats.Distance(r.Center, inside, 2) * (1 + m.decades(-2, 0))
	}
	return r
}

// planted returns a problem with the given ρ, and its equilibrium.
func (m maker) planted(rho, kappa, scale float64) (sim.Problem, []float64) {
	alpha := m.decades(-3, 3)
	r, v := m.penalty(scale, alpha), m.vector(2*scale)
	equilibrium := append([]float64(nil), v...)
	r.Prox(equilibrium, 1/alpha)

	// The gradient at the equilibrium must be α(x̄ − v), and it is affine in z.
	p, coupling := sim.Problem{Loss: m.nonQuadratic(alpha, kappa, scale), Regularizer: r}, dense.Scalar(m.dim, 1)
	if m.IntN(2) == 0 {
		loss := m.quadratic(alpha, kappa)
		p.Loss = loss
		coupling, _ = dense.FromRows(loss.Hessian).Inverse()
	}
	feedback := coupling.Times(m.orthogonal()).Scaled(rho * alpha)
	mean, g, correction := make([]float64, m.dim), make([]float64, m.dim), make([]float64, m.dim)
	for range 3 {
		p.Map = sim.Location{Mean: mean, Feedback: feedback.ToRows(), Scale: coupling.Scaled(alpha * scale).ToRows()}
		risk, _ := p.Population()
		risk.Gradient(g, equilibrium, equilibrium)
		for i := range g {
			g[i] -= alpha * (equilibrium[i] - v[i])
		}
		coupling.Apply(correction, g)
		floats.Add(mean, correction)
	}
	return p, equilibrium
}

func (m maker) strategic(n int, shift float64) *sim.Strategic {
	features, labels, shifts := m.rows(n, 1), make([]float64, n), make([]float64, m.dim)
	for i, a := range features {
		labels[i] = a[0] + m.NormFloat64()
	}
	shifts[0] = shift
	data, err := sim.NewStrategic(features, labels, shifts)
	if err != nil {
		panic(err)
	}
	return data
}

// The plain types hide everything but the per-replica methods, as a user's own
// types would.
type (
	plainLoss        struct{ sim.Loss }
	plainMap         struct{ sim.FiniteMap }
	plainRegularizer struct{ sim.StrongRegularizer }
)

func plain(p sim.Problem) sim.Problem {
	penalty, _ := p.Penalty()
	return sim.Problem{Loss: plainLoss{p.Loss}, Map: plainMap{p.Map.(sim.FiniteMap)}, Regularizer: plainRegularizer{penalty}}
}

// A lossFunc is a scalar loss given by its value and derivative.
type lossFunc func(x, z float64) (value, slope float64)

func (f lossFunc) Value(x, z []float64) float64 {
	value, _ := f(x[0], z[0])
	return value
}

func (f lossFunc) Gradient(g, x, z []float64) { _, g[0] = f(x[0], z[0]) }

func scalarProblem(mean, feedback float64) sim.Problem {
	return sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1}}},
		Map:  sim.Location{Mean: []float64{mean}, Feedback: [][]float64{{feedback}}},
	}
}
