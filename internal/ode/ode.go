// Package ode integrates autonomous differential equations by the adaptive
// Dormand-Prince 5(4) method.
//
// One stepper advances a block of trajectories, each in its own lane with its
// own time and step size. A single trajectory is a block of one lane, so it
// takes the same steps and reaches the same bits alone as in company.
//
// See Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I,
// sections II.4 to II.6.
package ode

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// MaxLanes is the width of the widest block.
const MaxLanes = 128

// A Field stores in dst the velocity at each point of the block x. Coordinate i
// of point j is x[i*n+j], where n, the number of lanes, is len(x) over the
// dimension and may change between calls.
type Field func(dst, x []float64)

// The reasons why a trajectory can end short of its horizon.
var (
	ErrBlowUp = errors.New("the trajectory blows up or meets an undefined velocity")
	ErrBudget = errors.New("the integrator ran out of steps")
)

// Options control the integration. A zero field takes its default.
type Options struct {
	// Each step keeps the root mean square over coordinates of
	// error/(Absolute + Relative·|x|) below 1. The defaults are 1e-8 and 1e-10.
	Relative, Absolute float64
	Scales             []float64 // if set, coordinate i has the absolute tolerance Absolute·Scales[i]
	FirstStep          float64   // by default chosen from the velocity at the start
	MaxSteps           int       // attempts per trajectory; by default 100,000

	// Until, if set, ends a trajectory at the first step that reaches a point
	// for which it returns true.
	Until func(x []float64) bool
}

func (o *Options) absolute(coordinate int) float64 {
	if len(o.Scales) == 0 {
		return o.Absolute
	}
	return o.Absolute * o.Scales[coordinate]
}

// complete fills in the defaults and checks the result.
func (o Options) complete(horizon float64) (Options, error) {
	if horizon < 0 || !numeric.Finite(horizon) {
		return o, fmt.Errorf("the horizon must be finite and not negative, but is %g", horizon)
	}
	for _, v := range [...]float64{o.Relative, o.Absolute, o.FirstStep, float64(o.MaxSteps)} {
		if v < 0 || !numeric.Finite(v) {
			return o, fmt.Errorf("tolerances, first step and step budget must be finite and not negative, but one is %g", v)
		}
	}
	for _, scale := range o.Scales {
		if scale <= 0 || !numeric.Finite(scale) {
			return o, fmt.Errorf("scales must be finite and positive, but one is %g", scale)
		}
	}
	o.Relative = cmp.Or(o.Relative, 1e-8)
	o.Absolute = cmp.Or(o.Absolute, 1e-10)
	o.MaxSteps = cmp.Or(o.MaxSteps, 100_000)
	return o, nil
}
