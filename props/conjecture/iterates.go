package conjecture

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// The measured names of a conjecture about iterates.
const (
	dist2 = "dist2"
	gap   = "gap"
)

var iterateNames = vocabulary{
	measured:  []string{dist2, gap},
	constants: []string{"dist2_0", "gap_0", "eta", "alpha", "L", "kappa", "gamma_beta", "rho", "sigma2", "ridge", "l1"},
	aliases:   map[string]string{"lambda": "ridge", "λ": "ridge", "η": "eta", "α": "alpha", "κ": "kappa", "ρ": "rho"},
}

// Limits on the length of a run.
const (
	maxJumpedSteps  = 1_000_000 // where exact moments skip ahead
	maxSteppedSteps = 100_000
)

// iterates is a conjecture about the iterates of a method.
type iterates struct {
	Definition
	statement *statement
	space     *space
	sampling  []*statistic // by comparison; nil where sampling cannot judge it
}

// An iterateCase is one instance of such a conjecture.
type iterateCase struct {
	gen.Instance
	Eta        float64            `json:"eta,omitempty"`
	Steps      int                `json:"steps"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
}

func newIterates(d Definition) (*iterates, error) {
	var err error
	if d.Method, err = choose("method", d.Method, sim.MethodNames()); err != nil {
		return nil, err
	}
	d.Regularizers = slices.Clone(d.Regularizers)
	for i, term := range d.Regularizers {
		if d.Regularizers[i], err = choose("regularizers", term, []string{"ridge", "l1", "box", "ball", "none"}); err != nil {
			return nil, err
		}
	}
	it := &iterates{Definition: d}
	if d.Method == "dual-averaging" && !it.allows("ridge") {
		return nil, &FieldError{"method", errors.New(`dual-averaging needs ridge > 0; add regularizers = ["ridge"]`)}
	}
	if it.statement, err = newStatement(d, iterateNames); err != nil {
		return nil, err
	}
	for _, term := range []string{"ridge", "l1"} {
		if it.statement.assumes(term) && !it.allows(term) {
			return nil, &FieldError{"assume", fmt.Errorf(`%s is 0 unless the claim has regularizers = [%q]`, term, term)}
		}
	}
	it.space = newSpace(it.statement, it.plan())
	for _, c := range it.statement.comparisons {
		it.sampling = append(it.sampling, newStatistic(it.statement, c.excess))
	}
	return it, nil
}

func (it *iterates) allows(term string) bool { return slices.Contains(it.Regularizers, term) }
func (it *iterates) is(f gen.Family) bool    { return it.Family == string(f) }

func (it *iterates) deterministic() bool {
	return it.Method == "repeated-minimization" || it.Method == "prox-point" || it.Method == "rgd"
}

func (it *iterates) online() bool {
	return it.Method == "online-prox-gradient" || it.Method == "ftrl" || it.Method == "dual-averaging"
}

func (it *iterates) takesSteps() bool { return !it.online() && it.Method != "repeated-minimization" }

// linear reports whether exact moments exist under the given regularizer.
func (it *iterates) linear(r gen.Regularizer) bool {
	return it.is(gen.Quadratic) && it.Method != "clipped" && r.L1+r.Box+r.Ball == 0
}

func (it *iterates) alwaysLinear() bool {
	return it.linear(gen.Regularizer{}) && !it.allows("l1") && !it.allows("box") && !it.allows("ball")
}

func (it *iterates) maxSteps() int {
	if it.alwaysLinear() && !it.online() {
		return maxJumpedSteps
	}
	return maxSteppedSteps
}

func (it *iterates) info() check.Info {
	subject := it.Method + " on " + it.Family + " problems"
	if it.Average {
		subject = "averaged " + subject
	}
	if len(it.Regularizers) > 0 {
		subject += ", with regularizers " + strings.Join(it.Regularizers, ", ")
	}
	switch {
	case it.alwaysLinear():
		return it.Definition.info(subject, check.Exact, "The expectations come from the exact moment recursion.")
	case it.deterministic():
		return it.Definition.info(subject, check.Numeric, "The method is run on the whole distribution.")
	}
	note := "Runs without noise are compared throughout. With noise, the first steps are finite sums"
	if slices.Contains(it.sampling, nil) {
		return it.Definition.info(subject, check.Numeric, note+"; sampling, which can test only upper bounds, does not judge the rest.")
	}
	return it.Definition.info(subject, check.Numeric, note+", and an upper bound is sampled at its closest later step.")
}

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
		derived: [][2]string{{"L", "alpha*kappa"}, {"gamma_beta", "alpha*rho"}, {"dist2_0", "distance^2"}},
	}
	include := func(wanted bool, parameter region.Parameter) {
		if wanted {
			p.parameters = append(p.parameters, parameter)
		} else {
			p.derived = append(p.derived, [2]string{parameter.Name, "0"})
		}
	}
	include(it.allows("ridge"), nonnegative("ridge", [2]float64{0.01, 3}, [2]float64{1e-3, 1e3}, func(p []float64) float64 { return p[alpha] }))
	include(it.allows("l1"), nonnegative("l1", [2]float64{0.01, 3}, [2]float64{1e-3, 100}, force))
	noisy := !it.is(gen.Logistic) && (!it.deterministic() || it.statement.mentions("sigma2") || it.is(gen.Reweighted))
	include(noisy, nonnegative("sigma2", [2]float64{0.01, 10}, [2]float64{1e-6, 1e6}, func(p []float64) float64 { return force(p) * force(p) }))
	if it.statement.assumes("gap_0") {
		// The start's direction decides where between alpha and L its curvature lies.
		include(true, region.Parameter{Name: tilt, Max: 1, Usual: [2]float64{0.01, 1}, Wide: [2]float64{1e-6, 1}})
		p.derived = append(p.derived, [2]string{"gap_0", "(alpha + ridge + " + tilt + "*(L - alpha))*distance^2/2"})
	}
	include(it.statement.assumes(step), region.Parameter{
		Name: step, Max: float64(it.maxSteps()), Whole: true, Usual: [2]float64{1, 200}, Wide: [2]float64{1, float64(it.maxSteps()) / 50},
	})
	include(it.takesSteps() || it.statement.mentions("eta"), positive("eta", [2]float64{0.01, 2.5}, [2]float64{1e-6, 1e4},
		func(p []float64) float64 { return 1 / (p[alpha] * p[kappa]) }))

	switch {
	case it.is(gen.Logistic):
		p.derived = append(p.derived, [2]string{"sigma2", "4*alpha*(kappa - 1)"})
		p.conditions = append(p.conditions, "kappa > 1")
		p.parameters[distance].Unit = func(p []float64) float64 { return 0.1 / math.Sqrt(p[alpha]*p[kappa]) }
	case it.is(gen.Reweighted):
		p.conditions = append(p.conditions, "sigma2 > 0")
	case noisy:
		p.corners = append(p.corners, "sigma2 == 0")
	}
	switch it.Method {
	case "asg":
		p.conditions = append(p.conditions, "rho < 1/2")
	case "dual-averaging":
		p.conditions = append(p.conditions, "ridge > 0")
	}
	return p
}

const tilt = "_tilt"

func (it *iterates) draw(d *check.Draw) iterateCase {
	values, free := it.space.draw(d)
	scalars := gen.Scalars{
		Alpha: values["alpha"], Kappa: values["kappa"], Rho: values["rho"], Sigma2: values["sigma2"], Distance: values["distance"],
		Regularizer: gen.Regularizer{Ridge: values["ridge"], L1: values["l1"]},
	}
	if it.allows("box") && d.Int("has a box", 0, 2) > 0 {
		scalars.Box = d.Log("box", scalars.Length()/4, 10*scalars.Length())
	}
	if it.allows("ball") && !it.is(gen.Logistic) && d.Int("has a ball", 0, 2) > 0 {
		scalars.Ball = d.Log("ball", scalars.Length()/4, 10*scalars.Length())
	}
	linear := it.linear(scalars.Regularizer)
	shapes := gen.Space{MaxDim: 3, Lookahead: it.Method == "asg", Noises: []gen.Noise{gen.Gaussian}}
	if !linear && !it.deterministic() {
		shapes.Noises = append(shapes.Noises, gen.Rademacher, gen.Discrete, gen.Discrete)
	}
	c := iterateCase{Instance: shapes.Shape(d, gen.Family(it.Family), scalars), Eta: values["eta"], Parameters: free}
	if linear || scalars.Regularizer == (gen.Regularizer{}) {
		c.Anchor = nil // moving the equilibrium would change nothing but the rounding
	}
	if c.Kappa > 1e4 && !it.is(gen.NonQuadratic) {
		c.Axes = nil // in a turned Hessian, rounding would swamp alpha
	}
	if c.Dim == 3 && c.Rho > 0 && it.is(gen.Quadratic) && d.Bool("planar") {
		// Momentum is least stable when feedback turns two flat directions into each
		// other, which independent draws of the axes and the turns would hardly find.
		c.Axes, c.Spectrum, c.Gains, c.Turns = nil, nil, nil, []float64{d.Range("planar turn", 0, 180), 0}
	}
	if share, ok := values[tilt]; ok && c.Dim > 1 {
		c.Axes, c.Heading = nil, make([]float64, c.Dim)
		c.Heading[0], c.Heading[c.Dim-1] = math.Sqrt(1-share), math.Sqrt(share)
	}
	if steps, ok := values[step]; ok {
		c.Steps = int(steps)
	} else {
		c.Steps = it.drawSteps(d, c)
	}
	return c
}

// drawSteps draws a horizon. The dearer a step, the fewer runs are long.
func (it *iterates) drawSteps(d *check.Draw, c iterateCase) int {
	const short, long = 64, 3000
	oneIn := 4
	switch {
	case it.alwaysLinear() && !it.online():
		return check.Pick(d, "steps", long, long, 30*long, maxJumpedSteps)
	case it.sampled(c) && it.stepCost(c) > 1:
		oneIn = 64
	case it.sampled(c) || it.solves(c) || it.online():
		oneIn = 16
	}
	if d.Int("long run", 1, oneIn) == oneIn {
		return long
	}
	return short
}

// sampled reports whether a case has noise but no exact moments.
func (it *iterates) sampled(c iterateCase) bool {
	return !it.linear(c.Regularizer) && !it.deterministic() && c.Constants().Sigma2 > 0
}

// solves reports whether each step of a case calls an iterative solver.
func (it *iterates) solves(c iterateCase) bool {
	return !it.linear(c.Regularizer) && (strings.HasSuffix(it.Method, "prox-point") || it.Method == "repeated-minimization")
}

// stepCost estimates the work of one replica's step, in gradient steps.
func (it *iterates) stepCost(c iterateCase) int {
	switch {
	case it.solves(c):
		return 100
	case it.Method == "inexact-rm" || it.Method == "clipped":
		return sim.DefaultInnerSteps
	}
	return 1
}
