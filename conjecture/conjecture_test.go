package conjecture_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
	"github.com/loopcheck/loopcheck/theory"
)

// define reads a family, a method and options from a subject such as "quadratic sg ridge average".
func define(subject, assumed, bound string) conjecture.Definition {
	words := strings.Fields(subject)
	d := conjecture.Definition{ID: "test", Family: words[0], Method: words[1], Bound: bound}
	if slices.Contains(words, "average") {
		d.Average = "true"
	}
	d.Regularizers = slices.DeleteFunc(words[2:], func(word string) bool { return word == "average" })
	if assumed != "" {
		d.Assume = []string{assumed}
	}
	return d
}

func compile(t *testing.T, d conjecture.Definition) *conjecture.Conjecture {
	t.Helper()
	c, err := conjecture.New(d)
	require.NoError(t, err)
	return c
}

func verify(t *testing.T, c *conjecture.Conjecture, config check.Config) check.ClaimResult {
	t.Helper()
	config.Seed, config.Workers = 1, 1
	result, err := check.Verify(t.Context(), []check.Checker{c.Claim()}, config)
	require.NoError(t, err)
	return result.Claims[0]
}

func replay(t *testing.T, d conjecture.Definition, instance string) (*check.Counterexample, error) {
	t.Helper()
	instance = strings.Replace(instance, `{"family"`, `{"rho":0,"distance":0,"family"`, 1) // of two equal keys, the later counts
	replayed, err := check.Replay(compile(t, d).Claim(), check.Counterexample{Instance: json.RawMessage(instance)})
	return replayed.Failure, err
}

func TestTightenFindsWhatIsTight(t *testing.T) {
	for bound, want := range map[string]check.Status{
		"dist2 <= rho^(2*t)*dist2_0":     check.Violated,
		"dist2 - rho^(2*t)*dist2_0 <= 0": check.Violated,
		"rho^(2*t)*dist2_0 - dist2 >= 0": check.Violated,
		"dist2 <= 2*rho^(2*t)*dist2_0":   check.Held,
	} {
		c := compile(t, define("quadratic repeated-minimization", "rho < 1", bound))
		assert.Equal(t, check.Held, verify(t, c, check.Config{Cases: 30}).Status, bound)
		assert.Equal(t, want, verify(t, c, check.Config{Cases: 30, Tighten: 0.9}).Status, bound)
	}
}

func TestParametersAreSearchedOrFixed(t *testing.T) {
	d := define("quadratic repeated-minimization", "rho < 1", "dist2 <= c*rho^(2*t)*dist2_0")
	d.Parameters = map[string][2]float64{"c": {1, 1}}
	assert.Equal(t, check.Held, verify(t, compile(t, d), check.Config{Cases: 30}).Status)

	d.Parameters["c"] = [2]float64{0.999, 5}
	failure := verify(t, compile(t, d), check.Config{}).Failure
	require.NotNil(t, failure)
	assert.Contains(t, string(failure.Instance), `"parameters":{"c":0.999`)

	_, err := replay(t, d, `{"family":"quadratic","dim":1,"alpha":1,"kappa":1,"steps":1,"parameters":{"c":0.5}}`)
	assert.ErrorContains(t, err, "c in [0.999, 5]")
}

func TestEvidence(t *testing.T) {
	for subject, want := range map[string]check.Evidence{
		"quadratic sg ridge": check.Exact, "quadratic sg box": check.Sampled, "quadratic clipped": check.Sampled,
		"non-quadratic rgd": check.Numeric, "logistic sg": check.Sampled,
	} {
		c := compile(t, define(subject, "rho < 1 and eta <= 1/L", "dist2 <= dist2_0 + 100*sigma2/(alpha*(1 - rho))^2"))
		result := verify(t, c, check.Config{Cases: 20})
		assert.Equal(t, check.Held, result.Status, subject)
		assert.Equal(t, want, result.Evidence, subject)
	}
}

func TestRandomProbesAreSampledEvenWithoutNoise(t *testing.T) {
	c := compile(t, define("general-quadratic derivative-free box", "sigma2 == 0 and t <= 2", "dist2_opt >= 0"))
	assert.Equal(t, check.Sampled, verify(t, c, check.Config{Cases: 20}).Evidence)
}

func TestUndefinedBoundIsAnError(t *testing.T) {
	result := verify(t, compile(t, define("quadratic rgd", "", "dist2 <= dist2 + sqrt(1 - rho)")), check.Config{})
	require.Equal(t, check.Errored, result.Status)
	assert.Contains(t, result.Failure.Message, "negative number")
}

