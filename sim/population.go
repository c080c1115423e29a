package sim

import (
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// Pooled is a method whose retraining uses the data of the last Window
// deployments, or of all if there are fewer.
type Pooled struct {
	Method Method
	Window int
}

// Start implements [Method].
func (m Pooled) Start(p Problem, s *State) (Stepper, error) {
	if m.Window < 1 {
		return nil, fmt.Errorf("the window has %d deployments, want 1 or more", m.Window)
	}
	form := Describe(m.Method).Linear
	retrains := func(in linear.Instruction) bool { return in.Op == linear.Retrain && !in.Sampled }
	if form == nil || !slices.ContainsFunc(form.Code, retrains) {
		return nil, theory.Require(false, "a method that retrains, such as repeated-minimization, for a window")
	}
	s.history.window, s.history.seen = m.Window, slices.Clone(s.X)
	return startInner(m.Method, p, s)
}

// A past is what earlier deployments have left behind, for a block.
type past struct {
	memory float64   // as in [Problem]
	lagged []float64 // what the data responded to in the last deployment; nil without memory
	seen   []float64 // and in this one; nil without memory or a window

	window      int
	pool        []float64 // a ring of the blocks that the data responded to
	deployments int       // completed
}

func (h *past) begin(memory float64, start []float64) {
	if h.memory = memory; memory > 0 {
		h.lagged, h.seen = slices.Clone(start), slices.Clone(start)
	}
}

// respond returns what the data responds to while y is deployed.
func (h *past) respond(y []float64) []float64 {
	if h.seen == nil {
		return y
	}
	if h.lagged == nil {
		copy(h.seen, y)
		return y
	}
	vec.Combine(h.seen, h.memory, h.lagged, 1-h.memory, y)
	return h.seen
}

// pooled returns a response end to end with the others in the window.
func (h *past) pooled(seen []float64) []float64 {
	if h.window <= 1 {
		return seen
	}
	if slot := h.deployments % h.window * len(seen); slot < len(h.pool) {
		copy(h.pool[slot:], seen)
	} else {
		h.pool = append(h.pool, seen...)
	}
	return h.pool
}

// end completes a deployment. Of a step's several calls, the last one stays deployed.
func (h *past) end() {
	if h.seen == nil {
		return
	}
	copy(h.lagged, h.seen)
	h.pooled(h.seen)
	h.deployments++
}

// Recall sets what the data responded to in the latest of the deployments so far,
// the last one first, for every replica. It lets a [Runner] resume a run with a
// memory or a window.
func (s *State) Recall(responses [][]float64, deployments int) {
	h := &s.history
	if h.lagged != nil {
		vec.Broadcast(h.lagged, responses[0])
	}
	h.pool, h.deployments = h.pool[:0], min(deployments, max(h.window-1, 0))
	for _, response := range slices.Backward(responses[:h.deployments]) {
		h.pool = append(h.pool, broadcast(response, s.Width)...)
	}
}
