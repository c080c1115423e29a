package sampling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/props/internal/faulty"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A linearRun is a run that both the sampler and the moment recursion can take.
type linearRun struct {
	gen.Instance

	Method  string  `json:"method"`
	Average bool    `json:"average,omitempty"`
	Inner   int     `json:"inner,omitempty"` // if set, Method is the inner one of inexact-rm
	Eta     float64 `json:"eta"`
	Decay   bool    `json:"decay,omitempty"` // the step is 4η/(t+4)
	Steps   int     `json:"steps"`
}

var linearHypotheses = []string{"the loss is quadratic and the feedback linear", "the regularizer is at most a ridge"}

func linearRuns(space gen.Space, maxSteps int, methods ...string) check.Family[linearRun] {
	space.Families, space.Regularizers, space.MaxKappa = []gen.Family{gen.Quadratic}, []gen.Terms{0, gen.Ridge}, 100
	return func(d *check.Draw) linearRun {
		r := linearRun{Instance: space.Draw(d)}
		c, methods := r.Constants(), slices.Clone(methods)
		if c.Rho() < 0.45 {
			methods = append(methods, "asg", "asg")
		}
		// The online methods begin with long steps. Past this ratio those amplify
		// rounding, by a factor that grows exponentially with it.
		const overshoot = 6
		if c.L+c.GammaBeta <= overshoot*c.Alpha {
			methods = append(methods, "online-prox-gradient", "ftrl")
		}
		if c.L+c.GammaBeta <= overshoot*c.Lambda {
			methods = append(methods, "dual-averaging", "dual-averaging")
		}
		r.Method, r.Average, r.Inner = check.Pick(d, "method", methods...), d.Bool("average"), check.Pick(d, "inner", 0, 0, 2, 3)
		r.Eta, r.Decay = d.Log("eta", 0.01/c.L, 1/c.L), d.Bool("decay")
		r.Steps = d.Int("steps", 1, maxSteps/max(r.Inner, 1))
		return r
	}
}

func (r linearRun) build() (*gen.Setup, sim.Run, error) {
	s, err := r.Build()
	if err != nil {
		return nil, sim.Run{}, err
	}
	name, options := r.Method, sim.Options{Average: r.Average, Constants: &s.Constants}
	if r.Inner > 0 {
		name, options.Inner, options.InnerSteps = "inexact-rm", r.Method, r.Inner
	}
	method, err := sim.NewMethod(name, s.Problem, options)
	run := s.Run(method, sim.Constant(r.Eta), r.Steps)
	if r.Decay {
		run.Schedule = sim.Decaying{Scale: 4 * r.Eta, Offset: 4}
	}
	run.Mean, run.Gap = true, true
	return s, run, err
}

// A mistake changes the run that the sampler takes, but not the recursion's.
type mistake func(run *sim.Run)

func noMistake(*sim.Run) {}

// inMethod returns the mistake of changing a method, inside any wrappers.
func inMethod(change func(sim.Method) sim.Method) mistake {
	var apply func(sim.Method) sim.Method
	apply = func(m sim.Method) sim.Method {
		switch m := m.(type) {
		case sim.Inexact:
			m.Inner = apply(m.Inner)
			return m
		case sim.Averaged:
			m.Method = apply(m.Method)
			return m
		}
		if sim.Deterministic(m) {
			return m
		}
		return change(m)
	}
	return func(run *sim.Run) { run.Method = apply(run.Method) }
}

func inMap(tamper tampering) mistake {
	return func(run *sim.Run) {
		run.Problem.Risk, _ = run.Problem.Population() // of the map as it should be
		run.Problem.Map = tamper(run.Problem.Map)
	}
}

