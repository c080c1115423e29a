package conjecture_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

const (
	stable   = "rho < 1 and eta <= 1/L"
	unrolled = "let q = (1 - eta*alpha*(1 - rho))^2; dist2 <= q^t*dist2_0 + eta^2*sigma2*(1 - q^t)/(1 - q)"
	dip      = "(0.99 + 4*(rho - 0.5)^2 + 4*(eta*L - 0.3)^2)" // under 1 on a small disk
	inBall   = "delta == 0 and s0 <= r*sqrt(c1/c2)"
)

type example struct{ name, subject, assumed, bound string }

func TestTrueConjecturesHold(t *testing.T) {
	for _, c := range []example{
		{"divergence", "quadratic rgd", "", "dist2 <= (max(abs(1 - eta*alpha), abs(1 - eta*L)) + eta*gamma_beta)^(2*t)*dist2_0"},
		{"equality", "quadratic online-prox-gradient", "kappa == 1 and rho == 0 and 1 <= t <= 99", "dist2 == σ²/(α²·t)"},
		{"zero", "quadratic rgd l1 box ridge", "kappa == 1 and rho == 0 and eta == 1/L and t >= 1", "dist2 <= 0"},
		{"extreme scales", "quadratic sg", stable + " and alpha <= 1e-12 and dist2_0 >= 1e12", unrolled},
		{"every regularizer", "non-quadratic prox-point ridge l1 box ball", "", "dist2 <= ((1 + eta*gamma_beta)/(1 + eta*(alpha + ridge)))^(2*t)*dist2_0"},
		{"sampled", "non-quadratic sg l1 ball", stable, unrolled},
		{"finite sums", "reweighted sg", stable, unrolled},
		{"lower bound with noise", "non-quadratic sg", "sigma2 > 0 and t >= 10", "dist2 >= eta^2*sigma2"},
		{"lower bound on every path", "reweighted sg", stable + " and t >= 20", "gap >= alpha/2*dist2"},
		{"two measured names", "quadratic asg average", "", "alpha/2*dist2 <= gap <= L/2*dist2"},
		{"gap at the start", "quadratic rgd", "gap_0 == 1 and rho == 0 and eta == 1/L", "gap <= (1 - 1/kappa)^(2*t)"},
		{"deployments", "quadratic inexact-rm", stable + " and sigma2 == 0", "let q = (1 - eta*alpha)^10; dist2 <= (q + (1 - q)*rho)^(2*t)*dist2_0"},
		{"logistic", "logistic repeated-minimization", "", "dist2 <= rho^(2*t)*dist2_0"},
		{"clipped", "quadratic clipped", "rho == 0 and sigma2 == 0", "dist2 <= dist2_0"},
		{"dual averaging", "quadratic dual-averaging ridge l1", "ridge >= L + gamma_beta and sigma2 == 0", "dist2 <= dist2_0"},
		{"flow", "flow prm", inBall, "s0*exp(-c4*t) <= s <= sqrt(c2/c1)*s0*exp(-c3^2*t/(2*c2))"},
		{"flow while in the ball", "flow rgd", "delta == 0 and s <= r", "s <= s0*exp((c4 + eps)*t)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			result := verify(t, compile(t, define(c.subject, c.assumed, c.bound)), check.Config{Cases: 60})
			assert.Equal(t, check.Held, result.Status, "%+v %s", result.Failure, result.DiscardReason)
		})
	}
}

