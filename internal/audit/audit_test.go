package audit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
)

// with returns an edited copy.
func (p program) with(edit func(*program)) program {
	edit(&p)
	return p
}

// descent is chasing without noise.
func descent() program { return chasing().with(func(p *program) { p.root, p.runs = nil, 1 }) }

// diagonal is one long noisy run in many dimensions.
func diagonal(dim int) program {
	p := program{step: 0.1, batch: 1, runs: 1, steps: 5000, format: "%v"}
	for i := range dim {
		axis := func(length float64) []float64 {
			v := make([]float64, dim)
			v[i] = length
			return v
		}
		p.hessian, p.feedback, p.root, p.start = append(p.hessian, axis(1)), append(p.feedback, axis(0.2)), append(p.root, axis(1)), append(p.start, math.Sqrt(float64(i+1)))
	}
	return p
}

func TestManyDimensionsDoNotWidenTheAllowance(t *testing.T) {
	meant := diagonal(100).with(func(p *program) { p.root, p.momentum, p.store, p.steps = nil, 0.9, single, 50 })
	assert.Equal(t, Held, meant.audit(t, meant).Status)
	assert.Equal(t, Violated, meant.audit(t, meant.with(func(p *program) { p.stepFactor = 1.0002 })).Status)
}

func TestErrorsThatHideInEachStepAddUp(t *testing.T) {
	for name, meant := range map[string]program{
		"no noise":     descent(),
		"momentum":     descent().with(func(p *program) { p.momentum = 0.9 }),
		"little noise": chasing().with(func(p *program) { p.root, p.runs = [][]float64{{0.01, 0}, {0, 0.01}}, 1 }),
	} {
		meant.step, meant.steps, meant.format = 0.0005, 3000, "%.3f"
		assert.NotEqual(t, Violated, meant.audit(t, meant).Status, name)
		assert.Equal(t, Violated, meant.audit(t, meant.with(func(p *program) { p.stepFactor = 1.4 })).Status, name)
	}
	meant := descent().with(func(p *program) { p.step, p.steps, p.format = 0.0005, 3000, "%.3f" })
	assert.Equal(t, Held, meant.audit(t, meant).Status)
	assert.Equal(t, "path", meant.audit(t, meant.with(func(p *program) { p.stepFactor = 1.01 })).First.ID)
}

func TestFloat32IsNoExcuseForAWrongStepSize(t *testing.T) {
	for step, want := range map[float64]Status{1e-5: Violated, 1e-6: Inconclusive} {
		meant := descent().with(func(p *program) { p.step, p.steps, p.format = step, 3000, "%.6f" })
		assert.Equal(t, Held, meant.audit(t, meant).Status, step)
		assert.Equal(t, want, meant.audit(t, meant.with(func(p *program) { p.stepFactor = 1.1 })).Status, step)
	}
}

func TestFindsTheFirstBadStep(t *testing.T) {
	meant := descent()
	stale := meant.audit(t, meant.with(func(p *program) { p.staleGradient = true }))
	require.Equal(t, Violated, stale.Status)
	assert.InDelta(t, 2, float64(stale.First.Step), 0)
	assert.Equal(t, Held, checkOf(t, stale, "sg-contraction").Status, "the bound alone misses this bug")
	assert.Empty(t, stale.Advice)

	slow := meant.audit(t, meant.with(func(p *program) { p.stepFactor = 0.1 }))
	assert.InDelta(t, 1, float64(checkOf(t, slow, "sg-contraction").Step), 0)

	meant.box = 1
	assert.Equal(t, Violated, checkOf(t, meant.audit(t, meant.with(func(p *program) { p.noProjection = true })), "feasible").Status)

	loud := chasing().audit(t, chasing().with(func(p *program) { p.root = [][]float64{{3, 0}, {0, 3}} }))
	assert.Equal(t, Violated, checkOf(t, loud, "sg-contraction").Status)
}

