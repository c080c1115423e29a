// Package basin tells from which starts retraining reaches which outcome.
//
// A [System] is a problem's pair of flows: repeated gradient descent, x′ = −F,
// and performative risk minimization, x′ = −(F + g); see package flow.
// [Analyze] reports everything about one of them, and the System's methods
// compute the parts.
//
// # Evidence
//
// Equilibria, their stability and each [Attractor]'s region are proved by
// outward-rounded interval arithmetic, for the formula as typed. What cannot be
// proved is left out, with the reason. If the risk is a quadrature, the proof is
// about the quadrature and the [Evidence] is only numeric.
//
// The constants of each [Minimizer], and so the radii that the theorems of Dong,
// Zhang and Ratliff give, are estimates from samples and a local search. A [Map]
// and an [Escape] are observed by simulation.
//
// # The domain
//
// The domain says where to look for equilibria. It does not constrain the flow,
// which follows the formula wherever that has a value.
package basin
