package stochastic

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

func verify(t *testing.T, config check.Config, claims ...check.Checker) *check.Result {
	t.Helper()
	result, err := check.Verify(t.Context(), claims, config)
	require.NoError(t, err)
	return result
}

func TestEveryClaimIsDescribedAndCanFail(t *testing.T) {
	require.NoError(t, check.Validate(Claims()))
	for _, claim := range Claims() {
		info := claim.Describe()
		for _, text := range []string{info.Title, info.Statement, info.Source, info.Note, string(info.Origin)} {
			assert.NotEmpty(t, text, info.ID)
		}
		assert.NotEmpty(t, info.Hypotheses, info.ID)
		assert.NotEmpty(t, claim.PlantedFaults(), info.ID)
	}
}

func TestEveryStatementIsAClaim(t *testing.T) {
	text := sharedtest.Read(t, "math/stochastic.md")
	headings := regexp.MustCompile(`(?m)^### ([a-z, -]+) \(`).FindAllStringSubmatch(string(text), -1)
	require.NotEmpty(t, headings)
	for _, heading := range headings {
		for id := range strings.SplitSeq(heading[1], ", ") {
			online := strings.HasPrefix(id, "regret-") || id == "online-reduction"
			claimed := slices.ContainsFunc(Claims(), func(c check.Checker) bool { return c.Describe().ID == id })
			assert.True(t, online || claimed, id)
		}
	}
}

func TestTightBoundsAreReachedAndNoneIsPassed(t *testing.T) {
	for _, result := range verify(t, check.Config{Seed: 1, Cases: 2 * check.BatchSize}, Claims()...).Claims {
		require.Equal(t, check.Held, result.Status, "%s: %+v", result.ID, result.Failure)
		for _, bound := range result.Bounds {
			if result.Evidence != check.Sampled {
				assert.LessOrEqual(t, float64(bound.WorstRatio), 1.002, "%s: %s", result.ID, bound.Name)
			}
			if slices.Contains(result.Tight, bound.Name) {
				assert.Greater(t, float64(bound.WorstRatio), 0.95, "%s: %s", result.ID, bound.Name)
			}
		}
	}
}

func TestTightBoundsFailWhenTightened(t *testing.T) {
	var tight []check.Checker
	for _, s := range []statement[scenario]{
		equilibriumContraction, repeatedMinimizationRate, proxPointRate,
		gradientDeviation, biasBound, gapDeviation, gapDeviationEquilibrium, innerProduct,
		sgContraction, sgOneStep, sgDistanceRate, asgOneStep,
		modelOneStep, modelOneStepEquilibrium, modelDistanceRate, irmOneStep, irmAcceleratedRate,
	} {
		tight = append(tight, s.claim())
	}
	for _, result := range verify(t, check.Config{Seed: 1, Tighten: 0.9}, tight...).Claims {
		assert.Equal(t, check.Violated, result.Status, result.ID)
	}
}

// Both sides of a one-step inequality near d(x) as the step shrinks, tight or not.
func TestAShortStepDoesNotMakeASlackBoundLookTight(t *testing.T) {
	s := ordinary()
	s.Step, s.Heading = 1e-4, []float64{0, 1} // along the larger curvature, where the step beats its bound
	assert.Less(t, float64(judge(t, sgOneStep, s).WorstRatio), 0.9)
}

// A case clips if its step differs from the gradient step for some outcome.
func TestTheClippedModelClips(t *testing.T) {
	for _, s := range []statement[scenario]{modelOneStep, modelOneStepEquilibrium, modelDistanceRate, modelGapRate, irmOneStep} {
		cases, clipping := 0, 0
		for seed := range uint64(1500) {
			drawn := s.family.Example(seed)
			if drawn.Model != clippedModel {
				continue
			}
			trial, err := s.newTrial(drawn)
			require.NoError(t, err)
			from := sim.State{X: trial.Start}
			clipped, err := sim.Outcomes(trial.Problem, sim.Clipped{}, from, drawn.Step)
			require.NoError(t, err)
			plain, err := sim.Outcomes(trial.Problem, sim.SG{}, from, drawn.Step)
			require.NoError(t, err)
			cases++
			if !slices.EqualFunc(clipped, plain, func(a, b sim.Outcome) bool {
				return a.Probability == 0 || separation(a.X, b.X) <= trial.DistanceFloor()
			}) {
				clipping++
			}
		}
		t.Logf("%s: %d of %d cases clip", s.ID, clipping, cases)
		assert.Greater(t, 3*clipping, cases, s.ID)
	}
}

func TestAcceleratedRateDoesNotDegradeWithKappa(t *testing.T) {
	for kappa, want := range map[float64]float64{1e2: 0.482, 1e4: 0.448, 1e6: 0.445, 1e8: 0.444} {
		trial, err := asgInstability.newTrial(spin{Rho: 0.3, Kappa: kappa, Turn: 90}.pose())
		require.NoError(t, err)
		step, err := exact.StepOf(trial.Problem, trial.method, 0, trial.Step)
		require.NoError(t, err)
		assert.InDelta(t, want, math.Sqrt(kappa)*(1-step.Radius()), 5e-4)
	}
}
