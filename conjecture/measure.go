package conjecture

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A trial is a case of a conjecture about iterates, ready to run. It is an [expect.Claim].
type trial struct {
	*judge
	conjecture *iterates
	instance   iterateCase
	setup      *gen.Setup
	run        sim.Run
	names      map[string]float64 // the values of the constants and parameters
	start      expect.Point

	known    int          // the last step whose expectations have been compared
	previous expect.Point // the one there

	precision float64 // the relative error of the constants, and of one step
	drift     float64 // the absolute error that one step adds to the iterate
	lost      float64 // the rounding error that larger distances have left in the iterate
	peak      float64 // the largest squared distance so far, if later ones inherit its rounding error
}

func (it *iterates) run(p *check.Pass, c iterateCase) error {
	c = c.plain()
	tr, err := it.newTrial(p, c)
	if err != nil {
		return err
	}
	p.Regime(it.regime(c))
	if c.Family == gen.Interpolated {
		p.Spend(float64(c.Steps))
	}
	route := it.route(c)
	judged := expect.Trial{Pass: p, Setup: tr.setup, Run: tr.run, Of: it.quantities, Work: 10 * maxWork / it.stepCost(c)}
	if route == expect.Sampled {
		tr.known, err = judged.Sum(tr)
	}
	if err == nil && !tr.done() {
		err = tr.judgeBy(&judged, route)
	}
	p.Spend(it.cost(c, &judged, tr.adder.added))
	loss, response := c.Kinds()
	p.Reached(c.Dim, int(tr.decided), loss, response)
	switch {
	case err == nil || tr.done():
		return tr.outcome(float64(c.Steps))
	case errors.Is(err, sim.ErrNoConvergence):
		return unjudged("steps that the solver can take", err)
	}
	return err
}

// unjudged discards a case that is beyond loopcheck's numerical methods.
func unjudged(need string, cause error) error {
	return fmt.Errorf("%w: %w", theory.Require(false, need), cause)
}

// build builds a case, and refuses one that the conjecture does not speak of.
func (it *iterates) build(c iterateCase) (*gen.Setup, error) {
	allowed := func(term string, size float64) bool { return size == 0 || it.allows(term) }
	longest := it.maxSteps(it.linear(c))
	if err := errors.Join(
		c.Validate(),
		theory.Require(it.covers(c.Family), "the "+it.Family+" family"),
		theory.Require(0 <= c.Steps && c.Steps <= longest, fmt.Sprint("steps from 0 to ", longest)),
		theory.Require(allowed("ridge", c.Ridge) && allowed("l1", c.L1) && allowed("box", c.Box) && (allowed("ball", c.Ball) || it.is(gen.Logistic)),
			"only the regularizers that the claim lists"),
		theory.Require(c.NoiseGrowth == 0 || it.statement.mentions("noise_growth"), "noise that does not grow"),
		theory.Require(c.Memory == 0 || it.statement.mentions("memory"), "a population without memory"),
	); err != nil {
		return nil, err
	}
	setup, err := c.Build()
	if err != nil {
		return nil, unjudged("an instance with a known equilibrium", err)
	}
	return setup, nil
}

// describe sets the values of the constants that a case states, and of the parameters.
func (it *iterates) describe(c iterateCase, values map[string]float64) {
	k := c.Constants()
	values["eta"], values["alpha"], values["L"], values["kappa"], values["gamma_beta"], values["rho"] = c.Eta, k.Alpha, k.L, c.Kappa, k.GammaBeta, c.Rho
	values["sigma2"], values["noise_growth"], values["ridge"], values["l1"] = k.Sigma2, c.NoiseGrowth, c.Ridge, c.L1
	values["dist2_0"], values["dim"], values[horizon], values["memory"] = c.Distance*c.Distance, float64(c.Dim), float64(c.Steps), c.Memory
	maps.Copy(values, it.statement.fixed)
	for _, p := range it.statement.free {
		values[p.Name] = c.Parameters[p.Name]
	}
}

