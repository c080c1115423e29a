package check

import "slices"

// Reach is how far the valid cases of a search went, the climb's included.
type Reach struct {
	FewestDimensions int      `json:"fewest_dimensions"`
	MostDimensions   int      `json:"most_dimensions"`
	Steps            int      `json:"steps,omitempty"` // of the longest run
	Losses           []string `json:"losses,omitempty"`
	Maps             []string `json:"maps,omitempty"`
}

// Reached describes the case for [ClaimResult.Reach]. A kind may be "".
func (p *Pass) Reached(dim, steps int, loss, response string) {
	p.reached = reached{dim, steps, loss, response}
}

type reached struct {
	dim, steps     int
	loss, response string
}

func (r *Reach) add(c reached) {
	if c.dim == 0 {
		return
	}
	if r.MostDimensions == 0 || c.dim < r.FewestDimensions {
		r.FewestDimensions = c.dim
	}
	r.MostDimensions, r.Steps = max(r.MostDimensions, c.dim), max(r.Steps, c.steps)
	r.Losses, r.Maps = including(r.Losses, c.loss), including(r.Maps, c.response)
}

func (r *Reach) join(other Reach) {
	r.add(reached{dim: other.FewestDimensions, steps: other.Steps})
	r.add(reached{dim: other.MostDimensions})
	r.Losses, r.Maps = including(r.Losses, other.Losses...), including(r.Maps, other.Maps...)
}

// including returns a sorted set with further kinds, and leaves the given one as it is.
func including(set []string, kinds ...string) []string {
	for _, kind := range kinds {
		if i, found := slices.BinarySearch(set, kind); !found && kind != "" {
			set = slices.Insert(slices.Clone(set), i, kind)
		}
	}
	return set
}
