package conjecture

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/props/gen"
)

// The most dimensions that are searched, and that an assumption may ask for.
const usualDim, leanDim, maxDim = 8, 3, 64

// plan lays out the scalars. A parameter that neither the method nor the
// statement reads is left at zero.
func (it *iterates) plan() plan {
	const alpha, kappa, distance = 0, 1, 2 // positions among the parameters
	s := it.statement
	force := func(p []float64) float64 { return p[alpha] * cmp.Or(p[distance], 1) }
	smoothness := func(p []float64) float64 { return p[alpha] * p[kappa] }
	p := plan{
		parameters: []region.Parameter{
			positive("alpha", [2]float64{0.1, 10}, [2]float64{1e-3, 1e3}, nil),
			{Name: "kappa", Min: 1, Max: region.Largest, Usual: [2]float64{1, 20}, Wide: [2]float64{1, 1e6}},
			nonnegative(startDistance, [2]float64{0.1, 10}, [2]float64{1e-3, 1e3}, nil),
			nonnegative("rho", [2]float64{0.01, 2}, [2]float64{1e-4, 100}, nil),
		},
		derived:    []derivation{{"L", "alpha*kappa"}, {"gamma_beta", "alpha*rho"}, {"dist2_0", startDistance + "^2"}},
		conditions: slices.Clone(it.spec.Needs),
	}
	include := func(wanted bool, parameter region.Parameter) {
		if wanted {
			p.parameters = append(p.parameters, parameter)
		} else if s.means(parameter.Name) {
			p.derived = append(p.derived, derivation{parameter.Name, "0"})
		}
	}
	include(it.allows("ridge"), nonnegative("ridge", [2]float64{0.01, 3}, [2]float64{1e-3, 1e3}, func(p []float64) float64 { return p[alpha] }))
	include(it.allows("l1"), nonnegative("l1", [2]float64{0.01, 3}, [2]float64{1e-3, 100}, force))
	noisy := !it.is(gen.Logistic) && (!it.traits.Deterministic || s.mentions("sigma2") || it.is(gen.Reweighted))
	include(noisy, nonnegative("sigma2", [2]float64{0.01, 10}, [2]float64{1e-6, 1e6}, func(p []float64) float64 { return force(p) * force(p) }))
	include(s.mentions("noise_growth"), nonnegative("noise_growth", [2]float64{0.01, 10}, [2]float64{1e-4, 1e4},
		func(p []float64) float64 { return p[alpha] * smoothness(p) }))
	include(s.mentions("memory"), region.Parameter{Name: "memory", Max: 1 - 1e-6, Usual: [2]float64{0.05, 0.9}, Wide: [2]float64{1e-3, 0.999}})
	if s.assumes("gap_0") {
		// The start's direction decides where between alpha and L its curvature lies.
		include(true, region.Parameter{Name: tilt, Max: 1, Usual: [2]float64{0.01, 1}, Wide: [2]float64{1e-6, 1}})
		p.derived = append(p.derived, derivation{"gap_0", "(alpha + ridge + " + tilt + "*(L - alpha))*dist2_0/2"})
	}
	if s.assumes("dim") {
		include(true, region.Parameter{Name: "dim", Min: 1, Max: maxDim, Whole: true, Usual: [2]float64{1, 3}, Wide: [2]float64{1, usualDim}})
		if !it.is(gen.NonQuadratic) && !it.is(gen.Logistic) {
			p.conditions = append(p.conditions, "dim > 1 or kappa == 1")
		}
	}
	longest := float64(it.maxSteps(it.alwaysLinear()))
	length := region.Parameter{Name: step, Max: longest, Whole: true, Usual: [2]float64{1, shortRun}, Wide: [2]float64{1, longest / 500}}
	if it.atEnd {
		length.Name, length.Min, p.derived = horizon, 1, append(p.derived, derivation{step, horizon})
	}
	include(it.atEnd || s.assumes(step), length)
	include(it.traits.UsesStepSize && it.steps == nil || s.mentions("eta"), positive("eta", [2]float64{0.01, 2.5}, [2]float64{1e-6, 1e4},
		func(p []float64) float64 { return 1 / smoothness(p) }))

	switch {
	case it.is(gen.Logistic):
		p.derived = append(p.derived, derivation{"sigma2", "4*alpha*(kappa - 1)"})
		p.conditions = append(p.conditions, "kappa > 1")
		p.parameters[distance].Unit = func(p []float64) float64 { return 0.1 / math.Sqrt(smoothness(p)) }
	case it.is(gen.Reweighted):
		p.conditions = append(p.conditions, "sigma2 > 0")
	case noisy:
		// A bound is mostly a term for the start plus one for the noise, and the slack in either hides a fault in the other.
		p.corners = append(p.corners, "sigma2 == 0", "dist2_0 == 0 and sigma2 > 0 and kappa == 1", "dist2_0 == 0 and sigma2 > 0")
	}
	if it.is(gen.NonQuadratic) {
		p.corners = append(p.corners, "kappa >= 1e6") // where bounds for merely convex losses are tight
	}
	if it.allows("l1") {
		p.corners = append(p.corners, "l1 == 0")
	}
	if it.allows("l1") && it.is(gen.NonQuadratic) && !it.lean { // for those losses, l1 matters on the scale of L
		p.corners = append(p.corners, "kappa >= 1e4 and L*"+startDistance+"/300 <= l1 and l1 <= L*"+startDistance)
	}
	for _, name := range []string{"noise_growth", "memory"} {
		if s.mentions(name) {
			p.corners = append(p.corners, name+" == 0")
		}
	}
	return p
}