func TestRealOptimizersHoldAndTenPercentOffIsCaught(t *testing.T) {
	for name, test := range map[string]struct {
		meant func(*program)
		off   func(p *program, factor float64)
	}{
		"minibatch": {func(p *program) { p.batch = 32 }, func(p *program, f float64) { p.batch = int(math.Round(32 * f)) }},
		"cosine":    {func(p *program) { p.cosine = true }, func(p *program, f float64) { p.stepFactor = f }},
		"momentum":  {func(p *program) { p.momentum = 0.9 }, func(p *program, f float64) { p.momentum *= f }},
		"nesterov in a box": {
			func(p *program) { p.momentum, p.nesterov, p.box, p.store = 0.9, true, 4, single },
			func(p *program, f float64) { p.momentum *= f },
		},
	} {
		meant := chasing().with(test.meant)
		result := meant.audit(t, meant)
		assert.Equal(t, Held, result.Status, "%s: %s", name, result.Why)
		for _, factor := range []float64{0.9, 1.1} {
			assert.Equal(t, Violated, meant.audit(t, meant.with(func(p *program) { test.off(p, factor) })).Status, "%s × %v", name, factor)
		}
	}
}

func TestNoiseIsTestedInEveryDirection(t *testing.T) {
	shared := chasing().audit(t, chasing().with(func(p *program) { p.sharedNoise, p.runs = true, 100 }))
	assert.Contains(t, checkOf(t, shared, "step-noise").Why, "correlated")

	// Two of ten coordinates are correlated, and one of them is quiet.
	wide := func(correlation float64) program {
		p := diagonal(10)
		p.root[7][2], p.root[7][7] = 1e-3*correlation, 1e-3*math.Sqrt(1-correlation*correlation)
		return p
	}
	assert.Equal(t, Held, wide(0).audit(t, wide(0)).Status)
	assert.Equal(t, Violated, wide(0).audit(t, wide(0.4)).Status)
}

func TestALateFaultIsNotBuriedByGoodSteps(t *testing.T) {
	meant := chasing().with(func(p *program) { p.runs, p.steps = 1, 20_000 })
	result := meant.audit(t, meant.with(func(p *program) { p.bias, p.biasFrom = 1, 19_500 }))
	require.Equal(t, Violated, result.Status)
	assert.Greater(t, float64(result.First.Step), 19_500.0)
}

func TestHeldNamesWhatTheTraceCannotSupport(t *testing.T) {
	one := chasing().with(func(p *program) { p.runs, p.steps = 1, 5000 })
	result := one.audit(t, one)
	assert.Equal(t, Held, result.Status)
	assert.Contains(t, result.Why, "cannot support sg-contraction")
}

func TestNoVerdictWithoutEvidence(t *testing.T) {
	for want, p := range map[string]program{
		"a noisy method takes": chasing().with(func(p *program) { p.runs = 3 }),
		"log more digits":      descent().with(func(p *program) { p.step, p.format = 0.001, "%.0f" }),
		"hides their noise":    chasing().with(func(p *program) { p.step, p.steps, p.format = 0.001, 2, "%.2f" }),
	} {
		result := p.audit(t, p)
		assert.Equal(t, Inconclusive, result.Status, want)
		assert.Contains(t, result.Why, want)
	}
}

func TestNarrowFormatsAreRecognized(t *testing.T) {
	for name, round := range map[string]func(float64) float64{"float16": keepBits(11, -24), "bfloat16": keepBits(8, -133)} {
		for _, meant := range []program{descent(), chasing().with(func(p *program) { p.runs = 200 })} {
			for _, format := range []string{"%v", "%.6f", "%.5g"} {
				meant.format = format
				for _, narrow := range []program{meant.with(func(p *program) { p.log = round }), meant.with(func(p *program) { p.store = round })} {
					result := meant.audit(t, narrow)
					assert.Equal(t, name, result.Stored, format)
					assert.Equal(t, Held, result.Status, "%s %s: %s", name, format, result.Why)
					narrow.stepFactor = 1.5
					assert.Equal(t, Violated, meant.audit(t, narrow).Status, "%s %s", name, format)
				}
			}
		}
	}
	half := descent().with(func(p *program) {
		p.step, p.steps, p.momentum, p.store, p.format = 0.01, 100, 0.9, keepBits(11, -24), "%v"
	})
	assert.Equal(t, Held, half.audit(t, half).Status)
	assert.Equal(t, Violated, half.audit(t, half.with(func(p *program) { p.momentum = 0.81 })).Status)
	assert.Empty(t, descent().audit(t, descent().with(func(p *program) { p.start, p.format = []float64{0.9, -0.3}, "%.3f" })).Stored)
}

