package conjecture

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// typed writes a problem as a risk or, if it is noisy and so must have one
// dimension, as a loss and an outcome. The domain holds the equilibrium and the start.
func typed(setup *gen.Setup, noisy bool) *symbolic.Definition {
	d, p := &symbolic.Definition{}, setup.Problem
	reach := 1 + 2*math.Sqrt(setup.Distance2(setup.Start))
	for _, center := range setup.Equilibrium {
		d.Domain = append(d.Domain, [2]float64{math.Floor(center - reach), math.Ceil(center + reach)})
	}
	logistic, isLogistic := p.Loss.(sim.Logistic)
	switch {
	case isLogistic && noisy:
		margins, weights := marginsOf(p)
		d.Loss, d.Outcome = logisticRisk(logistic, 1, [][]string{{"z"}}, []float64{1}), finiteOutcome(margins, weights)
	case isLogistic:
		margins, weights := marginsOf(p)
		d.Risk = logisticRisk(logistic, p.Dim(), margins, weights)
	case noisy:
		d.Loss, d.Outcome = lossAt(p.Loss, []string{"z"}), outcomeOf(p.Map)
	default: // the gradient is affine in the outcome, so only its mean matters
		d.Risk = lossAt(p.Loss, meanOf(p.Map))
	}
	return d
}

// lossAt writes a quadratic or non-quadratic loss at the outcome z.
func lossAt(loss sim.Loss, z []string) string {
	var terms []string
	switch loss := loss.(type) {
	case sim.Quadratic:
		for i, row := range loss.Hessian {
			terms = append(terms, fmt.Sprintf("%v*(x%d - %s)^2/2", row[i], i+1, z[i]))
			for j, h := range row[:i] {
				terms = append(terms, fmt.Sprintf("%v*(x%d - %s)*(x%d - %s)", h, i+1, z[i], j+1, z[j]))
			}
		}
	case sim.NonQuadratic:
		psi := "(let u = %v*%s; softplus(2*u) - u - log(2))"
		if loss.Huber {
			psi = "(let u = %v*%s; abs(u) <= 1 ? u^2/2 : abs(u) - 1/2)"
		}
		weight := (loss.L - loss.Alpha) / (loss.Sharpness * loss.Sharpness)
		for i, row := range loss.Rotation {
			terms = append(terms,
				fmt.Sprintf("(%v*x%d - %s)^2/%v", loss.Alpha, i+1, z[i], 2*loss.Alpha),
				fmt.Sprintf("%v*"+psi, weight, loss.Sharpness, affine(-loss.Center[i], row, "x")))
		}
	}
	return strings.Join(terms, " + ")
}

// logisticRisk writes the mean of the loss over examples, given as by [marginsOf].
func logisticRisk(loss sim.Logistic, dim int, margins [][]string, weights []float64) string {
	var terms []string
	for i := range dim {
		terms = append(terms, fmt.Sprintf("%v*x%d^2", loss.Ridge/2, i+1))
	}
	for k, example := range margins {
		products := make([]string, dim)
		for i, feature := range example {
			products[i] = fmt.Sprintf("%s*x%d", feature, i+1)
		}
		terms = append(terms, fmt.Sprintf("%v*softplus(%s)", weights[k], strings.Join(products, " + ")))
	}
	return strings.Join(terms, " + ")
}

// marginsOf writes each example's moved features, negated if its label is 1.
func marginsOf(p sim.Problem) (margins [][]string, weights []float64) {
	examples, _ := p.Map.(sim.FiniteMap)
	dim := p.Dim()
	origin, unit := make([]float64, dim), make([]float64, dim)
	unit[0] = 1
	atoms := examples.Support(origin)
	shift := examples.Support(unit)[0].Outcome[0] - atoms[0].Outcome[0] // the same in every coordinate
	for _, atom := range atoms {
		sign, features := 1-2*atom.Outcome[dim], make([]string, dim)
		for i := range features {
			slopes := make([]float64, dim)
			slopes[i] = sign * shift
			features[i] = affine(sign*atom.Outcome[i], slopes, "y")
		}
		margins, weights = append(margins, features), append(weights, atom.Probability)
	}
	return margins, weights
}

// meanOf writes the mean outcome of a location map or of reweighted atoms.
func meanOf(m sim.Map) (mean []string) {
	switch m := m.(type) {
	case sim.Location:
		for i, row := range m.Feedback {
			mean = append(mean, affine(m.Mean[i], row, "y"))
		}
	case sim.Reweighted:
		for i := range m.Atoms[0] {
			var from, to float64
			for k, atom := range m.Atoms {
				from, to = from+m.From[k]*atom[i], to+m.To[k]*atom[i]
			}
			mean = append(mean, fmt.Sprintf("(%v + %v*%s)", from, to-from, shareOf(m)))
		}
	}
	return mean
}

func shareOf(m sim.Reweighted) string {
	ramp, _ := m.Share.(sim.Ramp)
	return fmt.Sprintf("clamp(%s, 0, 1)", affine(ramp.Offset, ramp.Slope, "y"))
}

// outcomeOf writes the law of such a map in one dimension.
func outcomeOf(m sim.Map) string {
	var values [][]string
	if m, ok := m.(sim.Reweighted); ok {
		for _, atom := range m.Atoms {
			values = append(values, []string{fmt.Sprint(atom[0])})
		}
		return fmt.Sprintf("mixture(%s, %s, %s)", shareOf(m), finiteOutcome(values, m.To), finiteOutcome(values, m.From))
	}
	location, _ := m.(sim.Location)
	var weights []float64
	for _, atom := range location.Support([]float64{0}) {
		values, weights = append(values, []string{affine(atom.Outcome[0], location.Feedback[0], "y")}), append(weights, atom.Probability)
	}
	if len(values) > 0 {
		return finiteOutcome(values, weights)
	}
	return fmt.Sprintf("normal(%s, %v)", meanOf(m)[0], math.Sqrt(location.CovarianceAt(nil)[0][0]))
}

// finiteOutcome writes a law on a few points of one coordinate as nested mixtures.
func finiteOutcome(values [][]string, weights []float64) (law string) {
	total := 0.0
	for k, weight := range weights {
		point := fmt.Sprintf("normal(%s, 0)", values[k][0])
		switch total += weight; {
		case weight == 0:
		case law == "":
			law = point
		default:
			law = fmt.Sprintf("mixture(%v, %s, %s)", weight/total, point, law)
		}
	}
	return law
}

// affine writes offset + ⟨slopes, v⟩ for the vector with the given letter.
func affine(offset float64, slopes []float64, letter string) string {
	terms := []string{fmt.Sprint(offset + 0)} // adding 0 drops the sign of −0
	for i, slope := range slopes {
		if slope != 0 {
			terms = append(terms, fmt.Sprintf("%v*%s%d", slope, letter, i+1))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}
