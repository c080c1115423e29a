// Package sampling holds the claims about the simulator itself. The rates have
// too much slack to notice a broken sampler, so these claims hold each sampler,
// and each method that draws from one, against values computed another way.
package sampling

import "github.com/loopcheck/loopcheck/check"

const source = "loopcheck's check of its own simulator"

// Claims returns this package's claims.
func Claims() []check.Checker {
	return []check.Checker{samplerMoments, scalarSamplerMoments, simulatorMean, simulatorMoments, wasserstein}
}
