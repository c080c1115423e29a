package conjecture

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
)

var worstSeeds = flag.Uint64("worst-seeds", 0, "search for the exact worst cases at full effort, on this many seeds")

func assertVerdict(t *testing.T, want check.Status, file string) {
	t.Helper()
	c, err := Parse("claim.toml", file)
	require.NoError(t, err)
	for seed := range max(*worstSeeds, 1) {
		config := check.Config{Seed: seed + 1}
		if want == check.Held && *worstSeeds == 0 {
			config.Cases = 50
		}
		result, err := check.Verify(t.Context(), []check.Checker{c.Claim()}, config)
		require.NoError(t, err)
		assert.Equal(t, want, result.Claims[0].Status, "seed %d", config.Seed)
	}
}

func TestBoundsThatOnlyTheWorstOfTheClassBreaks(t *testing.T) {
	for name, claim := range map[string][3]string{
		"a map that is not linear": {`"asg"`, "kappa == 1 and rho == 0.45 and eta == 0.01/L and t == 36 and sigma2 == 0", "dist2 <= 0.18*dist2_0"},
		"Lipschitz feedback":       {`"asg"`, "kappa == 1 and rho == 0.48 and eta == 0.25/L and t == 8 and sigma2 == 0", "dist2 <= 0.12*dist2_0"},
		"an average":               {`"rgd"` + "\naverage = true", "kappa == 1 and rho <= 1/3 and eta == 1.5/alpha", "dist2 <= dist2_0/(t + 1)^2"},
		"98% of Nesterov's":        {`"asg"`, "kappa == 10 and rho == 0 and eta == 0.1/alpha and t == 5 and sigma2 == 0", "gap <= 0.224739*dist2_0*alpha"},
		"99.99% of it":             {`"asg"`, "kappa == 10 and rho == 0 and eta == 0.1/alpha and t == 5 and sigma2 == 0", "gap <= 0.2293*dist2_0*alpha"},
		"a tuned step":             {`"asg"`, "kappa == 10 and rho == 0.3 and eta == 0.4/(alpha*T) and T == 4 and sigma2 == 0", "dist2 <= 1.343*dist2_0"},
		"at the worst constants":   {`"asg"`, "kappa <= 10 and rho <= 0.3 and eta <= 1/L and t == 4 and sigma2 == 0", "dist2 <= 1.33*dist2_0"},
	} {
		t.Run(name, func(t *testing.T) {
			assertVerdict(t, check.Violated, fmt.Sprintf("[claim]\nid = 'c'\nmethod = %s\nassume = [%q]\nbound = %q", claim[0], claim[1], claim[2]))
		})
	}
}

func TestExactWorstCasesRaiseNoAlarmAtBoundsThatTheyAttain(t *testing.T) {
	for method, bound := range map[string]string{
		"rgd":                   "gap <= (1 - eta*alpha*(1 - rho))^(2*t)*gap_0",
		"repeated-minimization": "dist2 <= rho^2*dist2_prev",
	} {
		assertVerdict(t, check.Held, fmt.Sprintf("[claim]\nid = 'c'\nmethod = %q\nassume = ['rho < 1 and eta <= 1/L and t <= 10']\nbound = %q", method, bound))
	}
}

func TestTheSearchFindsEachReferenceValueToTwoPercent(t *testing.T) {
	var file struct {
		Cases []struct {
			ID, Kind, Start, Quantity string
			Method                    linear.Definition
			Constants                 map[string]string
			Regularizer, Tight        bool
			Steps                     int
			Value                     float64
		}
	}
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "reference/proofs.json"), &file))
	for _, c := range file.Cases {
		if c.Kind != "finite" || !c.Tight || c.Regularizer || c.Constants["alpha"] == "0" {
			continue
		}
		assumed := fmt.Sprintf("t == %d and %s_0 == 1", c.Steps, c.Start)
		constants := map[string]string{"sigma2": "0"}
		maps.Copy(constants, c.Constants)
		c.Method.Parameters = map[string]string{}
		for name, value := range constants {
			if name == "eta" || slices.Contains(linear.Constants, name) {
				assumed += fmt.Sprintf(" and %s == %s", name, value)
			} else {
				c.Method.Parameters[name] = value
			}
		}
		for share, want := range map[float64]check.Status{0.98: check.Violated, 1.02: check.Held} {
			t.Run(fmt.Sprint(c.ID, "/", share), func(t *testing.T) {
				assertVerdict(t, want, fmt.Sprintf("[claim]\nid = 'c'\nassume = [%q]\nbound = '%s <= %g'\n%s", assumed, c.Quantity, share*c.Value, c.Method))
			})
		}
	}
}

// With a regularizer, the proximal gradient method's worst gap is L·dist2_0/(4t), on a
// loss that is all but linear. Without one it is L·dist2_0/(4t + 2).
func TestRegularizersCostAConvexLossTheirDue(t *testing.T) {
	for _, term := range []string{"l1", "box", "ball"} {
		t.Run(term, func(t *testing.T) {
			const file = "[claim]\nid = 'c'\nmethod = 'rgd'\nregularizers = [%q]\nassume = ['rho == 0 and eta == 1/L and t == 8']\nbound = 'gap <= %g*L*dist2_0/(4*t)'"
			assertVerdict(t, check.Violated, fmt.Sprintf(file, term, 0.98))
			assertVerdict(t, check.Held, fmt.Sprintf(file, term, 1.0))
		})
	}
}

func TestAlphaOfZeroIsToldHowToStateAConvexLoss(t *testing.T) {
	c, err := Parse("claim.toml", "[claim]\nid = 'c'\nmethod = 'rgd'\nassume = ['alpha == 0']\nbound = 'gap <= gap_0'")
	require.NoError(t, err)
	result, err := check.Verify(t.Context(), []check.Checker{c.Claim()}, check.Config{Seed: 1, Cases: 10})
	require.NoError(t, err)
	text, err := json.Marshal(result.Claims[0])
	require.NoError(t, err)
	assert.Contains(t, string(text), "leave alpha and kappa free")
}
