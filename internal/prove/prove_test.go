package prove

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/sim"
)

func request(method sim.Spec, set string) Request {
	r := Request{Method: method, Set: map[string]string{}}
	for assignment := range strings.SplitSeq(set, ",") {
		name, value, _ := strings.Cut(assignment, "=")
		r.Set[name] = value
	}
	return r
}

func builtIn(t *testing.T, name, set string) Request {
	t.Helper()
	method, err := sim.FindMethod(name)
	require.NoError(t, err)
	return request(method, set)
}

func typed(t *testing.T, set string, update ...string) Request {
	t.Helper()
	form, err := linear.Definition{Name: "typed", State: map[string]string{"x": "x0"}, Update: update}.Compile()
	require.NoError(t, err)
	return request(sim.SpecOf(form), set)
}

func TestClosedFormsAtExtremeScales(t *testing.T) {
	for _, c := range []struct {
		method, set string
		steps       int
		want        float64
	}{
		{"repeated-minimization", "L=10,rho=0.3", 20, math.Pow(0.3, 40)},
		{"repeated-minimization", "L=10", 3, 0},
		{"repeated-minimization", "L=10", 0, 0},
		{"rgd", "L=10,rho=0.5,eta=1", 12, math.Pow(9.5, 24)},
		{"rgd", "alpha=1e-12,kappa=4,rho=0.5,eta=1/L,dist2_0=1e20", 4, 1e20 * math.Pow(0.875, 8)},
		{"rgd", "alpha=1e9,kappa=1e6,rho=0.5,eta=1/L", 0, (1 - 0.5e-6) * (1 - 0.5e-6)},
		{"sg", "L=1,eta=1/2,sigma2=1e-20,dist2_0=0", 2, 1e-20 * (0.25 + 0.0625)},
		{"sg", "L=3,eta=1/3,dist2_0=0", 2, 0},
	} {
		r := builtIn(t, c.method, c.set)
		r.Steps = c.steps
		a := ask(t, r)
		assert.InDelta(t, c.want, float64(a.Upper), 1e-6*c.want+1e-6*float64(1-min(c.steps, 1)), c)
		assert.True(t, a.Tight, "%v: %v", c, a)
	}
}

func TestEveryLinearBuiltInMethodGetsBothBounds(t *testing.T) {
	for _, name := range sim.MethodNames() {
		r := builtIn(t, name, "L=5,rho=0.2,ridge=1/2")
		r.Steps, r.Regularized, r.Of = 3, true, certificate.Gap
		if r.Method.Form() == nil {
			_, err := r.Question()
			assert.ErrorIs(t, err, certificate.ErrNotCovered)
			continue
		}
		a := ask(t, r)
		assert.Greater(t, a.Lower, 0.9*a.Upper, name)
	}
}

func TestABatchDividesTheVariance(t *testing.T) {
	r := builtIn(t, "sg", "L=4,rho=0.5,sigma2=8")
	r.Steps, r.Batch, r.Schedule = 2, "2*t", "1/(t + 3)"
	a := ask(t, r)
	assert.InEpsilon(t, 0.81*(0.875*0.875+8.0/16/2)+8.0/25/4, float64(a.Upper), 1e-6)
	assert.True(t, a.Tight)
}

func TestIrrationalCoefficientsAreNamed(t *testing.T) {
	q, err := builtIn(t, "nesterov", "kappa=2,eta=1/sqrt(5)").Question()
	require.NoError(t, err)
	assert.Equal(t, []string{"eta", "beta"}, q.Rounded)
	assert.InEpsilon(t, 3-2*math.Sqrt2, float(q.Values["beta"]), 1e-9)
	assert.True(t, ask(t, builtIn(t, "nesterov", "kappa=9")).Exact)
}

func TestMistakesInTheConstants(t *testing.T) {
	for set, want := range map[string]string{
		"alpha=1":                  "must give L or kappa",
		"L=2,kappa=2,alpha=1":      "not both",
		"L=2,rho=1,gamma_beta=1":   "not both",
		"L=1/2":                    "alpha <= L",
		"L=2,rh=1":                 `did you mean "rho"`,
		"L=2*kappa":                "depend on each other",
		"L=2,eta=-1":               "eta is -1",
		"L=1/0":                    "L = 1/0",
		"L=2,alpha=0,rho=1":        "give gamma_beta",
		"L=2,rho=0.5":              "asg needs rho < 1/2",
		"L=2,gap_0=1":              "give --steps",
		"L=2,q=x":                  "parameters.q",
		"L=2,eta=10^10^10^10^10^1": "eta",
	} {
		_, err := builtIn(t, "asg", set).Question()
		assert.ErrorContains(t, err, want, set)
	}
}

func TestASweepFindsTheLongestStableStep(t *testing.T) {
	s, err := builtIn(t, "rgd", "L=10,rho=0.5").Sweep(t.Context(), "eta", 0.01, 0.3)
	require.NoError(t, err)
	require.Len(t, s.Edges, 1)
	assert.InEpsilon(t, 2/10.5, s.Edges[0].Stable, 1e-5)
	assert.InEpsilon(t, 2/10.5, float64(s.Edges[0].Unstable), 1e-5)
	assert.Less(t, s.Edges[0].Stable, 2/10.5)
	assert.InEpsilon(t, float64(s.Points[1].Upper), float64(s.Points[1].Catalog), 1e-6)
}
