package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/sim"
)

// A replayer repeats stretches of a noiseless trace, each from the state at its start.
type replayer struct {
	*observer

	stepper *stepper
	path    []float64 // the method's iterates along the stretch
	// For each of those: how far the logged one is from it, what errors it
	// inherits if no step magnifies them, and what it was seen to inherit.
	misses, carried []float64
	shifts          []shift

	// finest is the least share of a move that the carried errors and the rounding
	// amount to, and excess the most by which a miss that passed exceeded them.
	finest, excess float64
}

// A shift bounds the norm of a matrix, whose columns are how an iterate moves with
// one error after another.
type shift struct {
	frobenius, columnSum float64
	rowSums              []float64
}

// add takes the sizes of a column's entries.
func (s *shift) add(column []float64) {
	if s.rowSums == nil {
		s.rowSums = make([]float64, len(column))
	}
	floats.Add(s.rowSums, column)
	s.frobenius, s.columnSum = math.Hypot(s.frobenius, norm(column)), max(s.columnSum, floats.Sum(column))
}

func (s *shift) norm() float64 {
	return min(s.frobenius, math.Sqrt(s.columnSum)*math.Sqrt(floats.Norm(s.rowSums, math.Inf(1))))
}

// replay requires each iterate to be the method's step from the one before. A
// fault can hide in the rounding of every step, but it adds up along the path
// while the rounding does not, so replay then repeats longer stretches.
func (a *auditor) replay(ctx context.Context) ([]Check, error) {
	stepper, err := a.newStepper(1)
	if err != nil {
		return nil, err
	}
	p := &replayer{observer: a.newObserver(), stepper: stepper}
	step := newCheck("step", check.Exact, "each iterate is the method's step from the one before")
	if err := p.follow(ctx, &step, 0); err != nil || step.suspect {
		return []Check{step}, err
	}
	if !slices.ContainsFunc(a.runs, func(r *run) bool { return a.computing(r, 1) < r.rounding[0]+r.rounding[r.steps()] }) {
		return []Check{step}, nil // no stretch would tell more than a step does
	}
	path := newCheck("path", check.Exact, "the path is the method's")
	if err := p.follow(ctx, &path, 4); err != nil || step.violated() && !(path.Step < step.Step) {
		return []Check{step}, err
	}
	return []Check{step, path}, nil
}

// follow cuts each run into stretches. One ends where the state is known again,
// once the errors that it may have gathered are a multiple of the rounding.
func (p *replayer) follow(ctx context.Context, c *Check, multiple float64) error {
	p.finest, p.excess = math.Inf(1), 1
	for k, r := range p.runs {
		from, to := p.startOf(r), p.startOf(r)
		p.carried = p.carried[:0]
		for gathered := 0.0; to.t < r.steps() && !c.violatedBy(r, from.t+1); {
			if err := p.advance(r, &to); err != nil {
				return err
			}
			gathered += p.computing(r, to.t)
			p.carried = append(p.carried, from.doubts[0]+gathered)
			if to.t < r.steps() && from.known() && (!to.known() || gathered < multiple*r.rounding[to.t]) {
				continue
			}
			if err := p.compare(ctx, c, r, &from); errors.Is(err, sim.ErrNoConvergence) {
				c.distrust("step %d could not be repeated: %v", r.first+to.t, err)
				break
			} else if err != nil {
				return err
			}
			gathered, p.carried = 0, p.carried[:0]
			from.copy(&to)
			progress.Report(ctx, "repeating steps", (float64(k)+float64(to.t)/float64(r.steps()))/float64(len(p.runs)))
		}
	}
	if finest := p.finest * p.excess; c.Status == Held && finest > p.allowed.coarsest {
		c.Status, c.Why = Inconclusive, "the iterates move too little beside their rounding; log more digits, or start farther from the equilibrium"
	} else if c.Status == Held && finest > 1e-3 {
		c.Why += fmt.Sprintf(", to within %.2g%% of a move", 100*finest)
	}
	return nil
}

