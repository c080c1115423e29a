package attraction

import (
	"encoding/json"
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

func TestEveryStatementIsAClaim(t *testing.T) {
	text := sharedtest.Read(t, "math/attraction.md")
	headings := regexp.MustCompile(`(?m)^### ([a-z0-9-]+)`).FindAllStringSubmatch(string(text), -1)
	require.NotEmpty(t, headings)
	for _, heading := range headings {
		_, err := check.Find(Claims(), heading[1])
		assert.NoError(t, err)
	}
}

// bernoulliConstants returns the ratios of Assumption 1 at x = s. Up to 0.136
// they all rise, and so are the constants of the ball of radius s.
func bernoulliConstants(s float64) attraction.Constants {
	risk, x := flow.Bernoulli{}, []float64{s}
	_, g := gradients(risk, x)
	return attraction.Constants{
		C1: 0.5, C2: excessRisk(risk, x, []float64{0}) / (s * s), C3: 1, C4: steepness(risk, x) / s,
		Epsilon: math.Abs(g[0]) / s, Radius: s,
	}
}

func TestBernoulliThresholdsMatchTheReference(t *testing.T) {
	const tolerance = 1e-8
	data := sharedtest.Read(t, "reference/attraction.json")
	var reference struct {
		Bernoulli struct {
			Thresholds map[string]float64 `json:"thresholds_at_x_star_0"`
		}
	}
	require.NoError(t, json.Unmarshal(data, &reference))
	want := reference.Bernoulli.Thresholds

	for name, applies := range map[string]func(attraction.Constants) error{
		"thm1":  func(c attraction.Constants) error { _, err := attraction.Theorem1(c, 0.5, 0); return err },
		"sharp": func(c attraction.Constants) error { _, err := attraction.SharpTheorem1(c, 0); return err },
	} {
		limit := want[name+"_delta0_r_limit"]
		require.NoError(t, applies(bernoulliConstants(limit-tolerance)), name)
		require.ErrorContains(t, applies(bernoulliConstants(limit+tolerance)), "need eps < c3", name)
		assert.InDelta(t, want[name+"_delta0_radius"], bernoulliConstants(limit).AdmissibleStart(), tolerance, name)
	}

	widest := bernoulliConstants(want["argmax_c2"])
	widest.Radius = 0.4
	assert.InDelta(t, want["paper_radius_formula_at_r_0p4"], widest.AdmissibleStart(), tolerance)
}
