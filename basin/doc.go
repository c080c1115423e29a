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
// # Method
//
// The domain is bisected until each box provably holds no equilibrium or, by
// Krawczyk's test, exactly one. So a feature of any width is found or reported as
// undecided. Stability follows from a quadratic form that falls along the flow.
//
// On the line, the flow cannot change direction between what the search found. A
// region runs to the next equilibrium or undecided part, less one part in 10⁷.
//
// Above one dimension, a region is a sublevel set of a quadratic form Q. In a core,
// an enclosure of the Jacobian shows that the flow contracts. In the shell around
// it, boxes are taken nearest first, and Q is shown to fall on each until one fails
// or the budget ends. Q is then reshaped to fit the flow, and proved again. If the
// whole space contracts, as for every stable quadratic problem, the result is global.
//
// In the plane, the region then grows on a 256 × 256 grid, from the attractors
// outward. A block of cells is added when an enclosure of all its trajectories has
// entered what is already certified, and is divided if that fails.
//
// A [Map] integrates the flow from a grid of starts, until each nears an attractor,
// goes a hundred domain widths away, or is given up, as on a cycle. A start that
// exhausts the explicit method passes to an implicit one, for stiff flows.
//
// # The domain
//
// The domain says where to look for equilibria. It does not constrain the flow,
// which follows the formula wherever that has a value.
package basin