// compare judges one stretch.
func (p *replayer) compare(ctx context.Context, c *Check, r *run, from *state) error {
	if !from.known() {
		return nil
	}
	p.path, p.misses, p.shifts = p.path[:0], p.misses[:0], p.shifts[:0]
	p.stepper.set(from)
	for i := range p.carried {
		x, err := p.stepper.advance(ctx, r, from.t+1+i)
		if err != nil {
			return err
		}
		p.path, p.misses, p.shifts = append(p.path, x...), append(p.misses, distance(x, p.at(r, from.t+1+i))), append(p.shifts, shift{})
	}
	// Steps that expand, and momentum, magnify errors. Each way of doing so costs
	// a replay, so they are tried only while a miss is unexplained.
	stray := p.judge(r, from)
	for way := 0; stray >= 0 && way < len(from.registers)*p.dim; way++ {
		if err := p.magnify(ctx, r, from, way%len(from.registers), way/len(from.registers)); err != nil {
			return err
		}
		stray = p.judge(r, from)
	}
	if t := from.t + 1 + stray; stray >= 0 && !c.violatedBy(r, t) {
		miss, allowed := p.misses[stray], p.allowedAt(r, from, stray)
		if len(p.misses) == 1 {
			c.violate(r, t, "the iterate is %.3g away from the method's step, where rounding explains %.2g: expected %s, found %s",
				miss, allowed, text.Point(p.path), text.Point(p.at(r, t)))
		} else {
			c.violate(r, t, "small errors add up: from step %d, the path strays from the method's by up to %.3g, where rounding explains %.2g; is the step size right?",
				r.first+from.t, slices.Max(p.misses), allowed)
		}
		c.miss, c.Departure = miss/float64(stray+1), p.departure(r, from, stray)
	}
	return nil
}

// departure returns the stretch and a few steps around it, in the coordinate in
// which its stray iterate is farthest off.
func (p *replayer) departure(r *run, from *state, stray int) *Departure {
	const around, most = 5, 1000
	off := floats.SubTo(make([]float64, p.dim), p.path[stray*p.dim:][:p.dim], p.at(r, from.t+1+stray))
	axis := floats.MaxIdx(floats.MulTo(off, off, off))
	d := &Departure{Coordinate: p.names[axis]}
	for t := max(from.t-around, 0); t <= min(from.t+len(p.misses)+around, r.steps()); t += len(p.misses)/most + 1 {
		logged, expected := p.at(r, t)[axis], math.NaN()
		if i := t - from.t - 1; i == -1 {
			expected = logged
		} else if 0 <= i && i < len(p.misses) {
			expected = p.path[i*p.dim+axis]
		}
		d.Steps, d.Logged, d.Expected = append(d.Steps, float64(r.first+t)), append(d.Logged, logged), append(d.Expected, expected)
	}
	return d
}

// allowedAt returns how far iterate i of the stretch may be from the method's.
func (p *replayer) allowedAt(r *run, from *state, i int) float64 {
	return r.rounding[from.t+1+i] + max(p.carried[i], 2*p.shifts[i].norm())
}

// judge returns the first iterate of the stretch that is too far off, or -1.
func (p *replayer) judge(r *run, from *state) (stray int) {
	for i, miss := range p.misses {
		if !(miss <= p.allowedAt(r, from, i)) {
			return i
		}
		plain := r.rounding[from.t+1+i] + p.carried[i]
		if miss > plain {
			p.excess = max(p.excess, miss/plain)
		}
		if moved := distance(p.path[i*p.dim:][:p.dim], from.registers[0]); moved > 0 {
			p.finest = min(p.finest, plain/moved)
		}
	}
	return -1
}

// magnify adds to the shifts what comes of errors along one axis of one register.
// It keeps the farthest so far, since a chaotic path may come back by chance.
func (p *replayer) magnify(ctx context.Context, r *run, from *state, register, axis int) error {
	farthest, exact := make([]float64, len(p.path)), from.registers[register][axis]
	for _, sign := range []float64{1, -1} {
		from.registers[register][axis] += sign * from.doubts[register]
		p.stepper.set(from)
		from.registers[register][axis] = exact
		for i := range p.shifts {
			t := from.t + 1 + i
			x, err := p.stepper.advance(ctx, r, t)
			if err != nil {
				return err
			}
			if register == 0 {
				x[axis] += sign * p.computing(r, t)
			}
			for j, v := range x {
				k := i*p.dim + j
				if moved := math.Abs(v - p.path[k]); numeric.Finite(moved) {
					farthest[k] = max(farthest[k], moved)
				}
				if i > 0 {
					farthest[k] = max(farthest[k], farthest[k-p.dim])
				}
			}
		}
	}
	for i := range p.shifts {
		p.shifts[i].add(farthest[i*p.dim:][:p.dim])
	}
	return nil
}
