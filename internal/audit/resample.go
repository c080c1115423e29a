package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

// enoughSteps is how many noisy steps, over all runs, it takes to pass their checks.
const enoughSteps = 1000

// strides are how many steps are taken as one, in turn. Over several steps the
// noise outgrows the rounding, and a hidden state has time to show.
var strides = []int{1, 8, 64}

// resample checks a noisy trace against steps drawn from each of its states.
func (a *auditor) resample(ctx context.Context) (checks []Check, err error) {
	for _, stride := range strides {
		s, err := a.sample(ctx, stride)
		if err != nil {
			return nil, err
		}
		if found := s.conclude(); checks == nil || statusOf(found) == Violated || statusOf(found) == Held && statusOf(checks) != Held {
			checks = found
		}
		if statusOf(checks) == Violated || s.jump.suspect || 2*s.clear >= s.steps+s.hidden {
			break
		}
	}
	return checks, nil
}

// A sampler makes one pass over a noisy trace.
type sampler struct {
	*observer

	stride      int
	stepper     *stepper
	suspicion   *suspicion
	mean, noise *panel
	jump        Check

	steps, hidden int     // examined, and left out
	clear, moving int     // examined steps whose noise is far above the rounding, and others whose length is
	blur          float64 // the sum, over the clear ones, of the rounding over the noise
	// The sums of the squared departures, of the logged steps and of a rival.
	loggedScatter, drawnScatter float64

	// The step at hand. A column of departures is a draw less their center, and the
	// last is the logged step. They and the doubts are in units of about their length.
	run                *run
	t                  int
	departures, turned dense.Matrix
	doubt, floor       float64

	center, features, direction, bearing []float64
	measures, sizes                      [field]float64
}

func (a *auditor) sample(ctx context.Context, stride int) (*sampler, error) {
	stepper, err := a.newStepper(field)
	if err != nil {
		return nil, err
	}
	level := falseAlarmRate / 2 / float64(2*len(strides))
	vector := func() []float64 { return make([]float64, a.dim) }
	s := &sampler{
		observer: a.newObserver(), stride: stride, stepper: stepper, suspicion: newSuspicion(a.dim, 1+2*a.dim),
		mean: newMeanPanel(a.names, level), noise: newNoisePanel(a.names, level), jump: newCheck("step", check.Sampled, ""),
		departures: dense.New(a.dim, field), turned: dense.New(a.dim, field),
		center: vector(), features: make([]float64, 1+2*a.dim), direction: vector(), bearing: vector(),
	}
	states, lasts, spans := make([]state, len(a.runs)), dense.New(len(a.runs), a.dim), 0
	for k, r := range a.runs {
		states[k], spans = a.startOf(r), spans+(r.steps()+stride-1)/stride
	}
	const renewal = 64 // steps
	for t, k := range a.inOrder {
		r, from := a.runs[k], &states[k]
		switch {
		case (t-1)%stride != 0:
		case !from.known():
			s.hidden++
		default:
			if err := s.examine(ctx, r, from, lasts.Row(k)); errors.Is(err, sim.ErrNoConvergence) {
				s.jump.distrust("step %d could not be repeated: %v", r.first+t, err)
				return s, nil
			} else if err != nil {
				return nil, err
			}
			if s.steps++; s.steps%renewal == 0 {
				progress.Report(ctx, "drawing steps", float64(s.steps+s.hidden)/float64(spans))
				s.mean.renew(renewal / float64(spans))
				s.noise.renew(renewal / float64(spans))
			}
		}
		if err := s.advance(r, from); err != nil || s.mean.violated() && s.noise.violated() {
			return s, err
		}
	}
	return s, nil
}

