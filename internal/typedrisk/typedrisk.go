// Package typedrisk turns a model typed as text into the formula of its risk
// R(x, y), with the expectation over outcomes written out. The simulator
// evaluates that formula in floating point, and the certifier over intervals.
package typedrisk

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// MaxDim is the most coordinates that a decision may have.
const MaxDim = 32

// A Definition is a model as typed. It has a Risk, or a Loss and an Outcome.
type Definition struct {
	Risk, Loss, Outcome string
	Parameters          map[string]float64
	Domain              [][2]float64
}

// A FieldError is a fault in one field of a [Definition].
type FieldError struct {
	Field string // "risk", "loss", "outcome", "domain" or "parameters.NAME"
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// Z is the name of the outcome.
const Z = "z"

// A Model holds the formulas of a [Definition].
type Model struct {
	X, Y []string      // the names of the decision's and the deployed decision's coordinates
	Risk *formula.Expr // of X and Y

	Numeric bool // Risk is a quadrature, and so not exact

	// These are set if the model has a loss and an outcome.
	Loss        *formula.Expr // of X and Z
	Probability *formula.Expr // of Y; nil unless the outcome is plain Bernoulli
	Draw        *formula.Expr // an outcome, as a formula of Y and Noise
	Noise       []string      // independent inputs: one standard normal, then uniforms on [0, 1)
	Ranges      []Range       // where one of these fails, the outcome has no distribution
}

// Blank returns a model that has only the names of its coordinates.
func Blank(dim int) *Model { return &Model{X: coordinates("x", dim), Y: coordinates("y", dim)} }

// Parse reads a definition. Every error is a [*FieldError].
func Parse(d Definition) (*Model, error) {
	if err := checkDomain(d.Domain); err != nil {
		return nil, &FieldError{"domain", err}
	}
	m := Blank(len(d.Domain))
	parameters := formula.Scope{}
	for _, name := range slices.Sorted(maps.Keys(d.Parameters)) {
		if err := checkParameter(name, d.Parameters[name]); err != nil {
			return nil, &FieldError{"parameters." + name, err}
		}
		parameters[name] = formula.Number(d.Parameters[name])
	}
	var err error
	switch {
	case d.Risk != "" && d.Loss+d.Outcome != "":
		return nil, &FieldError{"risk", errors.New("give a risk, or a loss and an outcome, but not both")}
	case d.Loss+d.Outcome == "":
		if m.Risk, err = formula.Parse(d.Risk, scope(parameters, m.X, m.Y)); err != nil {
			return nil, &FieldError{"risk", err}
		}
		return m, nil
	case d.Loss == "":
		return nil, &FieldError{"outcome", errors.New("an outcome needs a loss")}
	case d.Outcome == "":
		return nil, &FieldError{"loss", errors.New("a loss needs an outcome")}
	}
	if m.Loss, err = formula.Parse(d.Loss, scope(parameters, m.X, []string{Z})); err != nil {
		return nil, &FieldError{"loss", err}
	}
	outcome, err := m.parseOutcome(d.Outcome, scope(parameters, m.Y), d.Domain)
	if err != nil {
		return nil, &FieldError{"outcome", err}
	}
	if m.Risk, err = m.expectedLoss(outcome, d.Domain); err != nil {
		return nil, &FieldError{"loss", err}
	}
	return m, nil
}

// Diagonal returns e, a formula of X and Y, at y = x.
func (m *Model) Diagonal(e *formula.Expr) *formula.Expr {
	replacements := formula.Scope{}
	for i, name := range m.Y {
		replacements[name] = formula.Variable(m.X[i])
	}
	return e.Substitute(replacements)
}

// OnDiagonal returns the derivatives of the risk in some variables, at y = x.
func (m *Model) OnDiagonal(variables []string) []*formula.Expr {
	gradient := Gradient(m.Risk, variables)
	for i, component := range gradient {
		gradient[i] = m.Diagonal(component)
	}
	return gradient
}

// Velocity returns that of repeated gradient descent or, if it heeds the
// response, that of descent on the performative risk.
func (m *Model) Velocity(heedsResponse bool) []*formula.Expr {
	var gradient []*formula.Expr
	if heedsResponse {
		gradient = Gradient(m.Diagonal(m.Risk), m.X)
	} else {
		gradient = m.OnDiagonal(m.X)
	}
	for i, component := range gradient {
		gradient[i] = formula.Apply(formula.Neg, component)
	}
	return gradient
}

// WithRidge returns the model with ridge·|x − origin|²/2 added to its risk and
// loss. A nil origin is zero.
func (m *Model) WithRidge(ridge float64, origin []float64) *Model {
	ridged, center := *m, make([]float64, len(m.X))
	copy(center, origin)
	for i, name := range m.X {
		offset := sub(formula.Variable(name), formula.Number(center[i]))
		term := mul(formula.Number(0.5), mul(formula.Number(ridge), mul(offset, offset)))
		if ridged.Risk = add(ridged.Risk, term); m.Loss != nil {
			ridged.Loss = add(ridged.Loss, term)
		}
	}
	return &ridged
}

// Hessian returns, row by row, the second derivatives of e in two lists of variables.
func Hessian(e *formula.Expr, rows, columns []string) []*formula.Expr {
	var entries []*formula.Expr
	for _, partial := range Gradient(e, rows) {
		entries = append(entries, Gradient(partial, columns)...)
	}
	return entries
}

// Gradient returns the derivatives of e with respect to the variables.
func Gradient(e *formula.Expr, variables []string) []*formula.Expr {
	gradient := make([]*formula.Expr, len(variables))
	for i, name := range variables {
		gradient[i] = e.Derivative(name)
	}
	return gradient
}

func coordinates(letter string, dim int) []string {
	if dim == 1 {
		return []string{letter}
	}
	names := make([]string, dim)
	for i := range names {
		names[i] = letter + strconv.Itoa(i+1)
	}
	return names
}

// scope adds variables to the parameters. A lone x or y may also be called x1 or y1.
func scope(parameters formula.Scope, variables ...[]string) formula.Scope {
	s := formula.NewScope(slices.Concat(variables...)...)
	for _, name := range []string{"x", "y"} {
		if variable, ok := s[name]; ok {
			s[name+"1"] = variable
		}
	}
	maps.Copy(s, parameters)
	return s
}

func checkDomain(domain [][2]float64) error {
	if len(domain) == 0 || len(domain) > MaxDim {
		return fmt.Errorf("got %d ranges; want one for each coordinate, from 1 to %d", len(domain), MaxDim)
	}
	for i, r := range domain {
		if !(r[0] < r[1]) || math.IsInf(r[1]-r[0], 0) {
			return fmt.Errorf("range %d is [%g, %g]; want finite ends, the lower first", i+1, r[0], r[1])
		}
	}
	return nil
}

var variableName = regexp.MustCompile(`^([xy]\d*|z)$`)

func checkParameter(name string, value float64) error {
	switch {
	case variableName.MatchString(name):
		return errors.New("this is the name of a variable")
	case !numeric.Finite(value):
		return fmt.Errorf("got %g, want a finite number", value)
	}
	return formula.CheckName(name)
}
