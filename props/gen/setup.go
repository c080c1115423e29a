package gen

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Setup is an instance, ready to run. It holds scratch memory: build one for
// each goroutine.
type Setup struct {
	Problem     sim.Problem
	Constants   theory.Constants
	Equilibrium []float64
	Start       []float64

	// Risk is the problem's expected loss, and Gap its gap at the equilibrium.
	Risk sim.Risk
	Gap  func(x []float64) float64

	optimum  func() (Optimum, error)
	domain   sim.Penalty
	size     float64 // the magnitude of decisions and of outcomes on their scale
	slope    float64 // of the risk and the regularizer at the equilibrium
	reach    float64
	residual float64 // of the equilibrium, as a gradient
}

// Build validates the instance and builds its problem.
func (in Instance) Build() (*Setup, error) {
	if err := in.Validate(); err != nil {
		return nil, err
	}
	s := &Setup{Constants: in.Constants(), domain: in.domain()}
	s.optimum = sync.OnceValues(s.solveOptimum)
	penalty := s.domain
	penalty.L1, penalty.Ridge, penalty.Origin = in.L1, in.Ridge, in.Origin
	build := in.plant
	switch in.Family {
	case Logistic:
		build = in.logistic
	case Interpolated:
		build = in.interpolated
	}

	// Bounds multiply squared lengths by squared curvatures, which must not overflow.
	c := s.Constants
	s.size = in.size()
	scale := max(1, s.size) * max(c.L, c.GammaBeta, c.Lambda, in.L1, 1/c.Alpha)
	err := theory.Require(scale < 1e150, "scales whose squares do not overflow",
		theory.Is("alpha", c.Alpha), theory.Is("L", c.L), theory.Is("size", s.size))
	if err != nil {
		return nil, err
	}
	if s.Problem, s.Equilibrium, err = build(penalty); err != nil {
		return nil, err
	}
	s.Problem.Memory = in.Memory
	if s.Gap, err = s.Problem.Gap(s.Equilibrium); err != nil {
		return nil, err
	}
	if s.Risk, err = s.Problem.Population(); err != nil {
		return nil, err
	}
	radius := min(cmp.Or(in.Ball, math.Inf(1)), cmp.Or(in.Box*math.Sqrt(float64(in.Dim)), math.Inf(1)))
	s.reach = radius + floats.Distance(s.Equilibrium, padded(in.Origin, in.Dim), 2)
	s.Start = s.Point(along(in.Heading, in.Dim, in.Distance))
	return s, s.measureEquilibrium(in.L1)
}

func (in Instance) size() float64 {
	if in.Family == Logistic {
		return in.reach() * in.Ball
	}
	decisions := norm(in.Anchor) + norm(in.Origin) + norm(in.Bend) + norm(in.Folds) + in.Length()
	if len(in.Knots) > 0 {
		decisions += largest(in.Knots) / in.Sharpness
	}
	return (1+in.Rho+math.Sqrt(in.NoiseGrowth)/in.Alpha)*decisions + math.Sqrt(in.Sigma2)/in.Alpha
}

func (in Instance) domain() sim.Penalty {
	domain := sim.Penalty{Radius: in.Ball}
	if in.Ball > 0 {
		domain.Center = in.Origin
	}
	if in.Box > 0 {
		domain.Lower, domain.Upper = padded(in.Origin, in.Dim), padded(in.Origin, in.Dim)
		floats.AddConst(-in.Box, domain.Lower)
		floats.AddConst(in.Box, domain.Upper)
	}
	return domain
}

// measureEquilibrium finds how far the equilibrium is from exact, and refuses one
// that is off by so much that the floors would hide a violation.
func (s *Setup) measureEquilibrium(l1 float64) error {
	c, gradient, moved := s.Constants, make([]float64, len(s.Start)), make([]float64, len(s.Start))
	s.Risk.Gradient(gradient, s.Equilibrium, s.Equilibrium)
	s.slope = norm(gradient) + l1*math.Sqrt(float64(len(gradient))) + c.Lambda*norm(s.Equilibrium)

	step := 1 / (c.L + c.Lambda)
	s.Problem.Prox(floats.AddScaledTo(moved, s.Equilibrium, -step, gradient), step)
	s.residual = floats.Distance(moved, s.Equilibrium, 2) / step
	if !(s.residual <= 1000*s.gradientRounding()) {
		return errors.New("the instance's equilibrium is not accurate enough to measure from")
	}
	return nil
}

// Point returns the point of the regularizer's domain nearest to the equilibrium
// plus offset. An offset that is left out is zero.
func (s *Setup) Point(offset []float64) []float64 {
	x := padded(offset, len(s.Equilibrium))
	floats.Add(x, s.Equilibrium)
	s.domain.Prox(x, 1)
	return x
}

// Distance2 returns the squared distance from x to the equilibrium.
func (s *Setup) Distance2(x []float64) float64 { return vec.SquaredDistance(x, s.Equilibrium) }

// Slope bounds the gradient of the risk, plus that of the regularizer, at the equilibrium.
func (s *Setup) Slope() float64 { return s.slope }

// Reach bounds the distance from the equilibrium to any decision in the box and ball.
func (s *Setup) Reach() float64 { return s.reach }

// Initial returns the errors of the start, as package theory takes them.
func (s *Setup) Initial() theory.Start {
	return theory.Start{Distance2: s.Distance2(s.Start), Gap: s.Gap(s.Start)}
}

// Run describes a run from the start that measures distances to the equilibrium.
// It has one worker, since claims already run in parallel.
func (s *Setup) Run(method sim.Method, schedule sim.Schedule, steps int) sim.Run {
	return sim.Run{
		Problem: s.Problem, Method: method, Schedule: schedule, Steps: steps,
		Start: s.Start, Equilibrium: s.Equilibrium, Workers: 1,
	}
}

func (s *Setup) gradientRounding() float64 {
	return check.Rounding((s.Constants.L+s.Constants.Lambda)*s.size + s.slope + math.Sqrt(s.Constants.Sigma2))
}

// GradientFloor returns the absolute error of a gradient, from rounding and from
// the equilibrium's own error. It and the floors below are for [check.Pass.Bound].
// They cover some hundreds of steps; a slow, long run adds up more.
func (s *Setup) GradientFloor() float64 { return s.gradientRounding() + 2*s.residual }

// DistanceFloor returns the absolute error of a distance that is not squared.
func (s *Setup) DistanceFloor() float64 {
	return s.GradientFloor() / (s.Constants.Alpha + s.Constants.Lambda)
}

// Distance2Floor returns the absolute error of a squared distance of about the given size.
func (s *Setup) Distance2Floor(distance2 float64) float64 {
	return s.DistanceFloor() * (2*math.Sqrt(distance2) + s.DistanceFloor())
}

// GapFloor returns the absolute error of the gap at about the given squared distance.
func (s *Setup) GapFloor(distance2 float64) float64 {
	return s.GradientFloor()*(2*math.Sqrt(distance2)+s.DistanceFloor()) + s.slope*check.Rounding(s.size)
}
