// Package gen draws decision-dependent problems whose constants and equilibrium
// are known, for testing claims about stochastic methods.
//
// A [Space] says what to draw. Its Draw method is a [check.Family], and its
// Generator method the same as a rapid generator. An [Instance] holds only the
// drawn parameters, so a counterexample reads as a few short numbers.
// [Instance.Build] turns it into a [Setup]: the problem for package sim, the
// constants for package theory, the equilibrium, the start, and the rounding
// floors for package check.
//
// # Families
//
// With H, A and Q matrices and ξ centered noise:
//
//	quadratic      ℓ = (x−z)ᵀH(x−z)/2, z = μ + Ax + ξ
//	reweighted     the same loss on fixed atoms, whose weights respond to x
//	non-quadratic  ℓ = α|x − z/α|²/2 + (L−α) Σ ψ(k(Qx−o)ᵢ)/k², z = μ + Ax + ξ
//	logistic       ℓ = ln(1 + exp(−y⟨w,x⟩)) + α|x|²/2, w = w_j − sx, on a ball
//	general-quadratic  ℓ = xᵀHx/2 − xᵀBz + zᵀQz/2 + cᵀz, z = μ + Ax + ξ
//
// Each is built to have the drawn α, κ, ρ and σ², so hypotheses on those hold by
// construction. The logistic equilibrium is computed. The others are planted: μ
// is solved for, and no solver is involved. The general quadratic is for claims
// about the performative optimum; see [Setup.Optimum].
//
// # Corners
//
// The plainest instance is scalar and quadratic, with A = ρ, no regularizer and
// the equilibrium at the origin. Most bounds are tight there, and simplification
// moves toward it. Reflected, rotating and nilpotent feedback, no noise, and a
// start at the equilibrium are all drawn often.
package gen
