package conjecture

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/prove"
)

type provableCase struct{ method, assume, bound, more, slack string }

// proof tries the proof alone, and checks its certificate as replay would.
func (c provableCase) proof(t *testing.T) *prove.Verdict {
	t.Helper()
	assume, err := json.Marshal(strings.Split(c.assume, "; "))
	require.NoError(t, err)
	if c.method != "" {
		c.more = fmt.Sprintf("method = %q\n%s", c.method, c.more)
	}
	claim, err := Parse("claim.toml", fmt.Sprintf("[claim]\nid = 'c'\nassume = %s\nbound = %q\n%s\n", assume, c.bound, c.more))
	require.NoError(t, err)
	slack, _ := new(big.Rat).SetString("0" + c.slack)
	v, err := claim.iterates.forProof().Prove(t.Context(), slack)
	require.NoError(t, err)
	if v.Certificate != nil {
		text, err := json.Marshal(v.Certificate)
		require.NoError(t, err)
		var stored certificate.Certificate
		require.NoError(t, json.Unmarshal(text, &stored))
		exact, err := stored.Check()
		require.NoError(t, err)
		require.True(t, exact)
	}
	return v
}

const (
	fixed      = "kappa == 10; rho == 0.3; eta == 1/L"
	quiet      = fixed + "; sigma2 == 0"
	anyPenalty = `regularizers = ["ridge", "box"]`
	ranging    = "rho <= 1; eta <= 1/L; eta*alpha <= 0.99"
	factor     = "(1 - eta*alpha*(1 - rho))^2"
	fista      = `
[method]
state  = { x = "x0", p = "x0" }
update = ["y = x + (t - 2)/(t + 1)*(x - p)", "p = x", "x = prox(y - mean_grad(y)/L, 1/L)"]`
)

