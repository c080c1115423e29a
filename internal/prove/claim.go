package prove

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/sim"
)

// The names of the step, and of the length of a run.
const step, length = "t", "T"

// A Claim is a claim file as it was parsed. Its formulas have the variables of
// docs/conjectures.md, with aliases and fixed parameters resolved.
type Claim struct {
	ID string
	// Obstacle, if set, says why no proof covers the claim.
	Obstacle string

	Method          sim.Spec
	Set             []string    // the method's parameters that take the claim's values of those names
	Options         sim.Options // for its average
	Schedule, Batch *formula.Expr

	Ridge, Constrained bool // what a problem's regularizer may have: a ridge, and any other term
	GrowingNoise       bool // noise_growth is not 0 unless it is assumed to be

	Parameters  map[string][2]float64 // closed ranges
	Assumptions []*formula.Expr       // split at each outermost "and"
	Comparisons []Comparison
	Sums        []formula.Sum
	AtEnd       bool // only t = T is compared
}

// A Comparison says that Left is at most Right or, if Strict, below it.
type Comparison struct {
	Left, Right *formula.Expr
	Strict      bool
}

// A Status is what became of a claim.
type Status string

// The statuses.
const (
	Proved    Status = "proved"
	Violated  Status = "violated"
	Undecided Status = "undecided"
)

// A Verdict is the outcome of an attempt to prove a claim.
type Verdict struct {
	Format int    `json:"format"`
	Claim  string `json:"claim"`
	Status Status `json:"status"`
	// Scope says what was proved or violated, or why nothing was.
	Scope string `json:"scope"`
	// Factor is the multiple of the bound that was certified, where that is known.
	Factor number.Float `json:"factor"`
	Slack  number.Float `json:"slack"`

	CertificateFile check.Optional           `json:"certificate"`
	WitnessFile     check.Optional           `json:"witness"`
	Certificate     *certificate.Certificate `json:"-"`
	Counterexample  *check.Counterexample    `json:"-"`
}

// An attempt is a claim on its way to a proof. Whatever it drops from the
// assumptions makes the claim stronger, so a proof still covers it.
type attempt struct {
	Claim
	allowance *big.Rat // 1 + the slack

	known  binding             // the names that the assumptions fix
	scale  string              // the constant that was set to 1, if nothing depends on the loss's scale
	wider  map[string]*big.Rat // the constants of a class that stands in for a range of them
	model  *certificate.Model
	limits []certificate.Limit // on the start and the noise
	noisy  bool

	certificate certificate.Certificate
	factor      number.Float // of a bound that fell short
	terms       int          // of finite sums, so far
}

