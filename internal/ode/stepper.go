package ode

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

const stages = 7

// The Dormand-Prince tableau. Its last row is the fifth-order solution, so the
// last slope of one step is the first of the next.
var (
	tableau = [stages - 1][]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// A step changes by the factor safety·error^(−1/5), within these limits.
const (
	safety    = 0.9
	minFactor = 0.2
	maxFactor = 10
)

// A lane is the progress of one trajectory.
type lane struct {
	time     float64
	attempts int
	rejected bool  // the last attempt was
	done     bool  // the trajectory has ended
	err      error // why it ended early, if it failed
}

// A stepper holds a block of trajectories. Its blocks have one row for each
// coordinate and one column for each lane.
type stepper struct {
	Options
	field   Field
	horizon float64
	dim     int
	lanes   []lane

	x      []float64
	slopes [stages][]float64 // between attempts, the last is the slope at x
	steps  []float64         // every row holds the lanes' step sizes

	trial, errors, zeros []float64
	norms, factors       []float64 // by lane: the sum of squared errors over their tolerances, and the change of step it calls for
	point                []float64 // one column
	offset               float64   // the logarithm of a factor is offset − log(norm)/10
}

func newStepper(field Field, dim, width int, horizon float64, options Options) *stepper {
	s := &stepper{
		Options: options, field: field, horizon: horizon, dim: dim, lanes: make([]lane, width),
		offset: vec.LogOf(safety) + vec.LogOf(float64(dim))/10,
	}
	blocks := s.blocks()
	memory := make([]float64, len(blocks)*dim*width+2*width+dim)
	take := func(n int) (part []float64) {
		part, memory = memory[:n:n], memory[n:]
		return part
	}
	for _, block := range blocks {
		*block = take(dim * width)
	}
	s.norms, s.factors, s.point = take(width), take(width), take(dim)
	return s
}

func (s *stepper) blocks() [stages + 5]*[]float64 {
	k := &s.slopes
	return [...]*[]float64{&s.x, &s.steps, &s.trial, &s.errors, &s.zeros, &k[0], &k[1], &k[2], &k[3], &k[4], &k[5], &k[6]}
}

// load puts a new trajectory in lane j. Its first attempt has length zero and
// only finds the slope at the start, which spares the field a call for one lane.
func (s *stepper) load(j int, start []float64) {
	s.lanes[j], s.steps[j] = lane{}, 0
	last := s.slopes[stages-1]
	for i, v := range start {
		at := i*len(s.lanes) + j
		s.x[at], last[at] = v, 0
	}
}

// column copies lane j's point to dst.
func (s *stepper) column(dst []float64, j int) []float64 {
	for i := range dst {
		dst[i] = s.x[i*len(s.lanes)+j]
	}
	return dst
}

// attempt tries a step in every lane, and rates it in norms and factors.
func (s *stepper) attempt() {
	width := len(s.lanes)
	for at := width; at < len(s.steps); at *= 2 {
		copy(s.steps[at:], s.steps[:at])
	}
	s.slopes[0], s.slopes[stages-1] = s.slopes[stages-1], s.slopes[0]
	for i, weights := range tableau {
		vec.Advance(s.trial, s.x, s.steps, weights, s.slopes[:i+1])
		s.field(s.slopes[i+1], s.trial)
	}

	vec.Advance(s.errors, s.zeros, s.steps, errorWeights, s.slopes[:])
	clear(s.norms)
	for i := range s.dim {
		from, to := i*width, (i+1)*width
		vec.AddErrorSquares(s.norms, s.errors[from:to], s.x[from:to], s.trial[from:to], s.absolute(i), s.Relative)
	}
	vec.Log(s.factors, s.norms)
	vec.Linear(s.factors, -0.1, s.factors, s.offset)
	vec.Exp(s.factors, s.factors)
}

// settle keeps or undoes each lane's attempt, chooses its next step, and returns
// how many trajectories ended.
func (s *stepper) settle() (ended int) {
	// Most attempts succeed, so keep them all and copy the others back.
	s.x, s.trial = s.trial, s.x
	for j := range s.lanes {
		l := &s.lanes[j]
		if l.done {
			continue
		}
		if s.norms[j] < float64(s.dim) {
			s.accept(j)
		} else {
			s.reject(j)
		}
		if l.attempts++; l.attempts > s.MaxSteps && !l.done {
			l.done, l.err = true, ErrBudget
		}
		if l.done {
			s.finish(j)
			ended++
		}
	}
	return ended
}

func (s *stepper) accept(j int) {
	l, step := &s.lanes[j], s.steps[j]
	if step == s.horizon-l.time {
		l.time, l.done = s.horizon, true
		return
	}
	l.time += step
	switch factor := s.factors[j]; {
	case l.attempts == 0:
		step = s.firstStep(j)
	case l.rejected && factor > 1: // do not grow right after a failure
	case factor > maxFactor:
		step *= maxFactor
	default:
		step *= factor
	}
	if left := s.horizon - l.time; step > left {
		step = left
	}
	s.steps[j], l.rejected = step, false
	l.done = s.Until != nil && s.Until(s.column(s.point, j))
}

// firstStep is by default the time in which a coordinate first changes by a
// hundredth of the size that its tolerance refers to.
func (s *stepper) firstStep(j int) float64 {
	if s.FirstStep > 0 {
		return s.FirstStep
	}
	step := s.horizon
	for i, x := range s.column(s.point, j) {
		size := math.Abs(x) + s.absolute(i)/s.Relative
		step = min(step, size/100/math.Abs(s.slopes[stages-1][i*len(s.lanes)+j]))
	}
	return step
}

func (s *stepper) reject(j int) {
	first, last := s.slopes[0], s.slopes[stages-1]
	for at := j; at < len(s.x); at += len(s.lanes) {
		s.x[at], last[at] = s.trial[at], first[at]
	}
	factor := s.factors[j]
	if !(factor > minFactor) { // also when the error is NaN
		factor = minFactor
	}
	l := &s.lanes[j]
	s.steps[j] *= factor
	l.rejected = true
	if l.time+s.steps[j]/16 == l.time {
		l.done, l.err = true, ErrBlowUp
	}
}

func (s *stepper) finish(j int) {
	s.steps[j] = 0
	// An infinite point has an infinite tolerance, so its steps can pass.
	for at := j; at < len(s.x); at += len(s.lanes) {
		if math.IsInf(s.x[at], 0) {
			s.lanes[j].err = ErrBlowUp
		}
	}
}
