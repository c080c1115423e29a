// Package attraction holds the claims about Dong, Zhang and Ratliff,
// "Approximate Regions of Attraction in Learning with Decision-Dependent
// Distributions", and about loopcheck's sharper bounds for the same flows.
//
// The notation is that of theory/attraction, which computes every bound.
package attraction

import "github.com/loopcheck/loopcheck/check"

const paper = "Dong, Zhang and Ratliff, "

// Hypotheses that set the notation.
const (
	aMinimizer = "x* is a local minimizer of PR(x) = R(x, x); s = |x − x*| and V = PR(x) − PR(x*)"
	theSlopes  = "F and g are the gradients of R(x, y) in x and in y, at y = x, and G = F + g"
	onRGD      = "x follows the RGD flow x′ = −F, where F is the gradient of R(x, y) in x at y = x"
	onPRM      = "x follows the PRM flow x′ = −G, where G is the gradient of PR"
)

// Claims returns this package's claims, in the order of the paper.
func Claims() []check.Checker {
	return []check.Checker{
		uniqueness, uniquenessAsPrinted,
		convergence, convergenceAsPrinted,
		curvature, riskBounds, riskBoundsAsPrinted, gradientBounds,
		theorem1, theorem1AsPrinted, equalityRemark, equalityRemarkAsPrinted,
		corollary1, corollary1AsPrinted,
		alignment, alignmentAsPrinted,
		noisyUpdate,
		bernoulliBasins, adversarialBasins,
		tightExample, tightExampleAsPrinted,
		bernoulliRadius, bernoulliRadiusAsPrinted,
		bernoulliAlignment, bernoulliAlignmentAsPrinted,
		sharpTheorem1, sharpCorollary1,
	}
}
