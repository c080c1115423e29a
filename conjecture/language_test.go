package conjecture

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

func parseClaim(t *testing.T, keys string) *Conjecture {
	t.Helper()
	c, err := Parse("c.toml", "[claim]\nid = 'a'\n"+keys)
	require.NoError(t, err)
	return c
}

const (
	// scalar has α = 2, ρ = 1/4 and σ² = 3, and starts at 1.
	scalar    = `{"family":"quadratic","dim":1,"alpha":2,"kappa":1,"rho":0.25,"sigma2":3,"noise":"gaussian","distance":1,"eta":0.1,"steps":200`
	ownMethod = "\n[method]\nstate = {x = 'x0'}\nupdate = ['x = x - c*eta*grad(x)']"
)

// Each bound is an equality on the instance, so it must pass, and fail by 0.1% either way.
func TestEachNameHasItsValue(t *testing.T) {
	const sg, contraction = "method = 'sg'\n", "(1 - 1.5*eta)^2"
	for _, c := range []struct{ keys, left, right, instance string }{
		{sg, "dist2", contraction + "*dist2_prev + eta^2*sigma2", ""},
		{sg, "gap_prev + grad2", "dist2_prev + 4*dist2", ""},
		{sg, "dist2", "dist2_0*0.85^(2*t) + sum(k, 1, t, 0.85^(2*(t - k))*0.03)", ""},
		{sg, "dist2", "dist2_0*0.85^(2*t) + 0.03*sum(k, 1, t, exp(sum(i, k + 1, t, 2*log(0.85))))", ""},
		{sg, "dist2*dim*T/200", "0.03/(1 - 0.85^2)", ""},
		{sg + "batch = 't^2'\n", "dist2", contraction + "*dist2_prev + eta^2*sigma2/t^2", ""},
		{sg + "schedule = '1/(1.5*t)'\nassume = 't > 0'\n", "dist2", "sigma2/(1.5^2*t)", ""},
		{sg + "schedule = '1/(c*T)'\nparameters = {c = 3}\n", "dist2", "(1 - 0.5/T)^2*dist2_prev + sigma2/(3*T)^2", ""},
		{"method = 'rgd'\naverage = 'mean'\nassume = 't > 0'\n", "dist2", "(sum(k, 1, t, 0.85^k)/t)^2", ""},
		{"method = 'inexact-rm'\nschedule = '1/(alpha*j)'\ninner_steps = '2*t'\n", "dist2", "rho^2*dist2_prev + sigma2/(4*2*t)", ""},
		{"method = 'heavy-ball'\nparameters = {beta = 0}\n", "dist2", contraction + "*dist2_prev + eta^2*sigma2", `,"dim":2,"kappa":9`},
		{sg + "assume = 't == 1'\n", "dist2", "(" + contraction + " + eta^2*noise_growth)*dist2_0 + eta^2*sigma2", `,"noise_growth":5,"noise":"rademacher","steps":1`},
		// ℓ = x² − 2xz + 2z and z = x/4, so the performative risk is x²/2 + x/2.
		{"method = 'repeated-minimization'\n", "dist2_opt + excess_risk", "1.5*(rho^t + 0.5)^2*risk_alpha*risk_L*Lz_gamma/0.75", `,"family":"general-quadratic","tilt":[1]`},
		{sg + "parameters = {T = 2, dim = 3, grad2 = 4, sum = 5}\n", "dist2*T*dim*grad2*sum", "120*dist2", ""},
		{sg, "let T = 2; let dist2_prev = 3; dist2*T*dist2_prev", "6*dist2", ""},
	} {
		for factor, fails := range map[string]bool{"1": false, "1.001": true, "0.999": true} {
			claim := parseClaim(t, c.keys+"bound = '"+c.left+" == "+factor+"*("+c.right+")'").Claim()
			replayed, err := check.Replay(claim, check.Counterexample{Instance: json.RawMessage(scalar + c.instance + "}")})
			require.NoError(t, err, c.left)
			assert.Equal(t, fails, replayed.Failure != nil, "%s against %s times %s: %+v", c.left, factor, c.right, replayed.Failure)
		}
	}
}