func (s *sampler) conclude() []Check {
	checks, discerning := []Check{s.mean.Check, s.noise.Check}, []int{s.clear + s.moving, s.clear}
	for i := range checks {
		c := &checks[i]
		c.scatter = s.loggedScatter/s.drawnScatter - 1.0/rivals // which is the center's share
		switch {
		case c.violated():
			continue
		case s.steps < enoughSteps:
			c.Status, c.Why = Inconclusive, fmt.Sprintf("too few runs to tell: a noisy method takes %d steps in all, and the trace has %d", enoughSteps, s.steps)
		case discerning[i] < min(enoughSteps, s.steps/2):
			c.Status, c.Why = Inconclusive, "the rounding of the iterates hides their noise; log more digits"
		case s.clear > 0:
			const standardErrors = 10 // about how many a fault must reach to be caught
			c.Why += fmt.Sprintf(", to within about %.2g of a step's deviation", standardErrors/math.Sqrt(float64(s.clear))+s.blur/float64(s.clear))
		}
		if s.stride > 1 {
			c.Why += fmt.Sprintf("; %d steps were taken as one", s.stride)
		}
		if s.hidden > 0 {
			c.Why += fmt.Sprintf("; %d of %d steps were left out, since the iterates do not reveal the method's state", s.hidden, s.hidden+s.steps)
		}
	}
	if s.jump.Status != Held {
		checks = append(checks, s.jump)
	}
	return checks
}

// draw returns a block of the iterates that the method reaches by the step at hand.
func (s *sampler) draw(ctx context.Context, from *state) (block []float64, err error) {
	s.stepper.set(from)
	for t := from.t + 1; t <= s.t && err == nil; t++ {
		block, err = s.stepper.advance(ctx, s.run, t)
	}
	if err == nil && !numeric.Finite(vec.Sum(block)) {
		err = fmt.Errorf("%w: the method has no finite step there", sim.ErrNoConvergence)
	}
	return block, err
}

func (s *sampler) examine(ctx context.Context, r *run, from *state, last []float64) error {
	s.run, s.t = r, min(from.t+s.stride, r.steps())
	inherited, err := s.inherited(r, from, s.t)
	if err != nil || !numeric.Finite(inherited) {
		return err
	}
	block, err := s.draw(ctx, from)
	if err != nil {
		return err
	}
	for i, v := range s.at(r, s.t) {
		block[i*field+rivals] = v
	}
	vec.RowSums(s.center, block)
	vec.Scale(s.center, 1.0/field, s.center)
	d := s.departures.Data
	vec.SubVector(d, block, s.center)
	// The floor may not use the doubt about the logged step, which grows with it.
	floor := 4 * (inherited + from.doubts[0])
	unit := max(norm(d)/math.Sqrt(field), floor, 1e-300)
	vec.Scale(d, 1/unit, d)
	s.doubt, s.floor = (inherited+s.auditor.doubt(r, s.t))/unit, max(floor/unit, 1e-14)

	s.features[0] = 1
	floats.SubTo(s.features[1:][:s.dim], from.registers[0], s.at(s.runs[0], 0))
	floats.SubTo(s.features[1+s.dim:], from.registers[0], s.at(r, max(from.t-s.stride, 0)))
	s.betOnMean(from, last, unit)
	s.betOnNoise()
	s.measureScatter(from, unit)
	err = s.lookForJump(ctx, from, unit)
	s.suspicion.note(s.departures, s.features, 25*s.floor)
	return err
}

// betOnMean is given the run's last departure, and replaces it.
func (s *sampler) betOnMean(from *state, last []float64, unit float64) {
	along := func(i int, drift []float64, spent int) {
		s.suspicion.precision.Apply(s.bearing, drift)
		if length := norm(s.bearing); length > 1e-300 && numeric.Finite(length) {
			floats.Scale(1/length, s.bearing)
			vec.Product(s.measures[:], nil, s.bearing, s.departures.Data, field)
			s.mean.bet(s.run, s.t, i, s.measures[spent:], s.doubt, s.floor)
		}
	}
	// The rivals that show the way of the step take no part in that bet, or a wrong
	// variance would pass for a wrong mean.
	const pilots = 4
	for i, x := range from.registers[0] {
		s.direction[i] = s.center[i] - x + unit*floats.Sum(s.departures.Row(i)[:pilots])/pilots
	}
	along(alongStep, s.direction, pilots)
	along(alongLastMove, s.features[1+s.dim:], 0)
	for i := range s.dim {
		s.mean.bet(s.run, s.t, meanAxes+i, s.departures.Row(i), s.doubt, s.floor)
	}
	s.suspicion.drift.Apply(s.direction, s.features)
	along(alongPredicted, s.direction, 0)
	along(alongLastDeparture, last, 0)
	for i := range last {
		last[i] = s.departures.Row(i)[rivals]
	}
}

