package conjecture

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/props/gen"
)

// plan lays out the scalars. A parameter that neither the method nor the
// statement reads is left at zero.
func (it *iterates) plan() plan {
	const alpha, kappa, distance = 0, 1, 2 // positions among the parameters
	force := func(p []float64) float64 { return p[alpha] * cmp.Or(p[distance], 1) }
	p := plan{
		parameters: []region.Parameter{
			positive("alpha", [2]float64{0.1, 10}, [2]float64{1e-3, 1e3}, nil),
			{Name: "kappa", Min: 1, Max: region.Largest, Usual: [2]float64{1, 20}, Wide: [2]float64{1, 1e6}},
			nonnegative("distance", [2]float64{0.1, 10}, [2]float64{1e-3, 1e3}, nil),
			nonnegative("rho", [2]float64{0.01, 2}, [2]float64{1e-4, 100}, nil),
		},
		derived: []derivation{{"L", "alpha*kappa"}, {"gamma_beta", "alpha*rho"}, {"dist2_0", "distance^2"}},
	}
	include := func(wanted bool, parameter region.Parameter) {
		if wanted {
			p.parameters = append(p.parameters, parameter)
		} else {
			p.derived = append(p.derived, derivation{parameter.Name, "0"})
		}
	}
	include(it.allows("ridge"), nonnegative("ridge", [2]float64{0.01, 3}, [2]float64{1e-3, 1e3}, func(p []float64) float64 { return p[alpha] }))
	include(it.allows("l1"), nonnegative("l1", [2]float64{0.01, 3}, [2]float64{1e-3, 100}, force))
	noisy := !it.is(gen.Logistic) && (!it.deterministic() || it.statement.mentions("sigma2") || it.is(gen.Reweighted))
	include(noisy, nonnegative("sigma2", [2]float64{0.01, 10}, [2]float64{1e-6, 1e6}, func(p []float64) float64 { return force(p) * force(p) }))
	if it.statement.assumes("gap_0") {
		// The start's direction decides where between alpha and L its curvature lies.
		include(true, region.Parameter{Name: tilt, Max: 1, Usual: [2]float64{0.01, 1}, Wide: [2]float64{1e-6, 1}})
		p.derived = append(p.derived, derivation{"gap_0", "(alpha + ridge + " + tilt + "*(L - alpha))*distance^2/2"})
	}
	longest := float64(it.maxSteps(it.alwaysLinear()))
	include(it.statement.assumes(step), region.Parameter{
		Name: step, Max: longest, Whole: true, Usual: [2]float64{1, 200}, Wide: [2]float64{1, longest / 50},
	})
	include(it.takesSteps() || it.statement.mentions("eta"), positive("eta", [2]float64{0.01, 2.5}, [2]float64{1e-6, 1e4},
		func(p []float64) float64 { return 1 / (p[alpha] * p[kappa]) }))

	switch {
	case it.is(gen.Logistic):
		p.derived = append(p.derived, derivation{"sigma2", "4*alpha*(kappa - 1)"})
		p.conditions = append(p.conditions, "kappa > 1")
		p.parameters[distance].Unit = func(p []float64) float64 { return 0.1 / math.Sqrt(p[alpha]*p[kappa]) }
	case it.is(gen.Reweighted):
		p.conditions = append(p.conditions, "sigma2 > 0")
	case noisy:
		// A bound is mostly a term for the start plus one for the noise, and the slack in either hides a fault in the other.
		p.corners = append(p.corners, "sigma2 == 0", "distance == 0 and kappa == 1")
	}
	if it.allows("l1") {
		p.corners = append(p.corners, "l1 == 0")
	}
	switch it.Method {
	case "asg":
		p.conditions = append(p.conditions, "rho < 1/2")
	case "dual-averaging":
		p.conditions = append(p.conditions, "ridge > 0")
	}
	return p
}

// tilt names the share of the start's squared distance that lies along the steepest axis.
const tilt = "_tilt"