func TestAStepSetByTimeIsRefused(t *testing.T) {
	for assumption, refused := range map[string]bool{
		"eta == 1/(alpha*t)": true, "1/t >= η": true, "eta*t == 1": true, "rho < 1 or not (eta > 1/t)": true,
		"t >= 2/(eta*alpha)": false, "t == ceil(1/eta)": false, "eta*t <= 1": false, "eta == 1/sqrt(T)": false,
	} {
		_, err := Parse("c.toml", claimHead+"bound = 'dist2 <= 1'\nassume = '"+assumption+"'")
		if assert.Equal(t, refused, err != nil, assumption); refused {
			assert.Regexp(t, `(?s)c.toml:6:1: .*schedule = .*sqrt\(T\)`, err)
		}
	}
}

// An earlier release stored these: one ties eta to t, and one took all its replicas to show.
func TestEarlierCounterexamplesStillFail(t *testing.T) {
	for _, name := range []string{"step-set-by-time", "barely-sampled"} {
		stored, err := check.LoadCounterexample("testdata/claims/" + name + ".json")
		require.NoError(t, err)
		c, err := Restore("definition", *stored)
		require.NoError(t, err)
		replayed, err := check.Replay(c.Claim(), *stored)
		require.NoError(t, err)
		require.NotNil(t, replayed.Failure, name)
		assert.Equal(t, stored.Violation.Step, replayed.Failure.Violation.Step, name)
	}
}

func TestAStrictBoundThatIsAttainedGetsNoVerdict(t *testing.T) {
	for keys, want := range map[string]check.Status{
		"assume = ['rho <= 1', 'eta <= 1/L', 't >= 1', 'dist2_0 > 0']\nbound = 'dist2 < dist2_0'":                      check.Inconclusive,
		"assume = ['rho < 1', 'eta <= 1/L']\nbound = 'dist2 < 2*dist2_0'":                                              check.Inconclusive, // 0 < 0
		"assume = ['rho < 1', 'eta <= 0.5/L', 'dist2_0 > 0']\nbound = 'dist2 < 2*(1 - eta*alpha*(1 - rho))^t*dist2_0'": check.Held,
		"assume = ['rho <= 1.01', 'eta <= 1/L', 't >= 1', 'dist2_0 > 0']\nbound = 'dist2 < dist2_0'":                   check.Violated,
	} {
		c := parseClaim(t, "family = 'quadratic'\nmethod = 'rgd'\n"+keys)
		assert.Equal(t, want, verifyClaim(t, c, check.Config{Seed: 1, Cases: 60}).Status, keys)
	}
}

func TestTightenActsAsTheTypedFactorWould(t *testing.T) {
	c := parseClaim(t, "family = 'quadratic'\nmethod = 'rgd'\nassume = ['rho == 0', 'eta <= 1/L']\nbound = 'dist2 <= 10*(1-eta*alpha)^t*dist2_0'")
	assert.Equal(t, check.Violated, verifyClaim(t, c, check.Config{Seed: 1, Cases: 20, Tighten: 0.06}).Status)
	assert.Equal(t, check.Held, verifyClaim(t, c, check.Config{Seed: 1, Cases: 20, Tighten: 0.11}).Status)
}

func TestACounterexampleCarriesItsMethodFile(t *testing.T) {
	method := writeTemp(t, "long-step.toml", ownMethod)
	path := filepath.Join(filepath.Dir(method), "claim.toml")
	require.NoError(t, os.WriteFile(path, []byte(`[claim]
id = 'a'
method = 'long-step.toml'
parameters = {c = [1, 3]}
assume = ['rho == 0', 'sigma2 == 0', 'eta <= 1/L']
bound = 'dist2 <= dist2_0' # no line break follows`), 0o600))
	failure := verifyClaim(t, loadClaim(t, path), check.Config{Seed: 1}).Failure
	require.NotNil(t, failure)
	require.NoError(t, os.Remove(method))

	restored, err := Restore("definition", *failure)
	require.NoError(t, err)
	replayed, err := check.Replay(restored.Claim(), *failure)
	require.NoError(t, err)
	assert.Equal(t, failure, replayed.Failure)
}

