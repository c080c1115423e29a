package theory_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/theory"
)

// benign meets the hypotheses of the guarantee.
func benign(g theory.Guarantee) theory.Setting {
	s := theory.Setting{
		Facts: theory.ExactFacts(theory.Constants{Alpha: 1, L: 2, GammaBeta: 0.1, Sigma2: 1}),
		Start: theory.Start{Distance2: 1, Gap: 1, Slope: 1, Reach: 2}, Step: 0.1, InnerSteps: 3,
	}
	s.Everywhere, s.Nonnegative = true, true
	s, concerned := g.Example(s)
	if !concerned {
		s.Memory = 0.5
	}
	return s
}

func TestNothingIsCoveredByDefault(t *testing.T) {
	for _, g := range theory.Guarantees() {
		require.NoError(t, g.Unmet(benign(g)), g.ID)
		for name, edit := range map[string]func(*theory.Setting){
			"a user's method":      func(s *theory.Setting) { s.Method = "" },
			"a new method":         func(s *theory.Setting) { s.Method = "never-moves" },
			"no facts":             func(s *theory.Setting) { s.Facts = theory.Facts{Constants: s.Constants} },
			"an estimated map":     func(s *theory.Setting) { s.Basis["gamma_beta"] = theory.Estimate },
			"an unknown basis":     func(s *theory.Setting) { s.Basis["L"] = "fitted" },
			"a window of the data": func(s *theory.Setting) { s.Window = 2 },
		} {
			s := benign(g)
			edit(&s)
			require.ErrorIs(t, g.Unmet(s), theory.ErrHypothesis, "%s: %s", g.ID, name)
			_, err := g.Plan(s, 0.1)
			require.ErrorIs(t, err, theory.ErrHypothesis, "%s: %s", g.ID, name)
		}
	}
	assert.Empty(t, theory.Setting{Method: "never-moves"}.Guarantees())
	assert.Empty(t, theory.Setting{Method: "inexact-rm"}.Guarantees(), "around a user's method")
}

// A new field must turn the guarantees off unless they declare it; see Setting.features.
func TestEveryFieldOfASettingIsAccountedFor(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[theory.Setting]().Fields() {
		fields = append(fields, field.Name)
	}
	assert.Equal(t, []string{"Facts", "Start", "Method", "Inner", "InnerSteps", "Step", "Steps", "Within", "Batch", "Window"}, fields)
}

func TestHypothesesBeyondTheConstants(t *testing.T) {
	for _, test := range []struct {
		id, method, want string
		edit             func(*theory.Setting)
	}{
		{"asg-gap-rate", "asg", "outside the box or ball", func(s *theory.Setting) { s.Everywhere = false }},
		{"irm-asg-rate", "inexact-rm", "outside the box or ball", func(s *theory.Setting) { s.Everywhere = false }},
		{"model-distance-rate", "clipped", "gamma_beta < alpha1 + alpha2", func(s *theory.Setting) { s.L1 = 1 }},
		{"model-distance-rate", "clipped", "gamma_beta < alpha1 + alpha2", func(s *theory.Setting) { s.Step = 0.3 }},
		{"model-gap-rate", "clipped", "never to be negative", func(s *theory.Setting) { s.Lambda, s.Nonnegative = 1, false }},
		{"clipped-inactive", "clipped", "smooth and nonnegative", func(s *theory.Setting) { s.Everywhere = false }},
		{"online-reduction", "ftrl", "a box or ball", func(s *theory.Setting) { s.Start.Reach = 0 }},
		{"online-reduction", "dual-averaging", "regularizer is 0", func(s *theory.Setting) { s.Lambda, s.Start.Penalty = 1, 1 }},
		{"sg-contraction", "sg", "proved bound on sigma2", func(s *theory.Setting) { delete(s.Basis, "sigma2") }},
		{"sg-gap-rate", "sg", "a constant step", func(s *theory.Setting) { s.Steps = func(int) float64 { return 0.1 } }},
		{"sg-distance-rate", "sg", "without memory", func(s *theory.Setting) { s.Memory = 0.5 }},
	} {
		found := false
		for _, g := range (theory.Setting{Method: test.method, Inner: "asg"}).Guarantees() {
			if g.ID == test.id {
				s := benign(g)
				s.Method, found = test.method, true
				test.edit(&s)
				assert.ErrorContains(t, g.Unmet(s), test.want, test.id)
			}
		}
		assert.True(t, found, test.id)
	}
}
