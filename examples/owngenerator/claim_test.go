// Package owngenerator states a claim with a plain rapid generator.
package owngenerator

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/check/checktest"
	"github.com/loopcheck/loopcheck/theory"
)

// An instance is gradient descent on (x − z)²/2, where z has the mean Rho·x.
type instance struct {
	Rho   float64   `json:"rho"`
	Steps []float64 `json:"steps"`
}

// hundredths shrinks to short numbers, and unlike rapid's floats does not crowd at 0.
func hundredths(lo, hi int) *rapid.Generator[float64] {
	return rapid.Map(rapid.IntRange(lo, hi), func(n int) float64 { return float64(n) / 100 })
}

var anySchedule = &check.Claim[instance]{
	Info: check.Info{
		ID:         "any-schedule",
		Hypotheses: []string{"0 ≤ ρ < 1", "0 < η_t ≤ 1"},
		Statement:  "|x_t| ≤ |x_0| / (1 + (1 − ρ)(η_1 + … + η_t))",
		Evidence:   check.Exact,
		Tight:      []string{"distance"},
	},
	Gen: rapid.Custom(func(t *rapid.T) instance {
		return instance{
			Rho:   hundredths(0, 99).Draw(t, "rho"),
			Steps: rapid.SliceOfN(hundredths(1, 100), 1, 50).Draw(t, "steps"),
		}
	}),
	Run: func(p *check.Pass, in instance) error {
		x, sum := 1.0, 0.0
		for t, eta := range in.Steps {
			valid := 0 <= in.Rho && in.Rho < 1 && 0 < eta && eta <= 1
			if err := theory.Require(valid, "0 <= rho < 1 and 0 < eta <= 1", theory.Is("rho", in.Rho), theory.Is("eta", eta)); err != nil {
				return err
			}
			x, sum = x-eta*(x-in.Rho*x), sum+eta
			p.Bound("distance", check.Rounding(1)).AtMost(float64(t+1), x, 1/(1+(1-in.Rho)*sum))
		}
		return nil
	},
}

func TestClaim(t *testing.T) { checktest.Run(t, anySchedule) }

func TestFaults(t *testing.T) { checktest.Faults(t, anySchedule) }

func FuzzClaim(f *testing.F) { checktest.Fuzz(f, anySchedule) }
