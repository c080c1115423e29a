// Package stochastic holds the claims about the methods of Drusvyatskiy and
// Xiao, "Stochastic optimization with decision-dependent distributions": the
// deviation inequalities, repeated minimization, model-based and accelerated
// methods, and inexact repeated minimization. The online methods are in package
// online. The notation is that of package theory.
//
// An expectation is exact wherever it can be: a finite sum over one step, a
// moment recursion where steps are linear, or a single run where there is no
// noise. Each rate also has a claim ID/sampled, which covers the remaining
// problems with the betting test.
package stochastic

import "github.com/loopcheck/loopcheck/check"

// Claims returns this package's claims, in the order of the talk.
func Claims() []check.Checker {
	return []check.Checker{
		chasingTheMean.claim(),
		equilibriumContraction.claim(),
		repeatedMinimizationRate.claim(),
		repeatedMinimizationDivergence.claim(),
		proxPointRate.claim(),
		proxPointStability.claim(),
		strategicProxPoint.claim(),

		gradientDeviation.claim(),
		biasBound.claim(),
		gapDeviation.claim(),
		gapDeviationEquilibrium.claim(),
		innerProduct.claim(),

		stagedSchedule.claim(),
		sgContraction.claim(),
		sgOneStep.claim(),
		sgDistanceRate.claim(),
		sgGapRate.claim(),
		sgLowerBound.claim(),

		asgOneStep.claim(),
		asgGapRate.claim(),
		sampled(asgGapRate, acceleratedSampled, noNoise, skippedProx, wrongMomentumSign),
		asgInstability.claim(),

		modelOneStep.claim(),
		modelOneStepEquilibrium.claim(),
		modelDistanceRate.claim(),
		sampled(modelDistanceRate, distanceSampled, noNoise, responseTwice),
		modelGapRate.claim(),
		sampled(modelGapRate, gapSampled, noNoise, slowAverage),
		clippedInactive.claim(),

		irmOneStep.claim(),
		irmDistanceRate.claim(),
		sampled(irmDistanceRate, inexactDistanceSampled, noNoise, skippedProx),
		irmGapRate.claim(),
		sampled(irmGapRate, inexactGapSampled, noNoise, oneInnerStep, skippedProx),
		irmAcceleratedRate.claim(),
		sampled(irmAcceleratedRate, inexactAcceleratedSampled, noNoise, wrongMomentumSign, skippedProx),

		stateOneStep.claim(),

		guaranteeTable.claim(),
		guaranteeTableSampled.claim(),
	}
}

// talk cites a part of the source.
func talk(part string) string { return "Drusvyatskiy and Xiao (2020 talk), " + part }

// Hypotheses that many claims share.
const (
	regularLoss     = "ℓ(·,z) is α-strongly convex and L-smooth, and ∇ℓ(x,·) is β-Lipschitz"
	sensitivity     = "W_1(D(x), D(y)) ≤ γ|x − y|, and ρ = γβ/α"
	convexPenalty   = "r is closed and λ-strongly convex, λ ≥ 0"
	atEquilibrium   = "x̄ minimizes φ_x̄, where φ_y = f_y + r and f_y(x) = E ℓ(x,z) for z ~ D(y)"
	boundedVariance = "E|∇ℓ(x,z) − ∇f_u(x)|² ≤ σ² for z ~ D(u), at all x and u"
	anyModel        = "(α_1, α_2) is (λ, α) for the gradient model, (α + λ, 0) for the proximal point model, and (λ, 0) for the clipped model, which needs ℓ ≥ 0"
	shortStep       = "η < 1/L"
	gapIs           = "gap(x) = φ_x̄(x) − φ_x̄(x̄)"
)

// standing lists the talk's standing hypotheses, and then those given.
func standing(more ...string) []string {
	return append([]string{regularLoss, sensitivity, convexPenalty, atEquilibrium}, more...)
}

// noisy is standing for a method that draws samples.
func noisy(more ...string) []string { return append(standing(boundedVariance), more...) }
