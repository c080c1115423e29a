package basin

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// A quadratic is the risk of a quadratic loss on a location map, with a ridge:
//
//	R(x, y) = ℓ(x, mean + Ay) + tr(QΣ)/2 + ridge·|x − origin|²/2.
//
// Both of its flows are affine. It implements [flow.BlockRisk].
type quadratic struct {
	typed    *typedrisk.Model
	value    *formula.Program
	velocity [flow.PRM + 1]*vec.Affine
	// size is the largest coordinate of the mean, the equilibrium and the minimizer.
	size float64
}

func newQuadratic(problem sim.Problem, penalty sim.Penalty) (*quadratic, error) {
	loss, isQuadratic := problem.Loss.(sim.Quadratic)
	location, isLocation := problem.Map.(sim.Location)
	if !isQuadratic || !isLocation {
		return nil, fmt.Errorf("%w: the problem is neither a formula nor quadratic", ErrUnsupported)
	}
	dim := problem.Dim()
	mean, origin := mat.NewVecDense(len(location.Feedback), slices.Clone(location.Mean)), mat.NewVecDense(dim, slices.Clone(penalty.Origin))
	location.Mean, penalty.Origin = mean.RawVector().Data, origin.RawVector().Data // no longer nil
	q := &quadratic{typed: quadraticFormula(loss, location, penalty), size: mat.Norm(mean, math.Inf(1))}
	q.value = formula.Compile(slices.Concat(q.typed.X, q.typed.Y), q.typed.Risk)

	// Each velocity is offset − slope·x. With z = mean + Ax, RGD follows
	// Hx − Bz + ridge·(x − origin), and PRM adds Aᵀ(Qz + c − Bᵀx).
	whole := loss.Expanded()
	a, b := matrix(location.Feedback), matrix(whole.Coupling)
	var slopes, offsets [flow.PRM + 1]mat.Dense
	slopes[flow.RGD].Mul(b, a)
	slopes[flow.RGD].Sub(matrix(loss.Hessian), &slopes[flow.RGD])
	offsets[flow.RGD].Mul(b, mean)
	for i := range dim {
		slopes[flow.RGD].Set(i, i, slopes[flow.RGD].At(i, i)+penalty.Ridge)
		offsets[flow.RGD].Set(i, 0, offsets[flow.RGD].At(i, 0)+penalty.Ridge*origin.AtVec(i))
	}
	riskHessian, _ := sim.Problem{Loss: loss, Map: location, Regularizer: penalty}.RiskHessian()
	slopes[flow.PRM].CloneFrom(matrix(riskHessian))
	atOrigin := mat.NewVecDense(mean.Len(), nil)
	loss.OutcomeGradients()(atOrigin.RawVector().Data, make([]float64, dim), location.Mean)
	offsets[flow.PRM].Mul(a.T(), atOrigin)
	offsets[flow.PRM].Sub(&offsets[flow.RGD], &offsets[flow.PRM])
	for kind := range slopes {
		var rest mat.Dense
		slope, offset := &slopes[kind], &offsets[kind]
		if rest.Solve(slope, offset) == nil && mat.Norm(&rest, math.Inf(1)) > q.size {
			q.size = mat.Norm(&rest, math.Inf(1))
		}
		slope.Scale(-1, slope)
		q.velocity[kind] = vec.NewAffine(dim, slope.RawMatrix().Data, offset.RawMatrix().Data)
	}
	return q, nil
}

func matrix(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

// quadraticFormula writes the risk without multiplying its matrices, which would round.
func quadraticFormula(loss sim.Quadratic, location sim.Location, penalty sim.Penalty) *typedrisk.Model {
	m, dim := &typedrisk.Model{}, len(loss.Hessian)
	for i := range dim {
		m.X, m.Y = append(m.X, fmt.Sprint("x", i+1)), append(m.Y, fmt.Sprint("y", i+1))
	}
	plus := func(sum, a, b *formula.Expr) *formula.Expr {
		if a.IsZero() {
			return sum
		}
		return formula.Apply(formula.Add, sum, formula.Apply(formula.Mul, a, b))
	}
	// form adds c·uᵀMv to a sum.
	form := func(sum *formula.Expr, c float64, u []*formula.Expr, rows [][]float64, v []*formula.Expr) *formula.Expr {
		for i, row := range rows {
			weighted := formula.Number(0)
			for j, entry := range row {
				weighted = plus(weighted, formula.Number(c*entry), v[j])
			}
			sum = plus(sum, weighted, u[i])
		}
		return sum
	}
	whole, x, z := loss.Expanded(), make([]*formula.Expr, dim), make([]*formula.Expr, len(location.Feedback))
	doubled, constant, covariance := formula.Number(0), loss.Offset, location.CovarianceAt(nil)
	for i, row := range location.Feedback {
		z[i] = formula.Number(location.Mean[i])
		for j, a := range row {
			z[i] = plus(z[i], formula.Number(a), formula.Variable(m.Y[j]))
		}
		doubled = plus(doubled, formula.Number(2*whole.OutcomeSlope[i]), z[i])
		constant += floats.Dot(whole.OutcomeHessian[i], covariance[i]) / 2
	}
	for i := range x {
		x[i] = formula.Variable(m.X[i])
		offset := formula.Apply(formula.Sub, x[i], formula.Number(penalty.Origin[i]))
		doubled = plus(doubled, formula.Number(penalty.Ridge), formula.Apply(formula.Mul, offset, offset))
	}
	if loss.General() {
		doubled = form(form(form(doubled, 1, x, loss.Hessian, x), -2, x, whole.Coupling, z), 1, z, whole.OutcomeHessian, z)
	} else {
		for i := range x {
			x[i] = formula.Apply(formula.Sub, x[i], z[i])
		}
		doubled = form(doubled, 1, x, loss.Hessian, x)
	}
	m.Risk = plus(formula.Number(constant), formula.Number(0.5), doubled)
	return m
}

// domain returns a cube about the origin whose half-width is a power of ten.
func (q *quadratic) domain() interval.Box {
	half := math.Pow10(int(math.Ceil(math.Log10(min(max(2*q.size, 9), 1e300)))))
	return slices.Repeat(interval.Box{interval.Around(0, half)}, q.Dim())
}

func (q *quadratic) Dim() int { return len(q.typed.X) }

func (q *quadratic) Value(x, y []float64) float64 {
	value := make([]float64, 1)
	q.value.NewEvaluator().At(value, slices.Concat(x, y))
	return value[0]
}

func (q *quadratic) Gradient(dst, x []float64) {
	q.velocity[flow.RGD].Apply(dst, x)
	vec.Scale(dst, -1, dst)
}

func (q *quadratic) Perturbation(dst, x []float64) {
	descent := make([]float64, len(x))
	q.velocity[flow.PRM].Apply(descent, x)
	q.velocity[flow.RGD].Apply(dst, x)
	vec.Sub(dst, dst, descent)
}

func (q *quadratic) Velocity(kind flow.Kind) func(dst, x []float64) { return q.velocity[kind].Apply }