func TestAdviceNamesTheFlagThatWouldExplainIt(t *testing.T) {
	meant := chasing().with(func(p *program) { p.runs = 400 })
	assert.Contains(t, meant.audit(t, meant.with(func(p *program) { p.batch = 32 })).Advice, "--batch 32")
	assert.Empty(t, meant.audit(t, meant.with(func(p *program) { p.batch, p.bias = 32, 0.5 })).Advice)

	assert.Contains(t, meant.audit(t, meant.with(func(p *program) { p.root = nil })).Advice, "almost no noise")

	meant = descent().with(func(p *program) { p.cosine = true })
	assert.Contains(t, meant.audit(t, meant.with(func(p *program) { p.lateSizes = true })).Advice, "the step that leaves the row")

	for _, meant := range []program{meant, chasing().with(func(p *program) { p.runs = 200 })} {
		meant.momentum = 0.9
		withoutStart := regexp.MustCompile(`(?m)^\d+,0,.*\n`).ReplaceAllString(meant.trace(*seed), "")
		assert.Contains(t, auditText(t, meant.problem(t), withoutStart, meant.options()).Advice, "the first is the start")
	}

	loose, options := "x\n0\n1.00012345\n1.50001234\n1.74912345\n", Options{Setup: analysis.Setup{Method: "repeated-minimization"}}
	result := auditText(t, parse(t, halving), loose, options)
	require.Equal(t, Violated, result.Status)
	_, value, _ := strings.Cut(strings.TrimSuffix(result.Advice, "."), "--tolerance ")
	options.Tolerance, _ = strconv.ParseFloat(value, 64)
	assert.Less(t, options.Tolerance, 1e-3)
	assert.Equal(t, Held, auditText(t, parse(t, halving), loose, options).Status)
}

func TestFlagsOverrideTheLoggedStepSizes(t *testing.T) {
	cosine := descent().with(func(p *program) { p.cosine = true })
	for want, setup := range map[Status]analysis.Setup{
		Violated: {Method: "rgd", Step: 0.1},
		Held:     {Method: "rgd", Schedule: "0.05*(1 + cos(pi*(t - 1)/20))"},
	} {
		assert.Equal(t, want, auditText(t, cosine.problem(t), cosine.trace(0), Options{Setup: setup}).Status)
	}
}

func TestWarmUpFromZero(t *testing.T) {
	content, x, v := "lr,x\n", 0.0, 0.0
	for step := range 10 {
		lr := 0.05 * min(float64(step), 4)
		content += fmt.Sprintf("%.2f,%.8f\n", lr, x)
		v = 0.9*v + x/2 - 1
		x -= lr * v
	}
	for mu, want := range map[float64]Status{0.9: Held, 0.89: Violated} {
		options := program{momentum: mu, batch: 1}.options()
		assert.Equal(t, want, auditText(t, parse(t, halving), content, options).Status, mu)
	}
}

func TestRefusals(t *testing.T) {
	for _, schedule := range []analysis.Schedule{"", analysis.Decaying} {
		_, err := Run(t.Context(), parse(t, halving), writeTemp(t, "x\n0.0000\n0.1000\n"), Options{Setup: analysis.Setup{Method: "rgd", Schedule: schedule}})
		require.ErrorContains(t, err, "give the step size")
	}

	rgd := Options{Setup: analysis.Setup{Method: "rgd", Step: 0.1}}
	_, err := Run(t.Context(), load(t, "testdata/epoch-restart.toml"), "testdata/epoch-restart.csv", rgd)
	assert.ErrorContains(t, err, "epoch-restart.csv:12: epoch starts again at 0")
}
