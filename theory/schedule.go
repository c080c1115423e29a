package theory

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Stage is a stretch of a run at one step size.
type Stage struct {
	// Step is the step size η.
	Step float64 `json:"eta"`
	// Deployments is how many times the stage deploys a decision. It may be 0.
	Deployments int `json:"deployments"`
	// Inner is the number of steps, each on one sample, after each deployment.
	// It is 1 except in inexact repeated minimization.
	Inner int `json:"inner"`
}

// Samples returns the number of steps in the stage.
func (s Stage) Samples() int { return s.Deployments * s.Inner }

// A Schedule is a run in stages. A method carries its whole state, averages and
// momentum included, from one stage to the next: nothing restarts.
type Schedule []Stage

// Samples returns the number of steps in all stages.
func (s Schedule) Samples() int {
	total := 0
	for _, stage := range s {
		total += stage.Samples()
	}
	return total
}

// Deployments returns the number of deployments in all stages.
func (s Schedule) Deployments() int {
	total := 0
	for _, stage := range s {
		total += stage.Deployments
	}
	return total
}

// A Plan is a schedule after which a method's expected error is at most a
// target ε, with closed-form bounds on its cost.
//
// Every method has a potential W with E W_t ≤ (1−c)ᵗ W₀ + F at a constant step.
// Stage k takes a step at which the floor F is at most F₀/2ᵏ, and lasts
//
//	T₀ = ⌈ln⁺(W₀ / max(ε/2, F₀)) / c₀⌉
//	T_k = ⌈ln 4 / c_k⌉,   k = 1, …, K = max(0, ⌈log₂(2F₀/ε)⌉)
//
// deployments. The bounds are written with K and Λ = ln⁺(2W₀/ε).
type Plan struct {
	Schedule Schedule `json:"schedule"`
	// SampleBound is N(ε) ≥ Schedule.Samples().
	SampleBound float64 `json:"sample_bound"`
	// DeploymentBound is at least Schedule.Deployments().
	DeploymentBound float64 `json:"deployment_bound"`
}

// maxCount is the largest count that both an int and a float64 hold exactly.
const maxCount = min(1<<53, math.MaxInt)

// ceiling rounds up, except that a whole number stays itself when rounding has
// pushed it slightly up. Such ties are common with round constants.
func ceiling(v float64) float64 { return max(0, math.Ceil(v-1e-9)) }

// logRatio returns ln⁺(a/b), with the same bits on every processor.
func logRatio(a, b float64) float64 {
	if a <= b {
		return 0
	}
	return vec.LogOf(a / b)
}

func countable(name string, count float64) error {
	return Require(count <= maxCount, "at most 2^53 "+name, Is(name, count))
}

// staging is the recipe of [Plan] for one method and target.
type staging struct {
	first    Rate    // the method's rate at firstStep
	target   float64 // ε
	step     float64 // η₀
	halvings int     // how often the step halves from one stage to the next
	// stage returns c_k and the inner steps of a deployment at a step size.
	stage func(step float64) (contraction, inner float64)
	// bounds returns the bounds on samples and deployments, given Λ and K.
	bounds func(logarithm, stages float64) (samples, deployments float64)
}

func (s staging) plan() (Plan, error) {
	stages := ceiling(logRatio(2*s.first.Floor, s.target) / math.Ln2)
	if err := cmp.Or(RequirePositive("eps", s.target), finite("the number of stages", stages)); err != nil {
		return Plan{}, err
	}
	var plan Plan
	samples := 0.0
	for k := range int(stages) + 1 {
		step := math.Ldexp(s.step, -k*s.halvings)
		contraction, inner := s.stage(step)
		decay := 2 * math.Ln2
		if k == 0 {
			decay = logRatio(s.first.Start, max(s.target/2, s.first.Floor))
		}
		deployments := ceiling(decay / contraction)
		samples += product(deployments, inner)
		if err := cmp.Or(RequirePositive("eta", step), countable("inner steps", inner), countable("samples", samples)); err != nil {
			return Plan{}, err
		}
		plan.Schedule = append(plan.Schedule, Stage{Step: step, Deployments: int(deployments), Inner: int(inner)})
	}
	plan.SampleBound, plan.DeploymentBound = s.bounds(logRatio(2*s.first.Start, s.target), stages)
	return provided(plan, finite("N(eps)", plan.SampleBound))
}
