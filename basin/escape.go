package basin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
)

const (
	defaultSteps    = 1000
	defaultReplicas = 10_000
	// MaxReplicas limits an [Update].
	MaxReplicas = 10_000_000
	// Confidence is the least chance that an [Escape]'s interval holds the probability.
	Confidence = 0.95
)

// An Update is the discrete form of a flow, x⁺ = x − h(F(x) + η), with F + g in
// place of F under [flow.PRM].
type Update struct {
	Step float64 `json:"step"` // h
	// Deviation, if positive, makes η normal with this standard deviation in each
	// coordinate. Otherwise repeated gradient descent on a problem with outcomes
	// draws one outcome a step, and any other update has no noise.
	Deviation float64 `json:"deviation"`
	Steps     int     `json:"steps"`    // zero means 1,000
	Replicas  int     `json:"replicas"` // zero means 10,000
	Seed      uint64  `json:"seed"`
}

func (u Update) validate() error {
	switch {
	case u.Step <= 0 || !numeric.Finite(u.Step):
		return fmt.Errorf("the step must be finite and positive, but is %g", u.Step)
	case u.Deviation < 0 || !numeric.Finite(u.Deviation):
		return fmt.Errorf("the noise must be finite and not negative, but is %g", u.Deviation)
	case u.Steps < 0:
		return fmt.Errorf("the number of steps must be positive, but is %d", u.Steps)
	case u.Replicas < 0 || u.Replicas > MaxReplicas:
		return fmt.Errorf("the number of replicas must be from 1 to %d, but is %d", MaxReplicas, u.Replicas)
	}
	return nil
}

// Noise names the source of an update's randomness.
type Noise string

// The sources of noise.
const (
	NoNoise       Noise = "none"
	NormalNoise   Noise = "normal"
	SamplingNoise Noise = "sampling"
)

// An Escape is the observed chance that an update, after its steps, has left
// the flow's basin in which it started.
type Escape struct {
	Update
	Noise Noise     `json:"noise"`
	Start []float64 `json:"start"`
	// Attractor is the fate of the start under the flow. If that is no attractor,
	// there is no basin to leave, and the probability is undefined.
	Attractor   int             `json:"attractor"`
	Left        int             `json:"left"` // replicas
	Probability number.Float    `json:"probability"`
	Interval    [2]number.Float `json:"interval"` // Clopper and Pearson's, at [Confidence]
}

// Escape runs an update from a start, given the flow's attractors, and follows
// the flow from where each replica ends.
func (s *System) Escape(ctx context.Context, kind flow.Kind, attractors []Attractor, start []float64, update Update) (Escape, error) {
	if err := cmp.Or(update.validate(), s.checkPoint("start", start)); err != nil {
		return Escape{}, err
	}
	if len(attractors) == 0 {
		return Escape{}, errors.New("an escape needs an attractor")
	}
	update.Steps, update.Replicas = cmp.Or(update.Steps, defaultSteps), cmp.Or(update.Replicas, defaultReplicas)
	e := Escape{Update: update, Start: start, Probability: number.Undefined(), Interval: [2]number.Float{number.Undefined(), number.Undefined()}}
	switch {
	case update.Deviation > 0:
		e.Noise = NormalNoise
	case s.noisy && kind == flow.RGD:
		e.Noise = SamplingNoise
	default:
		e.Noise, e.Replicas = NoNoise, 1
	}
	run := s.newSimulation(kind, attractors, 1)
	run.Workers = 1
	own, err := run.fates(ctx, [][]float64{start})
	if err != nil {
		return Escape{}, err
	}
	if e.Attractor = own[0]; e.Attractor < 0 {
		return e, nil
	}
	const width = flow.MaxLanes
	left := 0 // apart from e, which the workers copy
	err = parallel.Fold(ctx, (e.Replicas+width-1)/width, 0, func(ctx context.Context, _, block int) ([]int, error) {
		ends, err := s.walk(ctx, kind, e, uint64(block), min(width, e.Replicas-block*width))
		if err != nil {
			return nil, err
		}
		return run.fates(ctx, slices.DeleteFunc(ends, func(x []float64) bool { return !numeric.AllFinite(x...) }))
	}, func(block int, fates []int) error {
		stayed := slices.DeleteFunc(fates, func(fate int) bool { return fate != e.Attractor })
		left += min(width, e.Replicas-block*width) - len(stayed)
		return nil
	})
	e.Left = left
	e.estimate()
	return e, err
}

// walk returns where one block of replicas ends.
func (s *System) walk(ctx context.Context, kind flow.Kind, e Escape, block uint64, width int) ([][]float64, error) {
	points, stream := make([][]float64, width), sim.NewStream(e.Seed, block)
	if e.Noise != SamplingNoise {
		descent := flow.Descent{Risk: s.risk, Kind: kind, Step: e.Step, Deviation: e.Deviation, Seed: stream.Uint64(), Workers: 1}
		ends, err := descent.Ends(ctx, slices.Repeat([][]float64{e.Start}, width), e.Steps)
		for j, end := range ends {
			points[j] = end.X
		}
		return points, err
	}
	// sim.Simulate would stop all replicas once one of them diverged.
	state := &sim.State{Width: width}
	for _, v := range e.Start {
		state.X = append(state.X, slices.Repeat([]float64{v}, width)...)
	}
	runner, err := sim.NewRunner(s.problem, sim.SG{}, state, stream)
	for stage := sim.Constant(e.Step).From(0); err == nil && state.Steps < e.Steps; {
		err = runner.Advance(ctx, &sim.Stage{Stage: stage})
	}
	for i, v := range state.X {
		points[i%width] = append(points[i%width], v)
	}
	return points, err
}

// estimate sets the probability and its interval from the count.
func (e *Escape) estimate() {
	left, stayed := float64(e.Left), float64(e.Replicas-e.Left)
	e.Probability, e.Interval = number.Float(left/(left+stayed)), [2]number.Float{0, 1}
	if e.Noise == NoNoise {
		e.Interval = [2]number.Float{e.Probability, e.Probability}
		return
	}
	const tail = (1 - Confidence) / 2
	if left > 0 {
		e.Interval[0] = number.Float(distuv.Beta{Alpha: left, Beta: stayed + 1}.Quantile(tail))
	}
	if stayed > 0 {
		e.Interval[1] = number.Float(distuv.Beta{Alpha: left + 1, Beta: stayed}.Quantile(1 - tail))
	}
}

func (s *System) checkPoint(name string, x []float64) error {
	if len(x) != s.Dim() || !numeric.AllFinite(x...) {
		return fmt.Errorf("the %s must be finite and of length %d, but is %v", name, s.Dim(), x)
	}
	return nil
}
