package basin

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// define writes a problem as formulas, with its ridge in the risk.
func define(problem sim.Problem, model *symbolic.Model, penalty sim.Penalty) (d symbolic.Definition, err error) {
	if model != nil {
		d = model.Definition()
	} else if d, err = defineQuadratic(problem, penalty); err != nil || penalty.Ridge == 0 {
		return d, err
	}
	var ridge sum
	for i := range d.Domain {
		ridge.add(penalty.Ridge, fmt.Sprintf("(x%d - (%v))^2/2", i+1, entry(penalty.Origin, i)))
	}
	text := &d.Risk
	if d.Loss != "" {
		text = &d.Loss
	}
	*text = fmt.Sprintf("(%s) + %v", *text, ridge)
	return d, nil
}

// defineQuadratic writes R(x, y) = rᵀHr/2 + tr(HΣ)/2, where r = x − mean − Ay.
func defineQuadratic(problem sim.Problem, penalty sim.Penalty) (symbolic.Definition, error) {
	loss, isQuadratic := problem.Loss.(sim.Quadratic)
	location, isLocation := problem.Map.(sim.Location)
	if !isQuadratic || !isLocation {
		return symbolic.Definition{}, fmt.Errorf("%w: the problem is neither a formula nor quadratic", ErrUnsupported)
	}
	dim := problem.Dim()
	residuals := make([]string, dim)
	for i, row := range location.Feedback {
		var mean sum
		mean.add(entry(location.Mean, i), "1")
		for j, a := range row {
			mean.add(a, fmt.Sprintf("y%d", j+1))
		}
		residuals[i] = fmt.Sprintf("(x%d - %v)", i+1, mean)
	}
	var risk sum
	constant, covariance := loss.Offset, location.CovarianceAt(nil)
	for i, row := range loss.Hessian {
		var factor sum
		for j, h := range row[:i+1] {
			if j == i {
				h /= 2
			}
			factor.add(h, residuals[j])
			constant += h * covariance[i][j]
		}
		risk.add(1, fmt.Sprintf("%s*%v", residuals[i], factor))
	}
	risk.add(constant, "1")
	half := halfWidth(loss, location, penalty)
	return symbolic.Definition{Risk: risk.String(), Domain: slices.Repeat([][2]float64{{-half, half}}, dim)}, nil
}

// halfWidth returns a power of ten, at least 10, that is over twice the size of
// the mean, the equilibrium and the minimizer, if these exist. With B = I − A
// they solve CH(Bx − mean) + ridge (x − origin) = 0, for C = I and for C = Bᵀ.
func halfWidth(loss sim.Quadratic, location sim.Location, penalty sim.Penalty) float64 {
	dim := len(loss.Hessian)
	h, b := mat.NewDense(dim, dim, slices.Concat(loss.Hessian...)), mat.NewDense(dim, dim, slices.Concat(location.Feedback...))
	identity, mean := mat.NewDiagDense(dim, slices.Repeat([]float64{1}, dim)), mat.NewVecDense(dim, slices.Clone(location.Mean))
	b.Sub(identity, b)
	size := mat.Norm(mean, math.Inf(1))
	for _, c := range []mat.Matrix{identity, b.T()} {
		var left, right, x mat.Dense
		left.Product(c, h, b)
		right.Product(c, h, mean)
		for i := range dim {
			left.Set(i, i, left.At(i, i)+penalty.Ridge)
			right.Set(i, 0, right.At(i, 0)+penalty.Ridge*entry(penalty.Origin, i))
		}
		if x.Solve(&left, &right) == nil && mat.Norm(&x, math.Inf(1)) > size {
			size = mat.Norm(&x, math.Inf(1))
		}
	}
	return math.Pow10(int(math.Ceil(math.Log10(max(2*size, 9)))))
}

// entry reads a vector that is zero if nil.
func entry(v []float64, i int) float64 {
	if v == nil {
		return 0
	}
	return v[i]
}

// A sum is the text of a linear combination.
type sum []string

func (s *sum) add(coefficient float64, term string) {
	if coefficient != 0 {
		*s = append(*s, fmt.Sprintf("(%v)*%s", coefficient, term))
	}
}

func (s sum) String() string { return "(" + strings.Join(append(sum{"0"}, s...), " + ") + ")" }