func TestReplayRefusesInstancesOutsideTheClaim(t *testing.T) {
	const scalars = `"dim":1,"alpha":1,"kappa":1,"distance":1,"eta":1`
	iterates, flow := define("quadratic sg", "rho < 1", "dist2 <= 0"), define("flow prm", "", "s <= 0")
	for _, c := range []struct {
		d              conjecture.Definition
		instance, want string
	}{
		{iterates, `{"family":"quadratic",` + scalars + `,"rho":2,"steps":1}`, "need rho < 1, but rho = 2"},
		{iterates, `{"family":"quadratic",` + scalars + `,"l1":1,"steps":1}`, "only the regularizers"},
		{iterates, `{"family":"quadratic",` + scalars + `,"steps":1000001}`, "steps from 0 to 1000000"},
		{iterates, `{"family":"non-quadratic","dim":1,"alpha":1,"kappa":2,"sharpness":1,"eta":1,"steps":1}`, "the quadratic family"},
		{flow, `{"c1":1,"c2":1,"c3":2,"c4":2,"center":[0],"radius":1,"delta":0,"eps":0,"push":{"length":0,"heading":[0]},"start":{"length":0,"heading":[0]},"curvatures":[9],"horizon":1}`, "valid for the landscape"},
	} {
		_, err := replay(t, c.d, c.instance)
		require.ErrorIs(t, err, theory.ErrHypothesis, c.instance)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestRoundingIsNoViolation(t *testing.T) {
	for _, c := range []struct{ name, subject, bound, instance string }{
		{
			"the swell of an online method", "quadratic ftrl", "gap <= L/2*dist2",
			`"dim":2,"alpha":1,"kappa":70,"sigma2":6.5,"axes":[100],"noise":"gaussian","steps":64`,
		},
		{
			"critical damping", "quadratic heavy-ball", "let q = (sqrt(kappa) - 1)/(sqrt(kappa) + 1); dist2 == (1 + (1 + q)*t)^2*q^(2*t)*dist2_0",
			`"dim":2,"alpha":1,"kappa":1000000,"distance":10,"heading":[0,1],"eta":3.992011984019976e-06,"steps":90000`,
		},
		{"underflow", "quadratic rgd", "dist2 == dist2_0/4^t", `"dim":1,"alpha":1,"kappa":1,"distance":1,"eta":0.5,"steps":3000`},
		{"overflow", "quadratic rgd", "dist2 == dist2_0*4^t", `"dim":1,"alpha":1,"kappa":1,"distance":1,"eta":3,"steps":3000`},
		{
			"the edge of a root's domain", "quadratic rgd", "dist2 <= sqrt(1 - eta*L)^(4*t)*dist2_0",
			`"dim":1,"alpha":3,"kappa":1,"distance":1,"eta":0.33333333333333337,"steps":5`,
		},
	} {
		failure, err := replay(t, define(c.subject, "", c.bound), `{"family":"quadratic",`+c.instance+`}`)
		require.NoError(t, err, c.name)
		assert.Nil(t, failure, c.name)
	}
}

func TestSamplingRefutesALowerBoundInABall(t *testing.T) {
	// Steps this short bring the mean down by a tenth only after those that finite sums reach.
	const instance = `{"family":"logistic","dim":1,"alpha":1,"kappa":2,"distance":2,"ball":1,"atoms":[[-1],[0]],"labels":[1,1],"eta":0.005,"steps":300}`
	for bound, want := range map[string]string{
		"dist2 >= dist2_0/2": "samples) is below", "gap >= gap_0/2": "samples) is below", "dist2 >= dist2_0*0.98^t/2": "",
	} {
		failure, err := replay(t, define("logistic sg", "t <= 150", bound), instance)
		require.NoError(t, err, bound)
		if want == "" {
			assert.Nil(t, failure, bound)
		} else if assert.NotNil(t, failure, bound) {
			assert.Contains(t, failure.Message, want)
		}
	}
}

func TestNewNamesTheFaultyField(t *testing.T) {
	many := map[string][2]float64{}
	for i := range conjecture.MaxParameters + 1 {
		many[fmt.Sprint("p", i)] = [2]float64{1, 1}
	}
	comparisons := "dist2 <= 0"
	for i := range conjecture.MaxComparisons {
		comparisons += fmt.Sprint(" and dist2 <= ", i+1)
	}
	type definition = conjecture.Definition
	parameter := func(name string, lo, hi float64) func(*definition) {
		return func(d *definition) { d.Parameters = map[string][2]float64{name: {lo, hi}} }
	}
	changes := map[string]func(*definition){
		"id: give a name":                           func(d *definition) { d.ID = " " },
		`family: "cubic" is not known`:              func(d *definition) { d.Family = "cubic" },
		"method: a value is required":               func(d *definition) { d.Method = "" },
		"method: dual-averaging needs ridge":        func(d *definition) { d.Method = "Dual Averaging" },
		`regularizers: "l2" is not known`:           func(d *definition) { d.Regularizers = []string{"l2"} },
		"assume: ridge is 0 unless":                 func(d *definition) { d.Assume = []string{"λ > 0"} },
		"assume: item 2: column 1: want a compar":   func(d *definition) { d.Assume = []string{"rho < 1", "rho"} },
		"assume: item 33: there are more than 32":   func(d *definition) { d.Assume = slices.Repeat([]string{"rho < 1"}, 33) },
		"assume: item 1: the conditions up to here": func(d *definition) { d.Assume = []string{strings.Repeat("rho*eta + 0.1*", 480) + "t < 1"} },
		"bound: want comparisons":                   func(d *definition) { d.Bound = "dist2 <= 1 or gap <= 1" },
		"bound: there are more than 8":              func(d *definition) { d.Bound = comparisons },
		"parameters: there are 17":                  func(d *definition) { d.Parameters = many },
		"parameters.eta: this name already":         parameter("eta", 1, 1),
		"parameters.c: the range is [-1, 1]":        parameter("c", -1, 1),
		"parameters.a b: a name has":                parameter("a b", 1, 1),
		`method: "sg" is not known`:                 func(d *definition) { d.Family = "flow" },
		"average: a flow has no":                    func(d *definition) { d.Family, d.Average = "flow", "true" },
		"regularizers: a flow has no":               func(d *definition) { d.Family, d.Regularizers = "flow", []string{"l1"} },
		`bound: column 1: unknown name "dist2"`:     func(d *definition) { d.Family, d.Method = "flow", "" },
	}
	for _, want := range slices.Sorted(maps.Keys(changes)) {
		d := define("quadratic sg", "", "dist2 <= 1")
		changes[want](&d)
		_, err := conjecture.New(d)
		assert.ErrorContains(t, err, want)
	}
}
