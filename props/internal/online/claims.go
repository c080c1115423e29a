// Package online holds the claims about online methods: their regret against
// any outcomes, and the reduction that turns regret into a bound on the gap when
// outcomes respond to the decisions.
package online

import "github.com/loopcheck/loopcheck/check"

const talk = "Drusvyatskiy and Xiao (2020 talk)"

// Claims returns this package's claims.
func Claims() []check.Checker {
	return []check.Checker{
		proxGradientRegret, regretWithoutStartTerm, ftrlRegret, dualAveragingRegret, dualAveragingWithoutRidge,
		gradientBound, reduction, sampledReduction, reductionSamples,
	}
}
