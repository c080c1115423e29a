package basin

import (
	"context"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// Stability is what has been proved about the starts near an equilibrium.
type Stability string

// The verdicts on stability.
const (
	Attracting   = Stability(roots.Attracting)
	Unstable     = Stability(roots.Unstable)
	Undetermined = Stability(roots.Undetermined) // as at the center of a pure rotation
)

// An Equilibrium is a point where a flow rests.
type Equilibrium struct {
	X         []float64 `json:"x"` // the point of the enclosure with the fewest digits
	Enclosure Box       `json:"enclosure"`
	Stability Stability `json:"stability"`
	// Growth estimates the largest real part of the Jacobian's eigenvalues.
	Growth number.Float `json:"growth"`
	// Doubt is empty if the enclosure holds exactly one equilibrium. Otherwise it
	// says why all that is known is that the flow, on the line, changes direction
	// there. Stability then refers to the enclosure as a whole.
	Doubt string `json:"doubt,omitempty"`
}

// An Undecided box may or may not hold equilibria.
type Undecided struct {
	Box    Box    `json:"box"`
	Reason string `json:"reason"`
}

// Equilibria account for a whole domain: there are no others outside the
// undecided boxes, so the list is complete if there are none of those.
type Equilibria struct {
	Points    []Equilibrium `json:"equilibria"`
	Undecided []Undecided   `json:"undecided"`
}

// Equilibria finds the equilibria of a flow in the domain, in order of their
// coordinates. Those of [flow.PRM] are the critical points of the performative risk.
func (s *System) Equilibria(ctx context.Context, kind flow.Kind) (Equilibria, error) {
	found, err := s.search(ctx, kind)
	if err != nil {
		return Equilibria{}, err
	}
	all := Equilibria{make([]Equilibrium, len(found.Roots)), make([]Undecided, len(found.Undecided))}
	for i, root := range found.Roots {
		all.Points[i] = equilibriumOf(root)
	}
	for i, part := range found.Undecided {
		all.Undecided[i] = Undecided{boxOf(part.Box), string(part.Reason)}
	}
	return all, nil
}

func equilibriumOf(root roots.Root) Equilibrium {
	return Equilibrium{
		X: root.Box.Simplest(), Enclosure: boxOf(root.Box),
		Stability: Stability(root.Stability), Growth: number.Float(root.Growth), Doubt: string(root.Doubt),
	}
}

// attracting returns the roots that are proved to attract.
func attracting(found roots.Result) (list []roots.Root) {
	for _, root := range found.Roots {
		if root.Stability == roots.Attracting {
			list = append(list, root)
		}
	}
	return list
}
