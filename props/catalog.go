// Package props is the catalog of built-in claims. One list feeds go test, the
// command, the docs and the report.
package props

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/internal/attraction"
	"github.com/loopcheck/loopcheck/props/internal/certified"
	"github.com/loopcheck/loopcheck/props/internal/field"
	"github.com/loopcheck/loopcheck/props/internal/online"
	"github.com/loopcheck/loopcheck/props/internal/regions"
	"github.com/loopcheck/loopcheck/props/internal/sampling"
	"github.com/loopcheck/loopcheck/props/internal/scaling"
	"github.com/loopcheck/loopcheck/props/internal/stochastic"
)

// All returns every built-in claim, in the order of the sources.
func All() []check.Checker {
	return slices.Concat(
		attraction.Claims(),
		regions.Claims(),
		stochastic.Claims(),
		online.Claims(),
		field.Claims(),
		certified.Claims(),
		sampling.Claims(),
		scaling.Claims(),
	)
}