// compare takes a run both ways.
func compare(run sim.Run, wrong mistake) (sampled, want *sim.Result, err error) {
	exactly := run
	exactly.Finals = false
	want, exactErr := exact.Simulate(context.Background(), exactly)
	wrong(&run)
	sampled, err = sim.Simulate(context.Background(), run)
	if err := cmp.Or(exactErr, err); err != nil {
		return nil, nil, err
	}
	if sampled.Diverged || want.Diverged {
		return nil, nil, errors.New("the run diverged")
	}
	return sampled, want, nil
}

func planted(run func(*check.Pass, linearRun, mistake) error, kind check.FaultKind, name, title string, wrong mistake) check.Fault[linearRun] {
	return check.Fault[linearRun]{
		Name: name, Kind: kind, Title: title, Run: func(p *check.Pass, r linearRun) error { return run(p, r, wrong) },
	}
}

var simulatorMean = &check.Claim[linearRun]{
	Info: check.Info{
		ID:         "simulator-mean",
		Title:      "without noise, every linear method follows the moment recursion",
		Statement:  "x_t, |x_t − x̄|², gap(x_t) and the number of samples equal the recursion's, at every t",
		Hypotheses: append([]string{"σ² = 0"}, linearHypotheses...),
		Source:     source,
		Note: "The simulator runs the method; the recursion multiplies matrices derived from its definition. " +
			"An equality sees mistakes that are too small to break a rate.",
		Origin:   check.Derived,
		Evidence: check.Exact,
	},
	Family: linearRuns(gen.Space{Noiseless: true}, 24, "sg", "stochastic-prox-point", "rgd", "prox-point", "repeated-minimization"),
	Run:    func(p *check.Pass, r linearRun) error { return checkMean(p, r, noMistake) },
	Faults: []check.Fault[linearRun]{
		planted(checkMean, check.AlgorithmFault, "stale-sample", "samples at the previous iterate", inMethod(faulty.StaleSample)),
		planted(checkMean, check.AlgorithmFault, "response-twice", "applies the response twice", inMap(twice)),
		planted(checkMean, check.AlgorithmFault, "momentum-coefficient", "tunes the momentum to a modulus 1% too large",
			inMethod(func(m sim.Method) sim.Method {
				if asg, ok := m.(sim.ASG); ok {
					return sim.ASG{Modulus: 1.01 * asg.Modulus}
				}
				return m
			})),
		planted(checkMean, check.AlgorithmFault, "averaging-weights", "leaves the start out of the average", func(run *sim.Run) {
			if m, ok := run.Method.(sim.Averaged); ok && m.Weight == (sim.RunningMean{}) {
				run.Method = sim.Averaged{Method: m.Method, Weight: sim.RunningMean{From: 1}}
			}
		}),
		planted(checkMean, check.AlgorithmFault, "early-stop", "ends each inner solve one step early", func(run *sim.Run) {
			if m, ok := run.Method.(sim.Inexact); ok {
				run.Method = sim.Inexact{Inner: m.Inner, Steps: m.Steps - 1}
			}
		}),
		planted(checkMean, check.AlgorithmFault, "schedule-off-by-one", "begins a decaying schedule at t = 1", func(run *sim.Run) {
			if s, ok := run.Schedule.(sim.Decaying); ok {
				run.Schedule = sim.Decaying{Scale: s.Scale, Offset: s.Offset + 1}
			}
		}),
	},
}

func checkMean(p *check.Pass, r linearRun, wrong mistake) error {
	s, run, err := r.build()
	if err != nil {
		return err
	}
	run.Replicas = 3 // so that the block kernels run
	sampled, recursion, err := compare(run, wrong)
	if err != nil {
		return err
	}
	for i, want := range recursion.Points {
		got, t := sampled.Points[i], float64(want.T)
		coordinate := p.Bound("iterate", s.DistanceFloor())
		for j, center := range s.Equilibrium {
			coordinate.Equal(t, got.Mean[j]-center, want.Mean[j]-center)
		}
		p.Bound("distance", s.Distance2Floor(want.Dist2)).Equal(t, got.Dist2, want.Dist2)
		p.Bound("gap", s.GapFloor(want.Dist2)).Equal(t, got.Gap, want.Gap)
		p.Bound("samples", 0).Equal(t, float64(got.Samples), float64(want.Samples))
	}
	return nil
}