func (it *iterates) draw(d *check.Draw) iterateCase {
	values, free := it.space.draw(d)
	c := iterateCase{Eta: values["eta"], Parameters: free}
	c.Scalars = gen.Scalars{
		Alpha: values["alpha"], Kappa: values["kappa"], Rho: values["rho"], Sigma2: values["sigma2"], Distance: values["distance"],
		Regularizer: gen.Regularizer{Ridge: values["ridge"], L1: values["l1"]},
	}
	it.drawKind(d, &c)
	it.drawShape(d, &c)
	if share, ok := values[tilt]; ok && c.Dim > 1 {
		c.Axes, c.Heading = nil, make([]float64, c.Dim)
		c.Heading[0], c.Heading[c.Dim-1] = math.Sqrt(1-share), math.Sqrt(share)
	}
	c.Steps = int(it.space.horizon(d, values, float64(it.drawSteps(d, c))))
	return c
}

// drawKind draws the family and the constraints. It sets aside a share of the
// cases for exact moments, which see slow and small effects that sampling cannot.
func (it *iterates) drawKind(d *check.Draw, c *iterateCase) {
	simplest := it.tuned() // such a method's other counterexamples have no problem file
	if it.sometimesLinear() && !it.alwaysLinear() && c.L1 == 0 && check.Pick(d, "linear", simplest, false, !simplest) {
		c.Family = gen.Quadratic
		return
	}
	c.Family = gen.Family(it.Family)
	if it.allows("box") && d.Int("has a box", 0, 2) > 0 {
		c.Box = d.Log("box", c.Length()/4, 10*c.Length())
	}
	if it.allows("ball") && !it.is(gen.Logistic) && d.Int("has a ball", 0, 2) > 0 {
		c.Ball = d.Log("ball", c.Length()/4, 10*c.Length())
	}
}

func (it *iterates) drawShape(d *check.Draw, c *iterateCase) {
	shapes := gen.Space{MaxDim: 3, Lookahead: it.Method == "asg", Noises: []gen.Noise{gen.Gaussian}}
	if it.sampled(*c) {
		shapes.Noises = append(shapes.Noises, gen.Rademacher, gen.Discrete, gen.Discrete)
	}
	c.Instance = shapes.Shape(d, c.Family, c.Scalars)
	if it.linear(*c) || c.Regularizer == (gen.Regularizer{}) {
		c.Anchor = nil // moving the equilibrium would change nothing but the rounding
	}
	if c.Kappa > 1e4 && c.Family != gen.NonQuadratic {
		c.Axes = nil // in a turned Hessian, rounding would swamp alpha
	}
	if c.Dim == 3 && c.Rho > 0 && c.Family == gen.Quadratic && d.Bool("planar") {
		// Momentum is least stable when feedback turns two flat directions into each
		// other, which independent draws of the axes and the turns would hardly find.
		c.Axes, c.Spectrum, c.Gains, c.Turns = nil, nil, nil, []float64{d.Range("planar turn", 0, 180), 0}
	}
}

// drawSteps draws the length of a run. The dearer a step, the fewer runs are long.
func (it *iterates) drawSteps(d *check.Draw, c iterateCase) int {
	oneIn, lengths := 4, []int{longRun, longRun, longRun, 10 * longRun}
	switch {
	case it.linear(c) && !it.online():
		return check.Pick(d, "steps", shortRun, longRun, longRun, longRun, 30*longRun, 30*longRun, maxJumpedSteps, maxJumpedSteps)
	case it.sampled(c) && it.stepCost(c) > 1:
		oneIn, lengths = 64, lengths[:1]
	case it.sampled(c) || it.solves(c) || it.online():
		oneIn, lengths = 16, lengths[:1]
	}
	if d.Int("long run", 1, oneIn) == oneIn {
		return check.Pick(d, "long steps", lengths...)
	}
	return shortRun
}