// lengthsOf sets the measures to the lengths of a block's columns, by the method's noise.
func (s *sampler) lengthsOf(block []float64) {
	vec.Product(s.turned.Data, nil, s.suspicion.basis.Data, block, field)
	vec.ColumnDots(s.measures[:], s.turned.Data, s.turned.Data)
	vec.Sqrt(s.measures[:], s.measures[:])
}

// betOnNoise leaves the departures' lengths in the measures.
func (s *sampler) betOnNoise() {
	s.lengthsOf(s.departures.Data)
	s.noise.bet(s.run, s.t, asAWhole, s.measures[:], s.doubt*s.suspicion.stretch, s.floor*s.suspicion.stretch)
	along := func(i int, row []float64, stretch float64) {
		vec.Abs(s.sizes[:], row)
		s.noise.bet(s.run, s.t, i, s.sizes[:], s.doubt*stretch, s.floor*stretch)
	}
	if s.dim == 1 {
		return
	}
	for i := range s.dim {
		along(noiseAxes+i, s.departures.Row(i), 1)
	}
	along(whereWidest, s.turned.Row(s.dim-1), s.suspicion.lengths[s.dim-1])
	along(whereNarrowest, s.turned.Row(0), s.suspicion.lengths[0])
}

// measureScatter compares the rivals' scatter about their own center with the
// rounding, and with the logged step's.
func (s *sampler) measureScatter(from *state, unit float64) {
	logged := 0.0
	for i := range s.dim {
		v := s.departures.Row(i)[rivals]
		logged += v * v
	}
	drawn := max(vec.Dot(s.departures.Data, s.departures.Data)-logged*field/rivals, 0) / (rivals - 1)
	s.loggedScatter += logged * field * field / (rivals * rivals) * unit * unit
	s.drawnScatter += drawn * unit * unit
	if spread := math.Sqrt(drawn); spread > 10*s.doubt {
		s.clear, s.blur = s.clear+1, s.blur+s.doubt/spread
	} else if distance(s.center, from.registers[0]) > 100*s.doubt*unit {
		s.moving++
	}
}

// lookForJump finds a single wild step, which the bets, being bounded, would miss.
// It convicts only if the step is linear in normal noise: any other may have rare large outcomes.
func (s *sampler) lookForJump(ctx context.Context, from *state, unit float64) error {
	const draws, beyond = 4096, 3
	reach := (s.measures[rivals]*field/rivals - s.doubt*s.suspicion.stretch) / beyond
	if s.jump.Status != Held || slices.Max(s.measures[:rivals]) >= reach {
		return nil
	}
	// The logged step is to be measured from the rivals' center, which it does not pull.
	for i := range s.dim {
		s.center[i] -= unit * s.departures.Row(i)[rivals] / rivals
	}
	for range draws / field {
		block, err := s.draw(ctx, from)
		if err != nil {
			return err
		}
		vec.SubVector(block, block, s.center)
		if s.lengthsOf(block); slices.Max(s.measures[:])/unit >= reach {
			return nil
		}
	}
	const finding = "the iterate is %.3g away from the method's mean step, over %d times as far as any of %d draws"
	miss := distance(s.at(s.run, s.t), s.center)
	if s.problem.Affine() && s.traits.Linear != nil {
		s.jump.violate(s.run, s.t, finding, miss, beyond, draws)
		s.jump.Run, s.jump.miss = s.run.name, miss
	} else {
		s.jump.distrust("at step %d, "+finding+"; that is a fault or a very rare outcome", s.run.first+s.t, miss, beyond, draws)
	}
	return nil
}
