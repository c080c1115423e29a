// Package flows generates risks whose RGD and PRM flows the results of package
// attraction describe.
//
// Each instance is a struct of the drawn parameters, from which its methods
// derive a [flow.Risk] and constants that are valid for it by construction. The
// families cover dimensions 1 to 8, curvatures from 0.03 up, risks that are
// neither quadratic nor convex, perturbations that rotate, and minimizers away
// from the origin. Below, u = x − x* and s = |u|.
package flows
