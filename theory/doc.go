// Package theory states the guarantees of stochastic optimization with
// decision-dependent distributions as pure functions of a problem's
// [Constants]. Nothing here runs an algorithm.
//
// The statements are those of Drusvyatskiy and Xiao, "Stochastic optimization
// with decision-dependent distributions" (One World Optimization Seminar, 2020;
// arXiv 2011.11173), called "the talk" below. The talk gives its stochastic
// rates in O() form. The explicit constants and the schedules are loopcheck's
// own derivations and have not been refereed; each function says which it is.
//
// # Notation
//
// A decision x is judged by the loss ℓ(x,z) on data z ~ D(x), plus a
// regularizer r.
//
//	f_y(x) = E ℓ(x,z), z ~ D(y)      φ_y = f_y + r      S(y) = argmin φ_y
//	x̄ = S(x̄)                        the equilibrium
//	gap(x) = φ_x̄(x) − φ_x̄(x̄)        d(x) = |x − x̄|²
//
// The step size is η, x⁺ is the iterate after x, and starts lie in dom r.
//
// # Kinds of result
//
//   - A one-step inequality is a [Progress] or a [PotentialProgress]. It holds at
//     every state, reachable or not.
//   - A bound at a constant step is a [Rate].
//   - A [Plan] is a [Schedule] that reaches a target accuracy, with bounds on the
//     samples and deployments it takes. It is the same on every machine.
//
// Where a statement says nothing about the given numbers, its function returns
// an error that matches [ErrHypothesis] and names the condition. NaN, infinite
// arguments and results that overflow are refused in the same way.
package theory