func (it *iterates) newTrial(p *check.Pass, c iterateCase) (*trial, error) {
	setup, err := it.build(c)
	if err != nil {
		return nil, err
	}
	tr := &trial{judge: it.statement.newJudge(p), conjecture: it, instance: c, setup: setup, names: make(map[string]float64, 24), precision: 1e-14}
	if err := tr.setConstants(); err != nil {
		return nil, err
	}
	if err := tr.admit(c.Parameters); err != nil {
		return nil, err
	}
	if tr.run, err = it.newRun(setup, c, tr.names); err != nil {
		return nil, err
	}
	if steps := float64(c.Steps); it.affordable(c, tr.names, steps, 2*maxWork) < steps {
		return nil, theory.Require(false, fmt.Sprintf("a run of at most %d samples", 2*maxWork))
	}
	tr.run.At = it.checkpoints(c.Steps)
	tr.setDrift()
	return tr, nil
}

// setConstants gives the judge, and names, all that is known before the run.
func (tr *trial) setConstants() error {
	it, c := tr.conjecture, tr.instance
	// A turned Hessian has its small eigenvalues only to within rounding of the large.
	conditioning := 1.0
	if len(c.Axes) > 0 && c.Family != gen.NonQuadratic {
		conditioning = c.Kappa
	}
	tr.precision *= conditioning
	it.describe(c, tr.names)
	for name, value := range tr.names {
		if name == "dim" || name == horizon {
			tr.set(name, value, 0)
		} else {
			tr.set(name, value, tr.precision*value)
		}
	}
	tr.set("sigma2", tr.names["sigma2"], tr.precision*conditioning*tr.names["sigma2"])
	if it.optimum {
		o, err := tr.setup.Optimum()
		if err != nil {
			return unjudged("a known optimum", err)
		}
		blur := 1e-11 * max(o.Most, tr.setup.Constants.L)
		tr.set("Lz_gamma", o.LzGamma, (1e-11*o.LzGamma+100*tr.setup.GradientFloor()*(1+c.Rho))*max(o.Most, tr.setup.Constants.L)/o.Least)
		tr.set("risk_alpha", o.Least, blur)
		tr.set("risk_L", o.Most, blur)
	}
	tr.start.Dist2 = tr.setup.Distance2(tr.setup.Start)
	for _, q := range it.quantities {
		tr.start.Values = append(tr.start.Values, q.At(tr.setup)(tr.setup.Start))
	}
	tr.move(tr.start, 0)
	for _, name := range tr.constants {
		tr.names[name] = tr.values[tr.slot(name)]
	}
	return nil
}

// setDrift bounds the absolute error of a step. Exact moments have none, unless
// they must subtract a point other than the origin.
func (tr *trial) setDrift() {
	it, c := tr.conjecture, tr.instance
	if it.linear(c) && len(c.Anchor) == 0 && !it.optimum {
		return
	}
	tr.drift = tr.setup.DistanceFloor()
	if it.traits.UsesStepSize && (!it.traits.Solves || !it.isLinear) {
		first, _ := tr.run.StageFrom(0)
		last, _ := tr.run.StageFrom(max(c.Steps-1, 0))
		if longest := max(first.Step, last.Step); longest > 0 {
			tr.drift = tr.setup.GradientFloor() * (longest + 1/tr.setup.Constants.L)
		}
	}
	if it.route(c) != expect.Sampled && math.Sqrt(tr.start.Dist2) <= tr.drift && (it.noiseless(c) && !it.seesOrigin() && !it.optimum) {
		// An unstable method would leave the equilibrium on rounding errors alone.
		tr.run.Steps = min(tr.run.Steps, 1)
	}
}

