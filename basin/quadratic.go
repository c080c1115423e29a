package basin

import (
	"fmt"
	"math"
	"slices"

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
//	R(x, y) = rᵀHr/2 + tr(HΣ)/2 + ridge·|x − origin|²/2,  r = x − mean − Ay.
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
	mean, origin := mat.NewVecDense(dim, slices.Clone(location.Mean)), mat.NewVecDense(dim, slices.Clone(penalty.Origin))
	location.Mean, penalty.Origin = mean.RawVector().Data, origin.RawVector().Data // no longer nil
	q := &quadratic{typed: quadraticFormula(loss, location, penalty), size: mat.Norm(mean, math.Inf(1))}
	q.value = formula.Compile(slices.Concat(q.typed.X, q.typed.Y), q.typed.Risk)

	// With B = I − A the velocity is −CH(Bx − mean) − ridge·(x − origin), where C is I or Bᵀ.
	h, b := mat.NewDense(dim, dim, slices.Concat(loss.Hessian...)), mat.NewDense(dim, dim, slices.Concat(location.Feedback...))
	identity := mat.NewDiagDense(dim, slices.Repeat([]float64{1}, dim))
	b.Sub(identity, b)
	for kind, c := range [...]mat.Matrix{flow.RGD: identity, flow.PRM: b.T()} {
		var slope, offset, rest mat.Dense
		slope.Product(c, h, b)
		offset.Product(c, h, mean)
		for i := range dim {
			slope.Set(i, i, slope.At(i, i)+penalty.Ridge)
			offset.Set(i, 0, offset.At(i, 0)+penalty.Ridge*origin.AtVec(i))
		}
		if rest.Solve(&slope, &offset) == nil && mat.Norm(&rest, math.Inf(1)) > q.size {
			q.size = mat.Norm(&rest, math.Inf(1))
		}
		slope.Scale(-1, &slope)
		q.velocity[kind] = vec.NewAffine(dim, slope.RawMatrix().Data, offset.RawMatrix().Data)
	}
	return q, nil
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
	residuals := make([]*formula.Expr, dim)
	for i, row := range location.Feedback {
		mean := formula.Number(location.Mean[i])
		for j, a := range row {
			mean = plus(mean, formula.Number(a), formula.Variable(m.Y[j]))
		}
		residuals[i] = formula.Apply(formula.Sub, formula.Variable(m.X[i]), mean)
	}
	doubled, constant, covariance := formula.Number(0), loss.Offset, location.CovarianceAt(nil)
	for i, row := range loss.Hessian {
		weighted := formula.Number(0)
		for j, h := range row {
			weighted, constant = plus(weighted, formula.Number(h), residuals[j]), constant+h*covariance[j][i]/2
		}
		offset := formula.Apply(formula.Sub, formula.Variable(m.X[i]), formula.Number(penalty.Origin[i]))
		doubled = plus(plus(doubled, weighted, residuals[i]), formula.Number(penalty.Ridge), formula.Apply(formula.Mul, offset, offset))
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
