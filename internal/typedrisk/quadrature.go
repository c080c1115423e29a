package typedrisk

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

const (
	// tolerance is how closely a quadrature must agree with the next finer one,
	// in the risk and its gradients, relative to their size on the domain.
	tolerance = 1e-10

	reach   = 9       // standard deviations; less than 1e-18 of the mass lies beyond
	maxCuts = 8       // kinks and jumps in the outcome
	maxWork = 400_000 // nodes × operations in the loss × coordinates
)

// A rule writes E f(ξ), for a standard normal ξ, as a sum of so many terms.
type rule struct {
	nodes int
	terms func(n int, f integrand) []*formula.Expr
}

type integrand func(xi *formula.Expr) *formula.Expr

// integrate returns the expected loss under a normal outcome, by the first of a
// ladder of rules that agrees with its successor across the domain.
func (m *Model) integrate(mean, deviation *formula.Expr, domain [][2]float64) (*formula.Expr, error) {
	loss := func(xi *formula.Expr) *formula.Expr { return m.lossAt(add(mean, mul(deviation, xi))) }
	size := len(formula.Compile(append([]string{Z}, m.X...), m.Loss).Code) * len(m.X)
	if size*4 > maxWork {
		return nil, errors.New("too large to average over a normal outcome; type the risk instead")
	}
	const xi = "#normal"
	cuts := loss(formula.Variable(xi)).Breakpoints(xi)
	cuts = cuts[:min(len(cuts), maxCuts)]

	inputs, points := slices.Concat(m.X, m.Y), probes(slices.Concat(domain, domain), 128)
	var coarse *formula.Expr
	var coarseValues [][]float64
	disagreement := math.Inf(1)
	for _, r := range ladder(cuts) {
		if r.nodes*(len(cuts)+1)*size > maxWork {
			break
		}
		risk := sum(r.terms(r.nodes, loss))
		values := evaluate(inputs, append(Gradient(risk, inputs), risk), points)
		if j := slices.IndexFunc(values[len(inputs)], func(v float64) bool { return !numeric.Finite(v) }); j >= 0 {
			return nil, fmt.Errorf("its expectation is undefined at (x, y) = %.6g; a normal outcome takes every real value", column(points, j))
		}
		if coarse != nil {
			if disagreement = distance(coarseValues, values); disagreement <= tolerance {
				return coarse, nil
			}
		}
		coarse, coarseValues = risk, values
	}
	return nil, fmt.Errorf("quadrature over the normal outcome does not settle (relative change %.2g, want %g); "+
		"narrow the domain, smooth the loss in z, or type the risk instead", disagreement, tolerance)
}

// ladder lists rules from coarse to fine. Gauss–Hermite is exact for
// polynomials; the trapezoid rule does better on steep functions such as
// softplus; neither can cross a kink.
func ladder(cuts []*formula.Expr) []rule {
	if len(cuts) > 0 {
		piecewise := legendreBetween(cuts)
		return []rule{{40, piecewise}, {60, piecewise}, {120, piecewise}, {240, piecewise}, {480, piecewise}}
	}
	return []rule{
		{2, hermite}, {3, hermite}, {6, hermite}, {12, hermite}, {24, hermite},
		{48, trapezoid}, {96, trapezoid}, {192, trapezoid}, {384, trapezoid}, {768, trapezoid}, {1536, trapezoid}, {3072, trapezoid},
	}
}

func hermite(n int, f integrand) []*formula.Expr {
	nodes, weights := make([]float64, n), make([]float64, n)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	vec.Scale(nodes, math.Sqrt2, nodes)
	return weighted(nodes, weights, f)
}

func trapezoid(n int, f integrand) []*formula.Expr {
	nodes, weights := make([]float64, n), make([]float64, n)
	for i := range nodes {
		nodes[i] = float64(reach*(2*i+1-n)) / float64(n-1)
		weights[i] = vec.ExpOf(-nodes[i] * nodes[i] / 2)
	}
	return weighted(nodes, weights, f)
}

// weighted returns the terms of a weighted mean of f.
func weighted(nodes, weights []float64, f integrand) []*formula.Expr {
	total := vec.Sum(weights)
	terms := make([]*formula.Expr, len(nodes))
	for i, xi := range nodes {
		terms[i] = mul(formula.Number(weights[i]/total), f(formula.Number(xi)))
	}
	return terms
}

// legendre returns the Gauss–Legendre rule on [0, 1]. The last bits of gonum's
// depend on the machine, so this finds the roots of Pₙ by Newton's method.
func legendre(n int) (nodes, weights []float64) {
	for i := range n {
		x, slope := vec.CosOf(math.Pi*(float64(i)+0.75)/(float64(n)+0.5)), 0.0
		for range 5 {
			before, p := 1.0, x
			for k := 2; k <= n; k++ {
				before, p = p, math.FMA(float64(2*k-1)*x, p, float64(1-k)*before)/float64(k)
			}
			slope = float64(n) * math.FMA(-x, p, before) / math.FMA(-x, x, 1)
			x -= p / slope
		}
		nodes, weights = append(nodes, (1+x)/2), append(weights, 1/(math.FMA(-x, x, 1)*slope*slope))
	}
	return nodes, weights
}

// legendreBetween applies Gauss–Legendre to each piece between the cuts. The
// nodes move with the cuts, so the sum's derivatives are right even across a jump.
func legendreBetween(cuts []*formula.Expr) func(int, integrand) []*formula.Expr {
	low, high := formula.Number(-reach), formula.Number(reach)
	ends := []*formula.Expr{low}
	for _, cut := range cuts {
		cut = formula.Apply(formula.Max, low, formula.Apply(formula.Min, high, cut))
		for i := 1; i < len(ends); i++ { // insertion sort, in formulas
			ends[i], cut = formula.Apply(formula.Min, ends[i], cut), formula.Apply(formula.Max, cut, ends[i])
		}
		ends = append(ends, cut)
	}
	ends = append(ends, high)

	return func(n int, f integrand) []*formula.Expr {
		nodes, weights := legendre(n)
		var terms []*formula.Expr
		for k, from := range ends[:len(ends)-1] {
			width := sub(ends[k+1], from)
			piece := make([]*formula.Expr, n)
			for i, u := range nodes {
				xi := add(from, mul(width, formula.Number(u)))
				bell := formula.Apply(formula.Exp, mul(formula.Number(-0.5), mul(xi, xi)))
				piece[i] = mul(mul(formula.Number(weights[i]/math.Sqrt(2*math.Pi)), bell), f(xi))
			}
			terms = append(terms, mul(width, sum(piece)))
		}
		return terms
	}
}

func sum(terms []*formula.Expr) *formula.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return add(sum(terms[:len(terms)/2]), sum(terms[len(terms)/2:]))
}

// distance returns the largest difference between two tables, relative to their
// largest entry. It passes over points where a gradient is undefined.
func distance(a, b [][]float64) float64 {
	difference, size := 0.0, math.SmallestNonzeroFloat64
	for i, row := range a {
		for j, v := range row {
			if numeric.Finite(v - b[i][j]) {
				difference, size = max(difference, math.Abs(v-b[i][j])), max(size, math.Abs(v))
			}
		}
	}
	return difference / size
}
