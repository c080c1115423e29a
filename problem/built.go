package problem

import (
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Instance is the kind of a problem that was built to have its constants, such as
// a counterexample or a witness. Package conjecture reads those.
const Instance Kind = "instance"

// A Construction is what is known of such a problem.
type Construction struct {
	Facts theory.Facts
	// Runs begin at Start unless told otherwise, and are measured from Equilibrium
	// even if there are others.
	Start, Equilibrium []float64
}

// Built returns a problem of the kind [Instance].
func Built(name string, p sim.Problem, c Construction) *Problem {
	return &Problem{Problem: p, Name: name, Kind: Instance, Construction: &c}
}
