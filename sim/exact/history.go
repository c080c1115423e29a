package exact

import "github.com/loopcheck/loopcheck/internal/linear"

// maxPooledState limits the state of a method with a window.
const maxPooledState = 1000

// A history places in the state what the data responded to in past deployments.
type history struct {
	memory float64
	lagged int // the part that holds the last response; 0 if it is not needed

	// The window's earlier responses are the parts from first on, latest first.
	window, first int
	pooling       int // how many deployments this pass pools

	seen, pooled vector // the response in this pass, and its mean over the window
}

// respond returns what the data of a call responds to while y is deployed.
func (p *pass) respond(y *vector, in *linear.Instruction) *vector {
	if p.lagged == 0 && p.window == 1 {
		return y
	}
	p.seen.clear()
	p.seen.centers = 1
	p.addMove(&p.seen, 1-p.memory, y, 1)
	p.addError(&p.seen, p.memory, p.lagged)
	if in.Op != linear.Retrain || in.Sampled {
		return &p.seen
	}
	share := 1 / float64(p.pooling)
	p.pooled.clear()
	p.pooled.centers = 1
	p.addMove(&p.pooled, share, &p.seen, 1)
	for k := range p.pooling - 1 {
		p.addError(&p.pooled, share, p.first+k)
	}
	return &p.pooled
}

// addError adds weight times a part of the state, less the center, to v's move.
func (p *pass) addError(v *vector, weight float64, part int) {
	for i := range p.dim {
		v.move.Row(i)[part*p.dim+i] += weight
	}
}

// remember adds the history's change in a step to the system's rows.
func (s *system) remember() {
	keep := func(part int) {
		s.rows.AddBlock(part*s.dim, 0, 1, s.seen.move)
		s.addPart(s.rows, part, -1, part)
	}
	if s.lagged > 0 {
		keep(s.lagged)
	}
	if s.window > 1 {
		keep(s.first)
	}
	for part := s.first + 1; part < s.first+s.window-1; part++ {
		s.addPart(s.rows, part, 1, part-1)
		s.addPart(s.rows, part, -1, part)
	}
}