const replicas = 4096

var simulatorMoments = &check.Claim[linearRun]{
	Info: check.Info{
		ID:    "simulator-moments",
		Title: "sampled runs have the errors of the moment recursion",
		Statement: "E |x_t − x̄|² equals the recursion's value\nE gap(x_t) equals the recursion's value\n" +
			"E |x_t − x′_t|²/2 = tr Cov x_t, for two replicas of one block, or of two",
		Hypotheses: linearHypotheses,
		Source:     source,
		Note: "Each equality is a betting test from above and one from below; the last line would fail if replicas shared " +
			"random numbers. Testing from below needs a fourth moment, so Student noise is tested from above only.",
		Origin:   check.Derived,
		Evidence: check.Sampled,
	},
	Family: linearRuns(gen.Space{MaxDim: 3, Noisy: true}, 6, "sg", "stochastic-prox-point"),
	Run:    func(p *check.Pass, r linearRun) error { return checkMoments(p, r, noMistake) },
	Faults: []check.Fault[linearRun]{
		planted(checkMoments, check.SamplerFault, "high-variance", "the variance is 20% too high", inMap(distorted(1.2, 0))),
		planted(checkMoments, check.SamplerFault, "biased", "the mean is off by a quarter of a standard deviation", inMap(distorted(1, 0.25))),
		planted(checkMoments, check.SamplerFault, "shared-by-replicas", "the replicas of a block share their random numbers", inMap(sharedByReplicas)),
		planted(checkMoments, check.SamplerFault, "shared-by-blocks", "every block has the same random stream", func(run *sim.Run) {
			inMap(sharedByBlocks(run.Seed))(run)
		}),
		planted(checkMoments, check.AlgorithmFault, "stale-sample", "samples at the previous iterate", inMethod(faulty.StaleSample)),
	},
}

func checkMoments(p *check.Pass, r linearRun, wrong mistake) error {
	s, run, err := r.build()
	if err != nil {
		return err
	}
	if sim.Deterministic(run.Method) {
		return fmt.Errorf("%s draws no samples", r.Method)
	}
	run.Every = run.Steps
	// From the equilibrium the mean error stays zero, which leaves the variance.
	centered := run
	centered.Start = s.Equilibrium
	variance, err := exact.Simulate(context.Background(), centered)
	if err != nil {
		return err
	}
	run.Replicas, run.Seed, run.Finals = replicas, p.Seed(), true
	sampled, recursion, err := compare(run, wrong)
	if err != nil {
		return err
	}

	// An error is a sum of squares of terms m + w, whose kurtosis is bounded like
	// the noise's if w is symmetric, and by Minkowski's inequality otherwise.
	want, spread, x := recursion.Last(), kurtosisBound(s.Problem.Map), make([]float64, replicas)
	if r.Noise == gen.Discrete {
		spread += 2*math.Sqrt(spread) + 1
	}
	for k, replica := range sampled.Replicas {
		x[k] = replica.Dist2
	}
	last, floor := float64(want.T), s.Distance2Floor(want.Dist2)
	p.Bound("distance", floor).MeanEqual(last, x, want.Dist2, spread)
	for k, replica := range sampled.Replicas {
		x[k] = replica.Gap
	}
	p.Bound("gap", s.GapFloor(want.Dist2)).MeanEqual(last, x, want.Gap, spread)

	x = x[:replicas/4]
	for _, apart := range []int{1, replicas / 2} {
		for k := range x {
			x[k] = vec.SquaredDistance(sampled.Replicas[2*k].X, sampled.Replicas[2*k+apart].X) / 2
		}
		p.Bound("independence", floor).MeanEqual(last, x, variance.Last().Dist2, spread)
	}
	return nil
}