func TestFalseConjecturesAreViolatedAndReplay(t *testing.T) {
	for _, c := range []example{
		{"rate off by 1%", "quadratic repeated-minimization", "rho < 1", "dist2 <= (0.99*rho)^(2*t)*dist2_0"},
		{"after 800,000 steps", "quadratic repeated-minimization", "1 <= rho <= 1.000001", "dist2 <= 5*dist2_0"},
		{"slow divergence after an assumed step", "non-quadratic rgd", "rho <= 1.0001 and eta <= 1/L and t >= 1", "dist2 <= 2*dist2_0"},
		{"slow noise", "non-quadratic sg", "rho <= 0.9 and eta <= 0.001/L", "dist2 <= dist2_0 + 0.3*eta*sigma2/(alpha*(1 - rho))"},
		{"late lower bound with noise", "non-quadratic sg", "rho == 0 and eta <= 1/L and t >= 20", "dist2 >= eta*sigma2/L"},
		{"noise term, beside a tight start", "quadratic sg", stable, unrolled + "*" + dip},
		{"start's term, beside tight noise", "quadratic sg", stable + " and t >= 1", strings.Replace(unrolled, "dist2_0", "dist2_0*"+dip, 1)},
		{"one late step", "quadratic rgd", stable, "dist2 <= (t == 100 ? 0.5 : 1)*dist2_0"},
		{"the end of a stage", "quadratic rgd", stable, "dist2 <= (1 - eta*alpha*(1 - rho))^(2000*floor((t + 1)/1000))*dist2_0"},
		{"odd steps", "quadratic rgd", stable + " and t % 2 == 1", "dist2 <= 0.999*dist2_0"},
		{"narrow piece", "quadratic rgd", stable, "dist2 <= (0.3141 < rho < 0.3142 ? 0.5 : 1)*dist2_0"},
		{"infinite at first", "quadratic rgd", stable, "dist2 <= dist2_0/max(t - 20, 0)"},
		{"one point", "quadratic sg", "alpha == 2 and L == 7 and gamma_beta == 1 and sigma2 == 3 and eta == 0.1", "dist2 <= dist2_0*0.81^t + 0.157"},
		{"only with a box", "quadratic rgd box", stable, "gap <= L/2*dist2"},
		{"only with l1", "quadratic prox-point l1", "rho == 0", "dist2 >= dist2_0/(1 + eta*L)^(2*t)"},
		{"only on Huber's function", "non-quadratic rgd", "rho == 0 and eta == 1/L and t >= 1", "gap <= 0.9*L*dist2_0/(4*t + 2)"},
		{"sampled", "logistic sg", stable + " and t == 30", "dist2 <= dist2_0 + 0.01*eta*sigma2/alpha"},
		{"sampled, with negative sides", "logistic sg", stable + " and t == 30 and dist2_0 == 0 and alpha == 1", "log(dist2) <= log(0.01*eta*sigma2)"},
		{"finite sum", "reweighted stochastic-prox-point", stable + " and t == 1", "dist2 + gap/alpha <= kappa*dist2_0"},
		{"online", "quadratic ftrl ball", "kappa == 1 and rho < 1 and t >= 1", "dist2 <= 5*(dist2_0 + sigma2/alpha^2)/t"},
		{"late in a decay", "flow prm", "c1 == c2 and delta == 0", "s <= 1e6*s0*exp(-2.5*c1*t)"},
		{"pushed", "flow rgd", "eps == 0 and t >= 30/c3", "s <= 0.9*delta/c3 + s0/1000"},
		{"spiral", "flow prm", inBall, "s <= s0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			conjecture := compile(t, define(c.subject, c.assumed, c.bound))
			result := verify(t, conjecture, check.Config{})
			require.Equal(t, check.Violated, result.Status)
			replayed, err := check.Replay(conjecture.Claim(), *result.Failure)
			require.NoError(t, err)
			assert.Equal(t, result.Failure, replayed.Failure)
		})
	}
}

// The first step lands on the equilibrium, and momentum takes the second to −x₀/2.
func TestPassingThroughTheEquilibriumHidesNoViolation(t *testing.T) {
	for bound, want := range map[string]check.Status{"dist2 == dist2_0/4": check.Held, "dist2 <= 0.9999*dist2_0/4": check.Violated} {
		d := define("quadratic heavy-ball", "kappa == 1 and rho == 0 and eta == 1/L and sigma2 == 0 and t == 2", bound)
		d.Parameters = map[string][2]float64{"beta": {0.5, 0.5}}
		assert.Equal(t, want, verify(t, compile(t, d), check.Config{Cases: 20}).Status, bound)
	}
}

func TestWhatCannotBeJudgedIsInconclusive(t *testing.T) {
	for _, c := range []example{
		{"no instance was found", "quadratic sg", "rho < 0.5 and gamma_beta > alpha", "dist2 >= 0"},
		{"no instance was found", "quadratic sg", "t < 0", "dist2 >= 0"},
		{"method needs: rho < 1/2", "quadratic asg", "rho > 0.6", "dist2 >= 0"},
		{"c1 <= c2", "flow rgd", "c1 > c2", "s >= 0"},
		{"the bound is finite", "quadratic sg", "rho == 1", "dist2 <= 1/(1 - rho)"},
		{"sampling can test", "reweighted sg", stable + " and t >= 20", "dist2*gap <= 1e30"},
		{"sampling can test", "reweighted sg", stable + " and dist2 > 1", "gap >= 0"},
	} {
		result := verify(t, compile(t, define(c.subject, c.assumed, c.bound)), check.Config{Cases: 10})
		assert.Equal(t, check.Inconclusive, result.Status, c.bound)
		assert.Contains(t, result.DiscardReason, c.name)
	}
}

func TestABoundThatFailsOnAverageIsNotHeldByItsOtherCases(t *testing.T) {
	result := verify(t, compile(t, define("reweighted sg", stable+" and t >= 20", "gap >= 0.6*alpha*dist2")), check.Config{Cases: 20})
	assert.Equal(t, check.Inconclusive, result.Status)
	assert.Contains(t, result.WhyInconclusive(), "seems to fail")
}