// Each bound holds at K = 1, and fails at the given K, which is at most 2% less.
func TestBoundsAreProvedUpToTheTruthAndNoFurther(t *testing.T) {
	for name, c := range map[string]struct {
		provableCase
		below string
	}{
		"an attained rate":    {provableCase{"rgd", fixed, "dist2 <= (K*" + factor + ")^t*dist2_0", anyPenalty, ""}, "(1 - 1e-15)"},
		"its constant":        {provableCase{"rgd", fixed, "gap <= K*(" + factor + ")^t*gap_0", anyPenalty, ""}, "(1 - 1e-15)"},
		"an attained floor":   {provableCase{"sg", fixed, "let q = 0.93^2; dist2 <= q^t*dist2_0 + K*eta^2*sigma2*(1 - q^t)/(1 - q)", "", ""}, "(1 - 1e-15)"},
		"a floor's transient": {provableCase{"sg", fixed, "let q = 0.93^2; dist2 <= q^t*dist2_0 + eta^2*sigma2*(1 - q^t/K)/(1 - q)", "", ""}, "0.999"},
		"a loose rate":        {provableCase{"sg", fixed, "dist2 <= 0.99^t*dist2_0 + K*8*eta^2*sigma2", "", ""}, "0.92"},
		"a batch":             {provableCase{"sg", fixed, "dist2 <= 0.93^2*dist2_prev + K*eta^2*sigma2/4", "batch = 4", ""}, "0.999999"},
		"fixed sizes":         {provableCase{"sg", "alpha == 1; L == 10; gamma_beta == 0.3; eta == 0.1; sigma == 1; dist2_0 <= 1; t == 3", "dist2 <= K*0.67312", "", ""}, "0.99999"},
		"fixed sizes, always": {provableCase{"sg", "alpha == 1; " + fixed + "; sigma2 == 4; dist2_0 == 9", "dist2 <= 9*0.87^t + K*0.3077", "", ""}, "0.96"},
		"no start":            {provableCase{"sg", fixed + "; dist2_0 == 0; t <= 2", "dist2 <= K*1.865*eta^2*sigma2", "", ""}, "0.9999"},
		"one step of many":    {provableCase{"asg", quiet + "; t == 2 or t == 4", "dist2 <= K*(t == 4 ? 1.34376 : 2)*dist2_0", "", ""}, "0.99999"},
		"an irrational bound": {provableCase{"repeated-minimization", "kappa == 2; rho == 0.5", "dist2 <= exp(-1.386294/K*t)*dist2_0", "", ""}, "0.999999"},
		"with slack":          {provableCase{"asg", quiet + "; t == 4", "dist2 <= K*1.343759*dist2_0", "", ".000001"}, "0.999999"},
		"momentum":            {provableCase{"nesterov", "kappa == 100; rho == 0.9; eta == 1/L; sigma2 == 0", "dist2 <= 1000*(K*0.9889)^t*dist2_0", anyPenalty, ""}, "0.9998"},
		"a tuned step":        {provableCase{"rgd", "kappa == 1; rho == 0; T == 4; eta == 1/(L*sqrt(T))", "dist2 <= K*dist2_0/4^T", "", ""}, "0.999999"},
		"the plain mean":      {provableCase{"rgd", "kappa == 1; rho == 0; eta == 0.5/L; t == 2", "dist2 <= K*0.375^2*dist2_0", `average = "mean"`, ""}, "0.999999"},
		"theory's average":    {provableCase{"sg", "kappa == 1; rho == 0; eta == 0.5/L; t == 2; sigma2 == 0", "dist2 <= K*dist2_0/4", "average = true", ""}, "0.999999"},
		"a schedule and a sum": {
			provableCase{"sg", "kappa == 1; rho == 0; 1 <= t; t <= 4", "dist2 <= K*sum(k, 1, t, 1/t^2)*sigma2/α^2", `schedule = "c/(α*t)"` + "\nparameters = { c = 1 }", ".000001"}, "0.9999",
		},
		"a parameter":               {provableCase{"heavy-ball", quiet + "; t == 3", "dist2 <= K*0.93^6*dist2_0", "parameters = { beta = 0 }", ".000001"}, "0.9999"},
		"a ridge":                   {provableCase{"repeated-minimization", "kappa == 3; rho == 1.2; ridge == alpha/2", "dist2 <= K*0.64*dist2_prev", anyPenalty, ""}, "0.999999"},
		"a convex loss":             {provableCase{"rgd", "rho == 0; eta == 1/L; t <= 4", "gap <= K*L*dist2_0/(4*t + 2)", "", ".000001"}, "0.9999"},
		"a convex loss, of fixed L": {provableCase{"rgd", "L == 2; gamma_beta == 0.5; eta == 0.5; alpha <= 1; t == 1", "dist2 <= K*1.5625*dist2_0", "", ".000001"}, "0.9999"},
		"any short step":            {provableCase{"rgd", "rho == 0; eta <= 3/L; eta*L <= 1.5; t == 2", "gap <= K*dist2_0/(4*t + 4/3)/eta", "", ".000001"}, "0.9999"},
		"FISTA":                     {provableCase{"", "rho == 0; t == 10", "gap <= K*2*L*dist2_0/(t^2 + 5*t + 2)", anyPenalty + fista, ".000001"}, "0.9999"},
		"a range":                   {provableCase{"rgd", ranging, "dist2 <= K*" + factor + "*dist2_prev", anyPenalty, ".000001"}, "0.999998"},
		"a range with noise":        {provableCase{"sg", "rho == 0.5; eta <= 2/(alpha + L); eta*alpha <= 0.9", "dist2 <= " + factor + "*dist2_prev + K*eta^2*sigma2", "", ".000001"}, "0.999998"},
		"a range's end":             {provableCase{"rgd", "alpha == 2; L == 20; rho == 0.5; 0.01 <= eta; eta <= 2/(21*K)", "dist2 <= dist2_prev", "", ".000001"}, "0.9999"},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(k string) *prove.Verdict {
				c := c.provableCase
				c.bound, c.assume = strings.ReplaceAll(c.bound, "K", k), strings.ReplaceAll(c.assume, "K", k)
				return c.proof(t)
			}
			v := with("1")
			assert.Equal(t, prove.Proved, v.Status, v.Scope)
			assert.Equal(t, prove.Undecided, with(c.below).Status)
		})
	}
}

