// Package props is the catalog of built-in claims. One list feeds go test, the
// command, the docs and the report.
package props

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/attraction"
	"github.com/loopcheck/loopcheck/props/online"
	"github.com/loopcheck/loopcheck/props/regions"
	"github.com/loopcheck/loopcheck/props/sampling"
	"github.com/loopcheck/loopcheck/props/scaling"
	"github.com/loopcheck/loopcheck/props/stochastic"
)

// All returns every built-in claim, in the order of the sources.
func All() []check.Checker {
	return slices.Concat(
		attraction.Claims(),
		regions.Claims(),
		stochastic.Claims(),
		online.Claims(),
		sampling.Claims(),
		scaling.Claims(),
	)
}
