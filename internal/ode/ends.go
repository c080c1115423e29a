package ode

import (
	"context"
	"slices"
)

// An End is where a trajectory stopped.
type End struct {
	X    []float64
	Time float64
	Err  error // nil, ErrBlowUp or ErrBudget
}

// blockValues is the largest size at which a stepper's dozen blocks fit the fastest cache.
const blockValues = 256

// Ends integrates from each of the starts, which must have one positive length,
// and reports each end with its start's index. A lane whose trajectory has ended
// takes the next start, so slow trajectories hold up no others.
func Ends(ctx context.Context, field Field, starts [][]float64, horizon float64, options Options, report func(int, End)) error {
	options, err := options.complete(horizon)
	if err != nil || len(starts) == 0 {
		return err
	}
	dim := len(starts[0])
	width := min(len(starts), MaxLanes, max(blockValues/dim, 32)&^7)
	s := newStepper(field, dim, width, horizon, options)
	points := make([]float64, len(starts)*dim)

	const empty = -1
	owners := make([]int, width) // the start that each lane follows
	for j := range owners {
		owners[j] = j
		s.load(j, starts[j])
	}
	for next, running := width, width; running > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.attempt()
		if s.settle() == 0 {
			continue
		}
		for j, owner := range owners {
			l := &s.lanes[j]
			if !l.done || owner == empty {
				continue
			}
			report(owner, End{X: s.column(points[owner*dim:][:dim:dim], j), Time: l.time, Err: l.err})
			if next < len(starts) {
				s.load(j, starts[next])
				owners[j] = next
				next++
			} else {
				owners[j] = empty
				running--
			}
		}
		if running <= len(owners)/2 {
			s.narrow()
			owners = slices.DeleteFunc(owners, func(owner int) bool { return owner == empty })
		}
	}
	return nil
}

// narrow drops the lanes that are done, so that the last few trajectories do not
// pay for a whole block.
func (s *stepper) narrow() {
	for _, block := range s.blocks() {
		kept := (*block)[:0]
		for row := range slices.Chunk(*block, len(s.lanes)) {
			for j, v := range row {
				if !s.lanes[j].done {
					kept = append(kept, v)
				}
			}
		}
		*block = kept
	}
	s.lanes = slices.DeleteFunc(s.lanes, func(l lane) bool { return l.done })
	s.norms, s.factors = s.norms[:len(s.lanes)], s.factors[:len(s.lanes)]
}