func TestAMethodThatSeesTheOriginIsTriedAwayFromIt(t *testing.T) {
	c := parseClaim(t, `family = 'quadratic'
assume = ['rho == 0', 'sigma2 == 0', 'eta <= 0.5/L']
bound = 'dist2 <= dist2_0'
[method]
state = {x = 'x0'}
update = ['x = 0.99*x - eta*grad(x)']`)
	assert.Equal(t, check.Violated, verifyClaim(t, c, check.Config{Seed: 1}).Status)
}

func TestHeldRecordsItsReach(t *testing.T) {
	c := parseClaim(t, "method = 'rgd'\nassume = ['rho < 1', 'eta <= 1/L', 't <= 30', '2 <= dim <= 4']\nbound = 'dist2 <= dist2_0'")
	assert.Equal(t, check.Reach{
		FewestDimensions: 2, MostDimensions: 4, Steps: 30,
		Losses: []string{"ln cosh", "piecewise quadratic", "quadratic"}, Maps: []string{"linear", "none", "piecewise linear"},
	}, verifyClaim(t, c, check.Config{Seed: 1, Cases: 100}).Reach)
}

func TestBestFindsWhereAClaimStopsHolding(t *testing.T) {
	const rgd = "family = 'quadratic'\nmethod = 'rgd'\n"
	for _, c := range []struct {
		keys     string
		greatest bool
		want     string
	}{
		{"parameters = {c = [0, 4]}\nassume = ['rho < 1', 'eta <= c/(L + gamma_beta)', 't <= 9']\nbound = 'dist2 <= dist2_0'", true, `[2, 2.001]`},
		{"parameters = {c = [0, 9]}\nassume = ['rho == 0', 'kappa == 1', 'eta == 0.3/L', 't == 3']\nbound = 'dist2 <= c*dist2_0'", false, `[0.1177, 0.1176]`},
		{"parameters = {c = [2, 3]}\nassume = ['rho == 0', 'eta <= 1/L', 't <= 2']\nbound = 'dist2 <= c*dist2_0'", false, `[2, null]`},
		{"parameters = {c = [0, 0.5]}\nassume = ['rho == 0', 'eta <= 1/L', 't <= 2']\nbound = 'dist2 <= c*dist2_0'", false, `[null, 0.5]`},
	} {
		conjecture := parseClaim(t, rgd+c.keys)
		result, err := conjecture.Best(t.Context(), "c", c.greatest, check.Config{Seed: 1, Cases: 100})
		require.NoError(t, err)
		best := result.Best
		found, err := json.Marshal([]any{best.Holds, best.Fails})
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(found), c.keys)
		assert.Equal(t, best.Holds.Defined(), result.Verdict() == check.AllWell)
		if best.Fails.Defined() {
			replayed, err := check.Replay(conjecture.Claim(), *best.Failure)
			require.NoError(t, err)
			assert.NotNil(t, replayed.Failure)
		}
	}
}

func TestRunsThatCannotBeMeasuredAreNoPass(t *testing.T) {
	for keys, want := range map[string]check.Status{
		// The steps with rho = 9 overflow long before t = 1000, and the others converge.
		"family = 'quadratic'\nmethod = 'repeated-minimization'\nassume = ['rho < 0.5 or rho == 9', 't >= 1000']\nbound = 'dist2 <= dist2_0'": check.Inconclusive,
		`regularizers = 'box'
assume = ['rho == 0', 'sigma2 == 0', 'eta <= 1/L']
bound = 'gap <= 1e30*(1 + gap_0)'
[method]
state = {x = 'x0', y = 'x0'}
update = ['y = x - eta*grad(x)', 'x = prox(y, eta)']
output = 'y'`: check.Errored,
	} {
		assert.Equal(t, want, verifyClaim(t, parseClaim(t, keys), check.Config{Seed: 1, Cases: 50}).Status, keys)
	}
}
