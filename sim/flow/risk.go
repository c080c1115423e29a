// Package flow simulates retraining in continuous time.
//
// R(x, y) is the risk of decision x under the distribution that deploying y
// brings about. At y = x, F is its gradient in x and g, the perturbation, its
// gradient in y. Repeated gradient descent ignores the effect of deployment and
// follows the [RGD] flow x' = −F. Performative risk minimization follows the
// [PRM] flow x' = −(F + g), which descends R(x, x).
//
// Any type can be a [Risk], written for one point at a time. A [Flow] follows it
// from one start with dense output, or from many on all cores. A [Descent] takes
// discrete, noisy steps.
package flow

import (
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/ode"
)

// A Risk is a function R(x, y) with its gradients on the diagonal y = x. Its
// methods must be safe for concurrent use, and must not keep or change x and y.
type Risk interface {
	// Dim returns the length of a decision.
	Dim() int
	// Value returns R(x, y).
	Value(x, y []float64) float64
	// Gradient stores F(x), the gradient of R in its first argument, in dst.
	Gradient(dst, x []float64)
	// Perturbation stores g(x), the gradient of R in its second argument, in dst.
	Perturbation(dst, x []float64)
}

// MaxLanes is the most points that a [BlockRisk] is given at once.
const MaxLanes = ode.MaxLanes

// A BlockRisk is a [Risk] that can evaluate many points at once, which lets it
// use vector instructions.
type BlockRisk interface {
	Risk
	// Velocity returns a function that stores the flow's velocity, −F or −(F + g),
	// at each point of a block. Coordinate i of point j is x[i*n+j], where
	// n = len(x)/Dim() may differ from call to call. Only one goroutine calls the
	// function, so it may own scratch space.
	Velocity(kind Kind) func(dst, x []float64)
}

// A Kind is one of the two flows.
type Kind int

// The flows.
const (
	RGD Kind = iota // repeated gradient descent
	PRM             // performative risk minimization
)

// String returns "rgd" or "prm".
func (k Kind) String() string {
	switch k {
	case RGD:
		return "rgd"
	case PRM:
		return "prm"
	}
	return fmt.Sprintf("Kind(%d)", int(k))
}

// Velocity is [BlockRisk.Velocity] for any risk. A single point is a block too.
func Velocity(risk Risk, kind Kind) func(dst, x []float64) {
	if block, ok := risk.(BlockRisk); ok {
		return block.Velocity(kind)
	}
	dim := risk.Dim()
	scratch := make([]float64, 3*dim)
	point, gradient, perturbation := scratch[:dim:dim], scratch[dim:2*dim:2*dim], scratch[2*dim:]
	return func(dst, x []float64) {
		lanes := len(x) / dim
		for j := range lanes {
			for i := range point {
				point[i] = x[i*lanes+j]
			}
			risk.Gradient(gradient, point)
			if kind == PRM {
				risk.Perturbation(perturbation, point)
			}
			for i, v := range gradient {
				dst[i*lanes+j] = -v - perturbation[i]
			}
		}
	}
}

// check reports whether the risk can be followed from the starts.
func check(risk Risk, kind Kind, starts [][]float64) error {
	switch {
	case risk == nil || risk.Dim() < 1:
		return errors.New("a risk of at least one dimension is needed")
	case kind != RGD && kind != PRM:
		return fmt.Errorf("unknown flow %v", kind)
	}
	dim := risk.Dim()
	for _, start := range starts {
		if len(start) != dim {
			return fmt.Errorf("the start %v has %d coordinates, but the risk has %d", start, len(start), dim)
		}
		if !numeric.AllFinite(start...) {
			return fmt.Errorf("the start %v is not finite", start)
		}
	}
	return nil
}
