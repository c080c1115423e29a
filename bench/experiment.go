package bench

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	replicas = 32
	seed     = 1
	l1Weight = 0.1
	boxReach = 2 // the box is [−2, 2]²
	// furtherStages divides the target for a method that no guarantee names, so
	// that its step goes on halving.
	furtherStages = 1 << 10
)

// An Experiment is a run to be continued until its error stays under a target.
type Experiment struct {
	// Run measures the gap if its Gap is set, and otherwise the squared distance.
	// Its Steps is the least that is run.
	Run    sim.Run
	Target float64
	// Bound is theory's N(ε): samples, or deployments if the method draws none. It
	// is 0 if there is none.
	Bound float64
}

// Experiment returns the workload's problem, with the method on the schedule
// that theory prescribes. A method that no guarantee names gets the schedule of
// sg, and no bound. Where the hypotheses fail, the error matches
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
	if seeker, seeks := e.Run.Method.(sim.Seeker); seeks {
		return e.seeking(w, seeker)
	}
	setting := guarantee.Setting(w.facts(c), e.Run)
	if setting.Start, err = guarantee.Start(e.Run.Problem, e.Run.Start, e.Run.Equilibrium); err != nil {
		return Experiment{}, err
	}
	if err := e.follow(setting); err != nil {
		return Experiment{}, err
	}
	return e, nil
}

// facts are known by construction.
func (w Workload) facts(c theory.Constants) theory.Facts {
	f := theory.ExactFacts(c)
	f.Everywhere, f.Nonnegative = true, true
	if w.Regularized {
		// At the equilibrium the loss's gradient balances the penalty's, and no point
		// is further from there than the box's diagonal.
		f.L1, f.Gradient = l1Weight, math.FMA(c.L+c.Lambda, 2*math.Sqrt(2*boxReach*boxReach), w.Sigma+2*l1Weight)
	}
	return f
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

// follow sets the schedule, the kind of error and the bound, from the plan of the
// method's usual guarantee.
func (e *Experiment) follow(s theory.Setting) error {
	g, planned := usual(s)
	// On these problems the clip is all but idle, although no theorem says so.
	if !planned || s.Method == "clipped" {
		s.Method = "sg"
		g, _ = usual(s)
	}
	plan, err := g.Plan(s, e.Target)
	if err != nil {
		return err
	}
	e.Run.Method, e.Run.Gap = guarantee.Averaged(e.Run.Method, guarantee.Weight(g, s, plan.Schedule)), g.Of == theory.Gap
	e.Run.Steps, e.Bound = plan.Schedule.Deployments(), cmp.Or(plan.SampleBound, plan.DeploymentBound)
	if plan.SampleBound > 0 && plan.Schedule[0].Step == 0 { // a bound through the regret is far too slack to run to
		e.Run.Steps = int(4 * s.Kappa())
	}
	if !planned { // the method may need shorter steps than sg to get under its noise
		e.Bound = 0
		plan, err = g.Plan(s, e.Target/furtherStages)
	}
	if err == nil {
		e.Run.Schedule = guarantee.Steps(plan)
	}
	return err
}

// usual returns the first guarantee with a plan for the setting's method.
func usual(s theory.Setting) (theory.Guarantee, bool) {
	for _, g := range s.Guarantees() {
		if g.HasPlan() {
			return g, true
		}
	}
	return theory.Guarantee{}, false
}