func TestWhatNoProofCoversIsUndecided(t *testing.T) {
	const decay = "[method]\nname = 'm'\nstate = { x = 'x0' }\nupdate = ['x = %s']"
	for want, c := range map[string]provableCase{
		"noise that grows":         {"sg", fixed + "; noise_growth == alpha^2; t == 3", "dist2 <= dist2_0 + sigma2/alpha^2", "", ""},
		"the method's whole state": {"heavy-ball", "kappa == 4; rho == 0; eta == 1/L; sigma2 == 0", "dist2 <= 0.57*dist2_prev", "", ""},
		"whole state":              {"heavy-ball", "kappa <= 4; rho == 0; eta == 1/L; sigma2 == 0", "dist2 <= dist2_prev", "", ""},
		"no term for the noise":    {"sg", fixed + "; t == 1", "dist2 <= dist2_0", "", ""},
		"term for the noise":       {"sg", fixed, "dist2 <= dist2_0", "", ""},
		"for the noise":            {"sg", ranging, "dist2 <= 2*dist2_prev", "", ""},
		"the noise":                {"sg", "kappa == 10; rho == 0; eta == 0.25/alpha", "dist2 <= 2.25^t*dist2_0 - 4*sigma2/alpha^2", "", ""},
		"only times 1.7298":        {"rgd", fixed + "; dist2_0 <= 1", "dist2 <= dist2_prev/2 + 1", "", ""},
		"must fix alpha":           {"rgd", fixed + "; t == 1", "gap <= 100*dist2_0", "", ""},
		"fix alpha":                {"", "kappa == 2; rho == 0; sigma2 == 0; t == 1", "dist2 <= dist2_0", fmt.Sprintf(decay, "x - grad(x)/10"), ""},
		"do not fix eta":           {"rgd", "kappa == 2; rho == 0; eta == 0.1; t == 1", "dist2 <= dist2_0", "", ""},
		"do not fix rho":           {"rgd", "kappa == 2; eta == 1/L; t == 1", "dist2 <= dist2_0", "", ""},
		"do not fix sigma2":        {"", "alpha == 1; kappa == 2; rho == 0; t == 1", "dist2 <= dist2_0 + sigma2", fmt.Sprintf(decay, "x - (0.1 + sigma2)*grad(x)"), ""},
		"nor confine":              {"rgd", "eta <= 1/L", "dist2 <= dist2_prev", "", ""},
		"only a single bound":      {"rgd", ranging, "dist2 <= dist2_0", "", ""},
		"cannot depend on t":       {"", ranging + "; sigma2 == 0", "dist2 <= 2*dist2_prev", fmt.Sprintf(decay, "x - eta*t*grad(x)"), ""},
		"changes with t":           {"rgd", "kappa == 2; rho == 0", "dist2 <= dist2_prev", `schedule = "t/(100*L)"`, ""},
		"where the origin is":      {"", quiet + "; t == 1", "dist2 <= dist2_0", fmt.Sprintf(decay, "0.9*x - eta*grad(x)"), ""},
		"is irrational":            {"nesterov", quiet + "; t == 2", "dist2 <= 9*dist2_0", "", ""},
		"irrational":               {"rgd", "kappa == 2; rho == 0; t == 2", "dist2 <= dist2_0", `schedule = "1/(L*sqrt(t))"`, ""},
		"only an upper bound":      {"rgd", fixed + "; t == 1", "dist2 >= 0*dist2_0", "", ""},
		"strict":                   {"rgd", fixed + "; t == 1", "dist2 < 2*dist2_0", "", ""},
		"not a sum of multiples":   {"rgd", fixed + "; t == 1", "dist2^2 <= dist2_0^2", "", ""},
		"has c":                    {"rgd", fixed + "; t == 1", "dist2 <= c*dist2_0", "parameters = { c = [0, 1] }", ""},
		"name of a quantity":       {"rgd", fixed + "; t == 1", "dist2 <= grad2", "parameters = { grad2 = [0, 1] }", ""},
		"no problem meets":         {"rgd", fixed + "; rho > 1", "dist2 <= dist2_0", "", ""},
		"no step meets":            {"rgd", fixed + "; t == 1.5", "dist2 <= dist2_0", "", ""},
		"covers memory":            {"rgd", fixed + "; memory == 0.5", "dist2 <= dist2_0", "", ""},
		"logistic":                 {"rgd", fixed, "dist2 <= dist2_0", `family = "logistic"`, ""},
		"covers dist2_opt":         {"rgd", fixed, "dist2_opt <= dist2_0", "", ""},
		"no fixed list":            {"clipped", quiet, "dist2 <= dist2_0", "", ""},
		"too large":                {"rgd", fixed + "; t == 900", "dist2 <= dist2_0/t", "", ""},
	} {
		v := c.proof(t)
		assert.Equal(t, prove.Undecided, v.Status, want)
		assert.Contains(t, v.Scope, want)
	}
}

