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
	slopes []float64 // a block for each stage; between attempts, the last is the slope at x
	steps  []float64 // by lane

	trial, sum, allowed []float64 // scratch blocks
	norms, factors      []float64 // by lane: the squared error over its tolerance, and the change of step it calls for
	point               []float64 // one column
	offset              float64   // the logarithm of a factor is offset − log(norm)/10
}

func newStepper(field Field, dim, width int, horizon float64, options Options) *stepper {
	size := dim * width
	memory := make([]float64, (stages+4)*size+3*width+dim)
	take := func(n int) (part []float64) {
		part, memory = memory[:n:n], memory[n:]
		return part
	}
	return &stepper{
		Options: options, field: field, horizon: horizon, dim: dim, lanes: make([]lane, width),
		x: take(size), slopes: take(stages * size), trial: take(size), sum: take(size), allowed: take(size),
		steps: take(width), norms: take(width), factors: take(width), point: take(dim),
		offset: vec.LogOf(safety) + vec.LogOf(float64(dim))/10,
	}
}

func (s *stepper) slope(stage int) []float64 { return s.slopes[stage*len(s.x):][:len(s.x)] }

// load puts a new trajectory in lane j. Its first attempt has length zero and
// only finds the slope at the start, which spares the field a call for one lane.
func (s *stepper) load(j int, start []float64) {
	s.lanes[j], s.steps[j] = lane{}, 0
	last := s.slope(stages - 1)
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

// weigh sets sum to a combination of the first slopes.
func (s *stepper) weigh(weights []float64) {
	vec.Product(s.sum, nil, weights, s.slopes[:len(weights)*len(s.x)], len(s.x))
}

// attempt tries a step in every lane, and rates it in norms and factors.
func (s *stepper) attempt() {
	copy(s.slope(0), s.slope(stages-1))
	for i, weights := range tableau {
		s.weigh(weights)
		vec.CombineColumns(s.trial, s.steps, s.sum, 1, s.x)
		s.field(s.slope(i+1), s.trial)
	}

	vec.Abs(s.sum, s.x)
	vec.Abs(s.allowed, s.trial)
	vec.Max(s.allowed, s.allowed, s.sum)
	for i, width := 0, len(s.lanes); i < s.dim; i++ {
		row := s.allowed[i*width:][:width]
		vec.Linear(row, s.Relative, row, s.absolute(i))
	}
	s.weigh(errorWeights)
	vec.ScaleColumns(s.sum, s.sum, s.steps)
	vec.Div(s.sum, s.sum, s.allowed)
	vec.ColumnDots(s.norms, s.sum, s.sum)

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
	step, slope := s.horizon, s.slope(stages-1)
	for at := j; at < len(s.x); at += len(s.lanes) {
		step = min(step, s.allowed[at]/s.Relative/100/math.Abs(slope[at]))
	}
	return step
}

func (s *stepper) reject(j int) {
	first, last := s.slope(0), s.slope(stages-1)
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
