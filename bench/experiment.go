package bench

import (
	"fmt"
	"math"
	"sort"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	replicas = 32
	seed     = 1
	l1Weight = 0.1
	boxReach = 2 // the box is [−2, 2]²
)

// An Experiment is a run to be continued until its error stays under a target.
type Experiment struct {
	// Run measures the gap if its Gap is set, and otherwise the squared distance.
	// Its Steps is the least that is run.
	Run    sim.Run
	Target float64
	// Bound is theory's N(ε): samples, or deployments if the method draws none.
	Bound float64
}

// Experiment returns the workload's problem, with the method on the schedule
// that theory prescribes. Where theory has none, the error matches
// [theory.ErrHypothesis].
func (w Workload) Experiment() (Experiment, error) {
	err := theory.Require(w.Kappa >= 1 && w.Rho >= 0 && w.Sigma >= 0 && w.Epsilon > 0, "kappa >= 1, rho >= 0, sigma >= 0 and eps > 0",
		theory.Is("kappa", w.Kappa), theory.Is("rho", w.Rho), theory.Is("sigma", w.Sigma), theory.Is("eps", w.Epsilon))
	if err != nil {
		return Experiment{}, err
	}
	c := theory.Constants{Alpha: 1, L: w.Kappa, GammaBeta: w.Rho, Sigma2: w.Sigma * w.Sigma}
	if w.Method == "dual-averaging" {
		c.Lambda = c.Alpha // it is undefined without a ridge
	}
	e := Experiment{Target: w.Epsilon, Run: sim.Run{Start: []float64{0, 0}, Seed: seed, Workers: 1}}
	if w.Sigma > 0 {
		e.Run.Replicas = replicas
	}
	e.Run.Problem, e.Run.Equilibrium = w.problem(c.Lambda)
	if e.Run.Method, err = sim.NewMethod(w.Method, e.Run.Problem, sim.Options{Constants: &c}); err != nil {
		return Experiment{}, err
	}
	gap, err := e.Run.Problem.Gap(e.Run.Equilibrium)
	if err != nil {
		return Experiment{}, err
	}
	start := theory.Start{Distance2: vec.SquaredDistance(e.Run.Start, e.Run.Equilibrium), Gap: gap(e.Run.Start)}
	if err := e.tune(c, start); err != nil {
		return Experiment{}, err
	}
	return e, nil
}

// problem plants the equilibrium by solving its optimality condition for the mean.
func (w Workload) problem(ridge float64) (_ sim.Problem, equilibrium []float64) {
	penalty := sim.Penalty{Ridge: ridge}
	if w.Regularized {
		penalty.L1, penalty.Lower, penalty.Upper = l1Weight, []float64{-boxReach, -boxReach}, []float64{boxReach, boxReach}
	}
	// The data are scaled so that both coordinates of the gradient see the same feedback and noise.
	scaled := func(v float64) [][]float64 { return [][]float64{{v, 0}, {0, v / w.Kappa}} }
	data := sim.Location{Feedback: scaled(w.Rho)}
	if w.Sigma > 0 {
		// Bounded noise bounds the gradients, as the online methods need.
		data.Scale, data.Noise = scaled(w.Sigma/math.Sqrt2), sim.Rademacher{}
	}
	equilibrium = []float64{1, 1 / math.Sqrt(w.Kappa)}
	for i, curvature := range []float64{1, w.Kappa} {
		data.Mean = append(data.Mean, math.FMA(curvature-w.Rho+ridge, equilibrium[i], penalty.L1)/curvature)
	}
	loss := sim.Quadratic{Hessian: [][]float64{{1, 0}, {0, w.Kappa}}}
	return sim.Problem{Loss: loss, Map: data, Regularizer: penalty}, equilibrium
}

// tune sets the schedule, the kind of error and the bound.
func (e *Experiment) tune(c theory.Constants, start theory.Start) error {
	distance := math.Sqrt(start.Distance2)
	switch method := e.Run.Method.(type) {
	case sim.RepeatedMinimization:
		return e.contract(math.Sqrt(e.Target), func(t int) (float64, error) { return theory.RetrainingDistance(c, distance, t) })
	case sim.ProxPoint:
		step := 1 / c.Alpha
		e.Run.Schedule = sim.Constant(step)
		return e.contract(math.Sqrt(e.Target), func(t int) (float64, error) { return theory.ProxPointDistance(c, step, distance, t) })
	case sim.RGD:
		step := 1 / c.L
		e.Run.Schedule, c.Sigma2 = sim.Constant(step), 0
		return e.contract(e.Target, func(t int) (float64, error) { return theory.SGDistance2(c, step, start.Distance2, t) })
	case sim.SG, sim.Clipped: // at these steps the clip is all but idle
		return e.follow(theory.ModelDistancePlan(c, theory.GradientModel(c), start, e.Target))
	case sim.StochasticProxPoint:
		return e.follow(theory.ModelDistancePlan(c, theory.ProxPointModel(c), start, e.Target))
	case sim.ASG:
		e.Run.Gap = true
		return e.follow(theory.AcceleratedPlan(c, start, e.Target))
	case sim.Inexact:
		return e.follow(theory.InexactDistancePlan(c, theory.GradientModel(c), start, e.Target))
	case sim.OnlineProxGradient, sim.FTRL, sim.DualAveraging:
		e.Run.Method, e.Run.Gap = sim.Averaged{Method: method}, true
		return e.online(c)
	default:
		return fmt.Errorf("the method %T has no workload", method)
	}
}

func (e *Experiment) follow(plan theory.Plan, err error) error {
	e.Run.Schedule, e.Run.Steps, e.Bound = sim.Staged(plan.Schedule), plan.Schedule.Deployments(), plan.SampleBound
	return err
}

// contract finds the first step at which a falling bound reaches the target.
func (e *Experiment) contract(target float64, bound func(t int) (float64, error)) error {
	if _, err := bound(0); err != nil {
		return err
	}
	e.Run.Steps = sort.Search(math.MaxInt32, func(t int) bool {
		value, _ := bound(t) // the hypotheses do not depend on t
		return value <= target
	})
	e.Bound = float64(e.Run.Steps)
	return nil
}

// online bounds the samples through the regret, for which the box bounds the gradients.
func (e *Experiment) online(c theory.Constants) error {
	penalty, _ := e.Run.Problem.Penalty()
	if err := theory.Require(penalty.Constrained(), "a box, which bounds the gradients"); err != nil {
		return err
	}
	// At the equilibrium the loss's gradient balances the penalty's, and no point is further from there than this.
	diameter := 2 * penalty.Reach(len(e.Run.Start))
	gradient := math.FMA(c.L+c.Lambda, diameter, math.Sqrt(c.Sigma2)+2*l1Weight)
	scale, err := theory.Regret(c.Alpha, gradient, 0, 1) // the start minimizes the penalty
	if c.Lambda > 0 {
		scale, err = theory.DualAveragingRegret(c.Lambda, gradient, 1)
	}
	if err != nil {
		return err
	}
	samples, err := theory.OnlineSamples(c, scale, e.Target)
	// The bound is far too slack to run to.
	e.Run.Steps, e.Bound = int(4*c.Kappa()), float64(samples)
	return err
}
