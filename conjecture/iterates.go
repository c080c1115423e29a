package conjecture

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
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
	aliases: map[string]string{
		"lambda": "ridge", "λ": "ridge", "η": "eta", "α": "alpha", "κ": "kappa", "ρ": "rho", "sigma": "sqrt(sigma2)", "σ": "sqrt(sigma2)",
	},
}

// The usual lengths of a run, and the limits.
const (
	shortRun, longRun = 64, 3000

	maxJumpedSteps  = 1_000_000 // where exact moments skip ahead
	maxSteppedSteps = 100_000
)

// iterates is a conjecture about the iterates of a method.
type iterates struct {
	Definition
	statement *statement
	space     *space
	weights   []*formula.Program // of each comparison's statistic; nil if it has none
}

// An iterateCase is one instance of such a conjecture.
type iterateCase struct {
	gen.Instance
	Eta        float64            `json:"eta,omitempty"`
	Steps      int                `json:"steps"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
}

// plain returns a non-quadratic case with L = α as the quadratic that it is.
func (c iterateCase) plain() iterateCase {
	if c.Family == gen.NonQuadratic && c.Kappa == 1 {
		c.Family, c.Huber, c.Sharpness, c.Bend = gen.Quadratic, false, 0, nil
	}
	return c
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
		it.weights = append(it.weights, statisticWeights(it.statement, c.excess))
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

// linear reports whether a case has exact moments.
func (it *iterates) linear(c iterateCase) bool {
	return c.plain().Family == gen.Quadratic && it.Method != "clipped" && c.L1+c.Box+c.Ball == 0
}

// sometimesLinear reports whether the conjecture speaks of any such case. The
// quadratics are limits of the non-quadratic family, so a bound on it covers them.
func (it *iterates) sometimesLinear() bool {
	return (it.is(gen.Quadratic) || it.is(gen.NonQuadratic)) && it.Method != "clipped"
}

func (it *iterates) alwaysLinear() bool {
	return it.sometimesLinear() && it.is(gen.Quadratic) && !it.allows("l1") && !it.allows("box") && !it.allows("ball")
}

// maxSteps returns the longest run, with or without exact moments.
func (it *iterates) maxSteps(linear bool) int {
	if linear && !it.online() {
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
	return it.Definition.info(subject, check.Numeric, "Runs with exact moments or without noise are compared throughout. "+
		"In the others the first steps are finite sums, and the bound is sampled at its closest later step.")
}

// sampled reports whether a case has noise but no exact moments.
func (it *iterates) sampled(c iterateCase) bool {
	return !it.linear(c) && !it.deterministic() && c.Constants().Sigma2 > 0
}

// regime sets apart the cases in which one term of the usual bound, that of the
// start or that of the noise, stands alone.
func (it *iterates) regime(c iterateCase) string {
	switch {
	case it.deterministic() || c.Constants().Sigma2 == 0:
		return "no noise"
	case c.Distance == 0:
		return "only noise"
	}
	return ""
}

// solves reports whether each step of a case calls an iterative solver.
func (it *iterates) solves(c iterateCase) bool {
	return !it.linear(c) && (strings.HasSuffix(it.Method, "prox-point") || it.Method == "repeated-minimization")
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
