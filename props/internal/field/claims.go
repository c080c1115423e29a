// Package field holds the standard results of performative prediction beyond the
// talk and the paper: the stable point against the optimum, greedy and lazy
// deployment, batches, populations with memory, and the methods that seek the
// optimum. The notation is that of package theory, with PR(x) = f_x(x) + r(x).
//
// A result that the language of claim files can state is a file in claims/.
package field

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
)

// Claims returns this package's claims.
func Claims() []check.Checker {
	return slices.Concat(
		optimumClaims(), []check.Checker{optimumOnASegment, riskConvexity, convexityWithoutDominance, stableMaximizer},
		deploymentClaims(), []check.Checker{averagedCovariance}, memoryClaims(),
		[]check.Checker{perfGD, perfGDWithoutRank, derivativeFree, derivativeFreeSampled, twoStage, twoStageSampled},
	)
}

// Sources, and hypotheses that several claims share.
const (
	perdomo        = "Perdomo et al. (arXiv 2002.06673)"
	miller         = "Miller et al. (arXiv 2102.08570)"
	mendlerDuenner = "After Mendler-Dünner et al."

	regular          = "ℓ(·,z) is α-strongly convex and L-smooth, r is λ-strongly convex, and the feedback has strength γβ"
	generalQuadratic = "ℓ = xᵀHx/2 − xᵀBz + zᵀQz/2 + cᵀz with Q ⪰ 0, and z = μ + Ax + ξ with Cov ξ = C"
	riskIs           = "PR(x) = f_x(x) + r(x)"
)

// A mistake is a fault that a claim's check makes when asked to. The zero value is none.
type mistake struct {
	name  string
	kind  check.FaultKind
	title string
}

// checkedBy gives a claim its check, and a fault for each mistake.
func checkedBy[I any](c check.Claim[I], run func(*check.Pass, I, mistake) error, mistakes ...mistake) *check.Claim[I] {
	making := func(m mistake) func(*check.Pass, I) error {
		return func(p *check.Pass, instance I) error { return run(p, instance, m) }
	}
	c.Run = making(mistake{})
	for _, m := range mistakes {
		c.Faults = append(c.Faults, check.Fault[I]{Name: m.name, Kind: m.kind, Title: m.title, Run: making(m)})
	}
	return &c
}