// No parameter of a file can have these names.
const (
	startDistance = "_distance"
	tilt          = "_tilt" // the share of the start's squared distance that lies along the steepest axis
)

// scalars returns the numbers of a case that the plan's parameters of those names give.
func (c *iterateCase) scalars() map[string]*float64 {
	return map[string]*float64{
		"alpha": &c.Alpha, "kappa": &c.Kappa, "rho": &c.Rho, "sigma2": &c.Sigma2, "noise_growth": &c.NoiseGrowth,
		startDistance: &c.Distance, "ridge": &c.Ridge, "l1": &c.L1, "eta": &c.Eta, "memory": &c.Memory,
	}
}

// assign takes the values of the plan's parameters, and of the statement's own.
func (c *iterateCase) assign(values, free map[string]float64) {
	c.Parameters = free
	for name, scalar := range c.scalars() {
		if value, ok := values[name]; ok {
			*scalar = value
		}
	}
}

func (it *iterates) draw(d *check.Draw, s *space) iterateCase {
	depth, all := 0, s.draw(d)
	if !it.lean {
		depth = d.Depth(maxDepth)
	}
	if it.atEnd && depth > 0 { // the step size may depend on the length
		all[horizon] = min(all[horizon]*deeper(depth), float64(it.maxSteps(it.alwaysLinear())))
		s.settle(all, horizon)
	}
	var c iterateCase
	values, free := s.own(all)
	c.assign(values, free)
	if worst, ok := it.drawWorst(d, c, all); ok {
		return worst
	}
	if !it.lean {
		d.Shape()
	}
	dim := int(values["dim"])
	it.drawKind(d, &c, dim)
	it.drawShape(d, &c, dim, cmp.Or(c.Eta*c.Alpha*c.Kappa, 1)*(values[step]+values[horizon]))
	if share, ok := values[tilt]; ok && c.Dim > 1 {
		c.Axes, c.Heading = nil, make([]float64, c.Dim)
		c.Heading[0], c.Heading[c.Dim-1] = math.Sqrt(1-share), math.Sqrt(share)
	}
	if c.Steps = int(values[horizon]); !it.atEnd {
		c.Steps = it.drawSteps(d, s, c, all, depth)
	}
	return c
}

// drawKind draws the family and the constraints. It sets aside a share of the
// cases for exact moments, which see slow and small effects that sampling cannot.
func (it *iterates) drawKind(d *check.Draw, c *iterateCase, dim int) {
	c.Family = gen.Family(it.Family)
	if it.sometimesLinear() && !it.alwaysLinear() && c.L1 == 0 && (dim != 1 || c.Kappa == 1) && check.Pick(d, "linear", true, false, false) {
		if it.is(gen.NonQuadratic) {
			c.Family = gen.Quadratic
		}
		return
	}
	if it.allows("box") && d.Int("has a box", 0, 2) > 0 {
		c.Box = d.Log("box", c.Length()/4, 10*c.Length())
	}
	if it.allows("ball") && !it.is(gen.Logistic) && d.Int("has a ball", 0, 2) > 0 {
		c.Ball = d.Log("ball", c.Length()/4, 10*c.Length())
	}
}

func (it *iterates) drawShape(d *check.Draw, c *iterateCase, dim int, travel float64) {
	shapes := gen.Space{MaxDim: usualDim, Dim: dim, Kinked: true, Travel: travel, Lookahead: it.looksAhead(), Noises: []gen.Noise{gen.Gaussian}}
	if it.lean {
		shapes.MaxDim = leanDim
	}
	if !it.noiseless(*c) && (c.Family == gen.NonQuadratic || !it.linear(*c)) {
		shapes.Noises = append(shapes.Noises, gen.Rademacher)
		if c.NoiseGrowth == 0 {
			shapes.Noises = append(shapes.Noises, gen.Discrete, gen.Discrete)
		}
	}
	c.Instance = shapes.Shape(d, c.Family, c.Scalars)
	if !it.needsAnchor(d, *c) {
		c.Anchor = nil
	} else if c.L1 > 0 && c.Family != gen.Logistic && d.Bool("on the kink's edge") {
		// The l1 term costs most where the loss's gradient all but overcomes it, and the start lies the other way.
		c.Anchor = make([]float64, c.Dim)
		for i, way := range c.Heading {
			c.Anchor[i] = -math.Copysign(c.L1/c.Alpha, way)
		}
	} else if way := floats.Norm(c.Heading, 2); !it.lean && c.Box+c.Ball > 0 && way > 0 && c.Family != gen.Logistic && d.Bool("against a wall") {
		// A constraint costs most where the loss runs into it at a slope that takes the whole run to descend.
		slope := d.Log("slope at the wall", 0.1, 2) * c.Kappa * c.Length() / max(travel, 1)
		c.Anchor = floats.ScaleTo(make([]float64, len(c.Heading)), -(slope+c.Box+c.Ball)/way, c.Heading)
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

// needsAnchor reports whether to move the equilibrium off the origin. Mostly that
// would change nothing but the rounding.
func (it *iterates) needsAnchor(d *check.Draw, c iterateCase) bool {
	if c.Regularizer != (gen.Regularizer{}) && it.route(c) != expect.Exact {
		return true
	}
	ridgePulls := c.Ridge > 0 && slices.ContainsFunc(it.quantities, func(q *expect.Quantity) bool { return q != expect.Dist2 && q != expect.Gap })
	return (ridgePulls || it.seesOrigin()) && d.Bool("off the origin")
}
