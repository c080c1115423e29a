package certificate

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
)

// A Setting is a method and a class of problems.
type Setting struct {
	Method linear.Definition `json:"method"`
	// Values holds alpha, L, gamma_beta and ridge, of which the last two may be
	// left out, and every other name that the formulas use, except t, kappa and rho.
	Values map[string]*big.Rat `json:"values"`
	// Schedule, if given, is a formula for eta in pass t.
	Schedule string `json:"schedule,omitempty"`
	// Batch, if given, is a formula for the samples of each gradient in pass t.
	Batch string `json:"batch,omitempty"`
	// Regularized adds any closed convex function to the ridge.
	Regularized bool `json:"regularized"`
}

// ErrNotCovered is matched by the error for a method or a question on which the
// mathematics is silent.
var ErrNotCovered = errors.New("no proof covers this")

func notCovered(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotCovered, fmt.Sprintf(format, args...))
}

// A Model is a compiled [Setting]. It is not safe for concurrent use.
type Model struct {
	Setting
	Form *linear.Form
	// The class's constants. Spread is L − α.
	Alpha, L, Spread, GammaBeta, Ridge *big.Rat
	// Named holds the values, with kappa and rho if alpha is positive.
	Named map[string]*big.Rat
	// Stationary reports that all passes are alike.
	Stationary bool

	// penaltyScale is the L of L·R. Any positive number will do, since R is any convex function.
	penaltyScale    *big.Rat
	schedule, batch *formula.Expr
	passes          []Pass
}

// A Pass is one pass of the method.
type Pass struct {
	linear.ExactPass
	Eta, Batch *big.Rat // Eta is nil if the setting gives none
}

// Compile checks a setting.
func (s Setting) Compile() (*Model, error) {
	m := &Model{Setting: s, Named: maps.Clone(s.Values), Alpha: s.Values["alpha"], L: s.Values["L"], penaltyScale: s.Values["L"]}
	if m.Alpha == nil || m.L == nil || m.Alpha.Sign() < 0 || m.L.Sign() <= 0 || m.L.Cmp(m.Alpha) < 0 {
		return nil, errors.New("the class needs 0 <= alpha <= L and L > 0")
	}
	for _, name := range []string{"gamma_beta", "ridge", "sigma2"} {
		if m.Named[name] == nil {
			m.Named[name] = new(big.Rat)
		} else if m.Named[name].Sign() < 0 {
			return nil, fmt.Errorf("%s must not be negative", name)
		}
	}
	m.Spread, m.GammaBeta, m.Ridge = new(big.Rat).Sub(m.L, m.Alpha), m.Named["gamma_beta"], m.Named["ridge"]
	var further []string
	for name := range s.Values {
		_, isParameter := s.Method.Parameters[name]
		switch {
		case name == "t" || name == "kappa" || name == "rho":
			return nil, fmt.Errorf("%s cannot be given a value of its own", name)
		case !isParameter && name != "eta" && !slices.Contains(linear.Constants, name):
			further = append(further, name)
		}
	}
	if m.Alpha.Sign() > 0 {
		m.Named["kappa"], m.Named["rho"] = new(big.Rat).Quo(m.L, m.Alpha), new(big.Rat).Quo(m.GammaBeta, m.Alpha)
	}
	var err error
	if m.Form, err = s.Method.Compile(further...); err != nil {
		return nil, err
	}
	if m.hasSlope() && !m.Form.Regularizes() {
		return nil, notCovered("%s calls neither prox nor retrain, so it is not defined with a regularizer", s.Method.Name)
	}
	return m, m.compileSchedules()
}

func (m *Model) compileSchedules() (err error) {
	formulas := m.Form.Resolved(func(name string) bool { return m.Named[name] != nil })
	parse := func(what, text string) (e *formula.Expr) {
		if text == "" || err != nil {
			return nil
		}
		if e, err = formula.Parse(text, formula.NewScope(append(slices.Collect(maps.Keys(m.Named)), "t")...)); err != nil {
			err = fmt.Errorf("the %s: %w", what, err)
			return nil
		}
		formulas = append(formulas, e)
		return e
	}
	m.schedule, m.batch = parse("schedule", m.Schedule), parse("batch", m.Batch)
	m.Stationary = !slices.ContainsFunc(formulas, func(e *formula.Expr) bool { return slices.Contains(e.Variables(), "t") })
	return err
}

// hasSlope reports whether ∇f_x̄(x̄) may differ from zero.
func (m *Model) hasSlope() bool { return m.Regularized || m.Ridge.Sign() > 0 }

// Pass returns pass t = 1, 2, ….
func (m *Model) Pass(t int) (Pass, error) {
	if m.Stationary {
		t = 1
	}
	for len(m.passes) < t {
		pass, err := m.evaluate(len(m.passes) + 1)
		if err != nil {
			return pass, fmt.Errorf("pass %d: %w", len(m.passes)+1, err)
		}
		m.passes = append(m.passes, pass)
	}
	return m.passes[t-1], nil
}

func (m *Model) evaluate(t int) (pass Pass, err error) {
	values := maps.Clone(m.Named)
	values["t"] = big.NewRat(int64(t), 1)
	pass.Batch = one
	exactStep, exactBatch := true, true
	if m.schedule != nil {
		if values["eta"], exactStep, err = m.schedule.Rational(values); err != nil {
			return pass, err
		}
	}
	if m.batch != nil {
		if pass.Batch, exactBatch, err = m.batch.Rational(values); err != nil {
			return pass, err
		}
		if !pass.Batch.IsInt() || pass.Batch.Sign() <= 0 {
			return pass, fmt.Errorf("the batch is %s, but must be a positive whole number", pass.Batch.RatString())
		}
	}
	pass.Eta = values["eta"]
	pass.ExactPass, err = m.Form.Exact(values)
	pass.Exact = pass.Exact && exactStep && exactBatch
	return pass, err
}

// Exact reports whether no pass so far had a coefficient that was rounded to a rational.
func (m *Model) Exact() bool {
	return !slices.ContainsFunc(m.passes, func(p Pass) bool { return !p.Exact })
}
