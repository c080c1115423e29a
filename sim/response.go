package sim

import (
	"cmp"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Response is a parameter of a distribution, as a function of the deployed
// decision.
type Response interface {
	At(y []float64) float64
}

// A BlockResponse computes a whole block at once.
type BlockResponse interface {
	Response
	// Values returns At for blocks of the given width, one value a replica.
	Values(width int) func(values, y []float64)
}

// A ResponseFunc is a function that serves as a [Response].
type ResponseFunc func(y []float64) float64

// At implements [Response].
func (f ResponseFunc) At(y []float64) float64 { return f(y) }

// A Ramp is the response Offset + ⟨Slope, y⟩, clipped to [0, 1].
type Ramp struct {
	Offset float64
	Slope  []float64
}

// At implements [Response].
func (r Ramp) At(y []float64) float64 { return min(max(r.Offset+dense.Dot(r.Slope, y), 0), 1) }

// Values implements [BlockResponse].
func (r Ramp) Values(int) func(values, y []float64) {
	line := vec.NewAffine(1, r.Slope, []float64{r.Offset})
	return func(values, y []float64) {
		line.Apply(values, y)
		vec.Clip(values, values, 0, 1)
	}
}

// responses returns a function that evaluates any response in blocks.
func responses(r Response, dim, width int) func(values, y []float64) {
	if block, ok := r.(BlockResponse); ok {
		return block.Values(width)
	}
	ys := newLane(dim, width)
	return func(values, y []float64) {
		for k := range values {
			values[k] = r.At(ys.read(y, k))
		}
	}
}

// decisionDim resolves a map's Dim field: if it is 0, a Ramp gives the length
// of a decision, and failing that the decision is a scalar.
func decisionDim(dim int, r Response) int {
	ramp, _ := r.(Ramp)
	return cmp.Or(dim, len(ramp.Slope), 1)
}

func checkResponse(name string, r Response, decision int) error {
	if f, isFunc := r.(ResponseFunc); r == nil || isFunc && f == nil {
		return fmt.Errorf("the distribution map lacks its %s", name)
	}
	if ramp, ok := r.(Ramp); ok {
		return cmp.Or(checkFinite("the ramp's offset", ramp.Offset), checkVector("the ramp's slope", ramp.Slope, decision))
	}
	return nil
}