// Compare implements [expect.Claim].
func (tr *trial) Compare(point expect.Point) {
	if tr.done() {
		return
	}
	if tr.conjecture.varies {
		// Long first steps swell a steep direction, which later shrinks again.
		// Its rounding errors stay behind in the flat ones.
		tr.peak = max(tr.peak, point.Dist2)
	}
	switch {
	case !tr.visit(point, tr.previous.Dist2):
	case slices.Contains(point.Values, math.Inf(1)) && tr.instance.Box+tr.instance.Ball > 0 && tr.applies():
		tr.err = fmt.Errorf("at t = %d the method's output is outside the box or ball, where its error is infinite", point.T)
	default:
		tr.compare()
	}
}

// Diverged implements [expect.Claim]. A run is compared for as long as its numbers
// fit. One that overflows before the first selected step may yet come back, but
// the claim cannot be held on the strength of the others.
func (tr *trial) Diverged(last int) {
	const huge = sim.DivergenceLimit * sim.DivergenceLimit
	if tr.decided > 0 || tr.done() {
		return
	}
	for t := last - 1; t <= last; t++ {
		tr.move(expect.Point{T: t, Dist2: huge, Values: slices.Repeat([]float64{huge}, len(tr.start.Values))}, 0)
	}
	if tr.fails() {
		tr.decided = float64(last)
		tr.pass.Holds("overflow", true, "")
		tr.pass.Undecided("some runs overflow before the first step at which the bound applies; assume an earlier step to see them")
	}
}

// visit moves to the next point, and reports whether the bound speaks of it.
func (tr *trial) visit(point expect.Point, previous float64) bool {
	it, follows := tr.conjecture, point.T == tr.previous.T+1
	tr.move(point, previous)
	tr.previous = point
	return (follows || !it.looksBack) && (point.T == tr.instance.Steps || !it.atEnd)
}

// move sets the measured names, given the squared distance at the point before.
// Errors made along the way grow or shrink as the start's distance does, so they
// are charged to that too.
func (tr *trial) move(point expect.Point, previous float64) {
	steps, distance := float64(max(point.T, point.Samples/max(tr.run.Batch, 1))), math.Sqrt(point.Dist2)
	cancellation := tr.precision * (1 + tr.instance.Rho) * math.Sqrt(previous)
	inherited := carried(tr.lost, math.Sqrt(tr.previous.Dist2), distance)
	tr.setSlot(0, float64(point.T), 0)
	for i, slot := range tr.conjecture.slots {
		if slot.now >= 0 {
			tr.setSlot(slot.earlier, tr.values[slot.now], tr.errors[slot.now])
		}
		tr.setSlot(slot.start, tr.start.Values[i], tr.errorOf(i, tr.start, 0, steps*tr.drift))
		tr.setSlot(slot.now, point.Values[i], tr.errorOf(i, point, steps, steps*tr.drift+cancellation+inherited))
	}
	tr.lost = inherited + cancellation
}

// carried returns what becomes of a rounding error while the distance goes from one
// value to the next. It keeps its share of the distance, unless that leaps: an output
// that has passed through the equilibrium goes on by momentum, not by rounding.
func carried(err, from, to float64) float64 {
	const leap = 1000
	if to < leap*from {
		return min(err/from, 1) * to
	}
	return min(err*leap, to)
}

// errorOf returns the absolute error of a quantity at a point, reached in so many
// steps by an iterate that may be off by the given distance.
func (tr *trial) errorOf(quantity int, at expect.Point, steps, off float64) float64 {
	const underflow = 1e-290
	q := tr.conjecture.quantities[quantity]
	squared := off*(2*math.Sqrt(at.Dist2)+off) + tr.precision*steps*tr.peak + underflow
	relative := 10 * tr.precision * (1 + steps)
	if tr.conjecture.remembers { // at critical damping, rounding a coefficient splits a double root
		relative += 3e-14 * steps * steps
	}
	err := relative*at.Values[quantity] + q.Change(tr.setup, off, squared) + underflow
	if tr.drift > 0 {
		err += q.Floor(tr.setup, at.Dist2)
	}
	return err
}
