package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
)

const (
	// errorRate is the chance δ that the confidence set misses the truth.
	errorRate = 0.05
	// testLevel is the p-value below which a test of the model fails.
	testLevel = 0.01
	// leastVariance is where squares begin to lose digits to underflow.
	leastVariance = 0x1p-900
)

// A Unit is what a fit takes to be one independent observation.
type Unit string

// The units.
const (
	Rows        Unit = "rows"
	Deployments Unit = "deployments" // one row each, or rows that share a shock
	Pairs       Unit = "pairs"
)

// An estimate is a log's regression, solved in the unit that suits it.
type estimate struct {
	regression
	solution

	log      *Log
	outputs  outputs
	unit     Unit
	triangle triangle
	// shocks and order are the p-values that settled the unit, or NaN.
	shocks, order float64
}

func (l *Log) estimate(k dense.Matrix) *estimate {
	e := &estimate{log: l, outputs: outputs{k, l.roundingFloors(k)}, shocks: math.NaN(), order: math.NaN()}
	if l.paired {
		pairs := l.inPairs()
		if e.order = randomOrder(pairs); e.order >= testLevel {
			return e.solved(pairs, Pairs)
		}
	}
	sequence := l.inSequence()
	if e.spare() > 0 {
		e.solved(sequence, Rows)
		// The residual is at most its value at the truth, so this holds for chosen decisions too.
		if e.shocks = e.outputs.compare(e.scatter(), sequence.x.Rows, l.scatter, e.spare()); e.shocks >= testLevel {
			return e
		}
	}
	sequence.weights = nil
	return e.solved(sequence, Deployments)
}

func (e *estimate) solved(r regression, unit Unit) *estimate {
	e.regression, e.unit, e.triangle = r, unit, r.reduce(extension{}, 1)
	e.solution = e.triangle.solve(r.x.Cols)
	return e
}

func (l *Log) roundingFloors(k dense.Matrix) []float64 {
	sizes, floors := make([]float64, k.Cols), make([]float64, k.Rows)
	for j := range sizes {
		sizes[j] = floats.Norm(column(l.means, j), math.Inf(1))
	}
	for i := range floors {
		size := floats.Norm(column(l.decisions, i), math.Inf(1))
		for j, weight := range k.Row(i) {
			size += math.Abs(weight) * sizes[j]
		}
		floors[i] = max(0x1p-96*size*size, leastVariance)
	}
	return floors
}

func column(m dense.Matrix, j int) []float64 { return mat.Col(nil, j, view(m)) }

// spare returns the degrees of freedom within deployments.
func (e *estimate) spare() int { return e.log.rows - e.log.decisions.Rows }

func (e *estimate) identified() bool { return e.rank == e.x.Cols }

// feedback returns the estimate of A.
func (e *estimate) feedback() dense.Matrix {
	return dense.Copy(view(e.coefficients).Slice(e.nuisance, e.x.Cols, 0, e.z.Cols).T())
}

// memory returns the p-value of the outcomes not depending on earlier decisions.
func (e *estimate) memory() float64 {
	if e.unit == Pairs {
		return e.log.memoryAcrossPairs(e.regression, e.outputs)
	}
	return e.test(e.log.previous(), e.outputs)
}

// curvature returns the p-value of the response being linear.
func (e *estimate) curvature() float64 { return e.test(e.log.products(e.unit == Pairs), e.outputs) }

// deviations bounds each output's standard deviation in one unit. All hold
// with probability 1 − δ/2: with l = ln(2m/δ), k terms and c = √(l/k) + 4l/k,
//
//	s² = cS/(Σ ln(1 + 2c·w_j)/2 − l).
//
// S sums w_j(noise + offset)², with weight and offset known beforehand. An
// offset only lowers E exp(−c·w(·)²/σ²), so Markov's inequality applies.
func (e *estimate) deviations() []float64 {
	scatter, terms := e.scatter(), e.x.Rows
	if e.unit == Rows {
		scatter, terms = e.log.scatter, e.spare()
	}
	k, l := float64(terms), math.Log(2*float64(e.outputs.k.Rows)/errorRate)
	c := math.Sqrt(l/k) + 4*l/k
	sum := k * math.Log1p(2*c)
	if e.unit != Rows {
		sum = 0
		for _, w := range e.triangle.fresh {
			sum += math.Log1p(2 * c * w)
		}
	}
	deviations := e.outputs.variances(scatter, terms)
	for i, variance := range deviations {
		deviations[i] = math.Sqrt(c * k * variance / max(sum/2-l, 0)) // infinite with too few terms
	}
	return deviations
}

// The prior precisions of the slopes that are tried: 10^j, for j in this range.
const leastExponent, exponents = -8, 20

// shape returns the Q of the confidence set, by the self-normalized bound of
// de la Peña, Lai and Shao. For a diagonal V₀ and V = xᵀx it is the slopes' block of
//
//	(2 ln(40m/δ) + ln det(I + V₀⁻¹V))·(V⁻¹ + V⁻¹V₀V⁻¹).
//
// The bound holds for all the V₀ at once, so the one of least trace is kept.
func (e *estimate) shape() dense.Matrix {
	p, factor := e.x.Cols, e.triangle.columns(0, e.x.Cols)
	union := 2 * math.Log(2*exponents*float64(e.outputs.k.Rows)/errorRate)
	var (
		best   dense.Matrix
		scaled mat.Dense
		svd    mat.SVD
	)
	for j := range exponents {
		prior := dense.Scalar(p, math.Pow10(leastExponent+j))
		for i := range e.nuisance {
			prior.Row(i)[i] = e.weight(0) / 4
		}
		scaled.Apply(func(_, i int, v float64) float64 { return v / math.Sqrt(prior.Row(i)[i]) }, factor)
		radius2 := math.Inf(1)
		if svd.Factorize(&scaled, mat.SVDNone) {
			radius2 = union
			for _, value := range svd.Values(nil) {
				radius2 += math.Log1p(value * value)
			}
		}
		whole := e.inverse.Clone()
		whole.AddProduct(e.inverse.Times(prior), e.inverse)
		q := dense.Copy(view(whole).Slice(e.nuisance, p, e.nuisance, p)).Scaled(radius2)
		if j == 0 || q.Trace() < best.Trace() {
			best = q
		}
	}
	return best
}

func (e *estimate) confidenceSet() confidenceSet {
	return confidenceSet{center: e.outputs.k.Times(e.feedback()), deviations: e.deviations(), shape: e.shape()}
}