// Prove tries to prove the claim with its right sides times 1 + slack. The verdict
// is [Proved] or [Undecided]. It fails only if the context ends.
func (c Claim) Prove(ctx context.Context, slack *big.Rat) (*Verdict, error) {
	a := &attempt{Claim: c, allowance: new(big.Rat).Add(one, slack), factor: number.Undefined()}
	scope, err := a.prove(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	v := &Verdict{Format: check.Format, Claim: c.ID, Status: Undecided, Factor: a.factor, Slack: number.Float(float(slack))}
	if err != nil {
		v.Scope = strings.TrimPrefix(err.Error(), certificate.ErrNotCovered.Error()+": ")
		return v, nil
	}
	if v.Status, v.Scope, v.Factor = Proved, scope, number.Undefined(); slack.Sign() > 0 {
		v.Scope = fmt.Sprintf("the bound times 1 + %g, %s", float(slack), scope)
	}
	if a.certificate.Upper != nil {
		v.Certificate = &a.certificate
		if a.certificate.Range == nil {
			v.Factor = number.Float(float(times(a.certificate.Upper, a.allowance)))
		}
	}
	return v, nil
}

func (a *attempt) prove(ctx context.Context) (scope string, err error) {
	if err := a.checkForm(); err != nil {
		return "", err
	}
	if err := a.fixConstants(); err != nil {
		return "", err
	}
	if free := a.freeConstants(); len(free) > 0 && (a.fitsRange() || !a.widenToConvex()) {
		if err := a.proveRange(ctx, free); err != nil {
			return "", err
		}
		return "at every step, for all constants that the assumptions allow, " + a.classScope(), nil
	}
	if err := a.compile(); err != nil {
		return "", err
	}
	steps, finite, err := a.selectedSteps()
	if err != nil {
		return "", err
	}
	for _, c := range a.Comparisons {
		if err := a.proveComparison(ctx, c, steps, finite); err != nil {
			return "", err
		}
	}
	if !a.model.Exact() {
		return "", errIrrational
	}
	return fmt.Sprintf("at %s, with %s, %s", describeSteps(steps, finite), a.describeConstants(), a.classScope()), nil
}

var errIrrational = errors.New("a coefficient of the method is irrational, and only exact coefficients can be certified; " +
	"choose constants at which it is rational, or use prove --method for a rational method nearby")

// checkForm refuses what no values of the constants would make provable.
func (a *attempt) checkForm() error {
	switch {
	case a.Obstacle != "":
		return errors.New(a.Obstacle)
	case a.Method.Form() == nil:
		return fmt.Errorf("%s has no fixed list of linear steps", a.Method.Name)
	}
	for name := range a.Parameters {
		if _, hides := quantityOf(name, 1); hides || units[name] != 0 {
			return fmt.Errorf("the parameter %s has the name of a quantity; give it another", name)
		}
	}
	for _, c := range a.Comparisons {
		switch {
		case c.Strict:
			return errors.New("a strict bound is never proved; write <=")
		case !slices.ContainsFunc(c.Left.Variables(), isCurrent):
			return errors.New("only an upper bound on dist2, gap or grad2 can be proved")
		}
	}
	return nil
}

func (a *attempt) proveComparison(ctx context.Context, c Comparison, steps []int, finite bool) error {
	if !finite {
		return a.proveAllSteps(ctx, c)
	}
	proofs := len(a.certificate.Horizons)
	err := a.proveSteps(ctx, c, steps)
	if err == nil || a.AtEnd {
		return err
	}
	// An induction may succeed where the steps are too many, or the bound is attained.
	factor := a.factor
	if a.certificate.Horizons = a.certificate.Horizons[:proofs]; a.proveAllSteps(ctx, c) == nil {
		return nil
	}
	a.factor = factor
	return err
}

// record notes that the certificate has one more proof, of the given bound.
func (a *attempt) record(upper *big.Rat) {
	if upper = roundedUp(upper); a.certificate.Upper == nil || upper.Cmp(a.certificate.Upper) > 0 {
		a.certificate.Upper = upper
	}
}

// fallsShort returns the error for a bound of which only a multiple was certified.
func (a *attempt) fallsShort(where string, upper *big.Rat) error {
	if upper == nil {
		return fmt.Errorf("%s, no multiple of the bound was certified", where)
	}
	a.factor = number.Float(float(roundedUp(times(upper, a.allowance))))
	err := fmt.Errorf("%s, the bound was certified only times %.10g", where, float64(a.factor))
	if a.factor < 1+1e-6 {
		err = fmt.Errorf("%w; it may be attained, and --slack 1e-6 allows for that", err)
	}
	return err
}

func describeSteps(steps []int, finite bool) string {
	switch n := len(steps); {
	case !finite:
		return "every step"
	case n > 2 && steps[n-1]-steps[0] == n-1:
		return fmt.Sprintf("t = %d to %d", steps[0], steps[n-1])
	}
	return "t = " + strings.ReplaceAll(strings.Trim(fmt.Sprint(steps), "[]"), " ", ", ")
}

func (a *attempt) classScope() string {
	scope := "on every problem of the class"
	if a.certificate.Regularized {
		scope += ", with any regularizer"
	}
	if !a.noisy && a.Method.Form().Draws() > 0 {
		scope += ", without noise"
	}
	return scope
}
