package conjecture

import (
	"maps"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// The usual lengths of a run, and the limits.
const (
	shortRun, longRun = 64, 3000

	maxJumpedSteps  = 1_000_000 // where exact moments skip ahead
	maxSteppedSteps = 100_000
	maxWork         = 2_000_000 // of one replica, in gradient steps

	maxDepth = 6
)

// deeper returns how many times as long a run is at a [check.Draw.Depth].
func deeper(depth int) float64 { return math.Pow(4, float64(depth)) }

// skips reports whether a run takes logarithmic time, given whether it has exact moments.
func (it *iterates) skips(linear bool) bool {
	return linear && !it.varies && len(it.statement.sums) == 0
}

// maxSteps returns the longest run, with or without exact moments.
func (it *iterates) maxSteps(linear bool) int {
	if it.skips(linear) {
		return maxJumpedSteps
	}
	return maxSteppedSteps
}

// stepCost estimates the work of one replica's step, in gradient steps.
func (it *iterates) stepCost(c iterateCase) float64 {
	if it.traits.Solves && !it.linear(c) {
		return 30
	}
	return 1
}

// cost estimates the time that a case took, as a multiple of a usual one's.
func (it *iterates) cost(c iterateCase, judged *expect.Trial, terms int) float64 {
	const usual, replicasInAStep, exactStep = 2000, 8, 10 // in steps of one run
	steps := it.stepCost(c) * (judged.Steps + judged.ReplicaSteps/replicasInAStep)
	switch linear := it.linear(c); {
	case it.skips(linear):
		steps = 0
	case linear:
		steps *= exactStep
	}
	if c.Family == gen.Logistic { // its equilibrium is solved for
		steps += 2 * usual
	}
	return (steps*float64(1+c.Dim)/2 + float64(terms)/2) / usual
}

// drawSteps draws the length of a run, given the values of the space's parameters.
// Only the worst cases, at their depth, get a long run that is dear.
func (it *iterates) drawSteps(d *check.Draw, s *space, c iterateCase, values map[string]float64, depth int) int {
	usual := float64(shortRun)
	switch route := it.route(c); {
	case it.statement.nestsSums():
		usual /= 4
	case it.skips(route == expect.Exact):
		usual = check.Pick(d, "steps", usual, longRun, longRun, longRun, 30*longRun, 30*longRun, maxJumpedSteps, maxJumpedSteps)
	case it.lean:
	case route == expect.Noiseless && it.stepCost(c) == 1:
		if d.Int("long run", 1, 16) == 16 {
			usual = longRun
		}
	}
	longest := float64(it.maxSteps(it.linear(c)))
	usual = it.affordable(c, values, min(usual*deeper(depth), longest), min(sim.DefaultInnerSteps*it.stepCost(c)*usual*deeper(depth), maxWork))
	if drawn, selected := values[step]; selected && depth > 0 {
		usual = max(usual, it.affordable(c, values, min(drawn*deeper(depth), longest), maxWork))
	}
	return int(s.horizon(values, usual, depth > 0 || d.Bool("run on")))
}

// affordable returns how many of the given steps fit in so much work.
func (it *iterates) affordable(c iterateCase, values map[string]float64, steps, work float64) float64 {
	linear := it.linear(c)
	if it.skips(linear) {
		return steps
	}
	run := sim.Run{Method: sim.Inexact{Steps: 1}}
	if it.spec.HasInner() {
		run.Method = sim.Inexact{Steps: sim.DefaultInnerSteps}
	}
	if it.inner != nil || it.batch != nil {
		values = maps.Clone(values)
		it.describe(c, values)
		if it.counts.Apply(&run, values) != nil {
			return steps // the trial will say why
		}
	}
	usual := run.Method.(sim.Inexact).Steps
	for t := 0.0; t < steps; {
		stage, _ := run.StageFrom(int(t))
		each := it.stepCost(c) * float64(max(stage.Inner, 0))
		if stage.Inner == 0 {
			each = it.stepCost(c) * float64(usual)
		}
		if !linear {
			each *= float64(max(stage.Batch, 1))
		}
		alike := min(float64(max(stage.Deployments, 1)), steps-t)
		if alike*each > work {
			return max(t+math.Floor(work/each), 1)
		}
		t, work = t+alike, work-alike*each
	}
	return steps
}

// checkpoints returns the steps at which a run is compared: all the early ones,
// then one in every 6%. The step before each is there too if the bound reads it.
func (it *iterates) checkpoints(steps int) []int {
	if it.atEnd {
		return []int{max(steps-1, 0)}
	}
	dense := shortRun
	if it.statement.jumps { // such a bound may fail at a single step, like the first of a stage
		dense = longRun
	}
	at := make([]int, 0, min(steps, 256))
	for t := 1; t < steps; t++ {
		if it.looksBack && t > dense {
			at = append(at, t-1)
		}
		at = append(at, t)
		if t >= dense {
			t += t / 16
		}
	}
	if it.looksBack && steps > dense {
		at = append(at, steps-1)
	}
	return at
}