// Each of these claims is false, in a way that a step of the proof could overlook.
func TestFalseClaimsAreNotProved(t *testing.T) {
	const typed = "[method]\nstate = { x = 'x0' }\nupdate = ['x = %s']"
	for name, c := range map[string]provableCase{
		"a sum hides the start":         {"rgd", "kappa == 1; rho == 0; eta == 2.5/L", "dist2 <= dist2_prev/1000 + sum(k, 1, 1, 4*dist2_0)", "", ""},
		"a parameter takes a unit":      {"", "kappa == 1; rho == 0; t == 1", "dist2 <= dist2_0", "parameters = { noise_growth = 100 }\n" + fmt.Sprintf(typed, "x - mean_grad(x)/sqrt(noise_growth)"), ""},
		"no alpha drops feedback":       {"rgd", "alpha == 0; L == 1; gamma_beta == 0.5; eta <= 1/L; rho <= 1", "dist2 <= 1.001*dist2_prev", "", ""},
		"a faster rate lifts a floor":   {"sg", fixed, "dist2 <= 0.99^t*dist2_0 + 8*eta^2*sigma2*(1 - 0.99^t)", "", ""},
		"any kappa in the method":       {"", "rho == 0; t == 1", "dist2 <= 2*dist2_0", fmt.Sprintf(typed, "x - 9*alpha*mean_grad(x)/L^2"), ""},
		"any kappa in the bound":        {"rgd", "rho == 0; eta == 1/L; t == 1", "dist2 <= 2*(1 - alpha/L)^4*dist2_0", "", ""},
		"any kappa selects steps":       {"rgd", "rho == 0; eta == 2.5/L; t <= 3; t <= 1 + 2*alpha/L", "dist2 <= 3*dist2_0", "", ""},
		"any step, from below":          {"rgd", "rho == 0; eta >= 1/L; t == 1", "dist2 <= 2*dist2_0", "", ""},
		"any step, and L in the bound":  {"rgd", "rho == 0; eta <= 1/L; t == 1", "gap <= L*dist2_0/5", "", ""},
		"any step, and L in the method": {"", "rho == 0; eta <= 1/L; t == 1", "dist2 <= 2*dist2_0", fmt.Sprintf(typed, "x - mean_grad(x)/(eta*L^2)"), ""},
		"any kappa, with feedback":      {"rgd", "rho == 2; eta == 1/L; t == 1", "dist2 <= 2*dist2_0", "", ""},
		"any kappa, with free noise":    {"sg", "rho == 0; eta == 1/L; t == 1", "dist2 <= 2*dist2_0", "", ""},
	} {
		v := c.proof(t)
		assert.Equal(t, prove.Undecided, v.Status, "%s: %s", name, v.Scope)
	}
}
