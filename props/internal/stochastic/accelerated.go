package stochastic

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	acceleratedUpdate = "y = (x + qv)/(1 + q), x⁺ = prox_{ηr}(y − η∇ℓ(y,z)), v⁺ = x + (x⁺ − x)/q"
	acceleratedTuning = "m = α(1 − 2ρ), q = √(ηm) and θ = ρ/(2(1 − 2ρ))"
	anyKappa          = "The talk assumes ρ ≲ κ^(−1/4), which suffices but is not needed. "
)

var asgOneStep = statement[scenario]{
	Info: check.Info{
		ID:    "asg-one-step",
		Title: "an accelerated step lowers a potential, whatever κ is",
		Statement: "(1 − qθ) E W⁺ ≤ (1 − q) W + ησ², where W = gap(x) + m|v − x̄|²/2\n" +
			acceleratedUpdate + ", z ~ D(y)",
		Hypotheses: noisy("ρ < 2/5", "η ≤ 1/L", acceleratedTuning),
		Source:     talk("theorem on proximal accelerated stochastic gradient"),
		Note:       anyKappa + finiteSums + " κ goes up to 10⁶.",
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		space := finiteSpace
		space.MaxKappa, space.Lookahead = 1e6, true
		s := drawIn(d, space, gen.Below(0.4))
		s.drawStep(d, shortestStep, 1)
		s.drawMomentum(d)
		return s
	},
	prepare: accelerating,
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.AcceleratedOneStep(t.Constants, t.Step)
		if err != nil {
			return err
		}
		from := sim.State{X: t.Start, V: t.anywhere(t.Other)}
		if t.Family == gen.Logistic {
			q := 1 - progress.Current
			reach := floats.Norm(floats.AddScaledTo(make([]float64, t.Dim), from.X, q, from.V), 2) / (1 + q)
			if err := theory.Require(reach <= 3*t.Ball, "|y| <= 3 ball", theory.Is("|y|", reach), theory.Is("ball", t.Ball)); err != nil {
				return err
			}
		}
		return t.checkPotential(p, progress, from)
	},
	faults: []fault{noTheta, noNoise, wrongMomentumSign, wrongMomentum, skippedProx},
}

// drawMomentum draws v, which may lie outside the domain. It goes as far as it
// takes to outweigh the gap in the potential.
func (s *scenario) drawMomentum(d *check.Draw) {
	farthest := 2 * s.Length() * math.Sqrt(s.Kappa)
	if s.Family == gen.Logistic { // which keeps y within three radii
		farthest = 1.99 * s.Ball / math.Sqrt(s.Step*s.Alpha*float64(s.Dim))
	}
	reach := d.Log("reach of v", min(2*s.Length(), farthest), farthest)
	s.Other = d.Vector("v", s.Dim, -reach, reach)
}

func accelerating(t *trial) error {
	modulus, err := theory.AcceleratedModulus(t.Constants)
	return cmp.Or(err, using(sim.ASG{Modulus: modulus})(t),
		theory.Require(t.Family != gen.Logistic || t.Lookahead, "lookahead, since the method samples outside the ball"))
}

var (
	// Without a one-step inequality to sum, a case needs an exact run.
	runSpaces          = []gen.Space{linearSpace, noiselessSpace}
	acceleratedRegime  = regime{spaces: runSpaces, share: 0.4, firstStage: firstAcceleratedStage}
	acceleratedSampled = acceleratedRegime.withSampling().draw
)

var asgGapRate = statement[scenario]{
	Info: check.Info{
		ID:    "asg-gap-rate",
		Title: "acceleration reaches any gap with √κ in place of κ",
		Statement: "E gap(x_t) ≤ (1 − q(1 − θ))^t W_0 + σ² √(η/m)/(1 − θ), where W_0 = gap(x_0) + m|x_0 − x̄|²/2\n" +
			"E gap(x) ≤ ε after N(ε) ≤ √(L/m) Λ/(1 − θ) + 11.1σ²/(m(1 − θ)²ε) + K + 1 samples, at η_k = 4^{−k}/L",
		Hypotheses: noisy("ρ < 2/5", "η ≤ 1/L", acceleratedTuning, scheduleIs),
		Source:     talk("theorem on proximal accelerated stochastic gradient"),
		Note:       orderPrinted + anyKappa + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Exact,
	},
	family:  acceleratedRegime.draw,
	prepare: accelerating,
	entries: []string{"asg-gap-rate"},
	check:   checkGuarantee,
	faults:  []fault{noNoise, wrongMomentumSign, shortStages, longStages},
}

// A spin is the quadratic with H = diag(1, 1, κ), whose feedback turns the first
// two coordinates by an angle in degrees. The step is 1/L.
type spin struct {
	Rho   float64 `json:"rho"`
	Kappa float64 `json:"kappa"`
	Turn  float64 `json:"turn"`
}

func (s spin) pose() scenario {
	return scenario{Step: 1 / s.Kappa, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 3, Turns: []float64{s.Turn, 0},
		Scalars: gen.Scalars{Alpha: 1, Kappa: s.Kappa, Rho: s.Rho, Distance: 1},
	}}
}

// worstTurn, whose cosine is 1/4, is the first to become unstable as κ → ∞.
const worstTurn = 75.5225

var asgInstability = statement[spin]{
	Info: check.Info{
		ID:    "asg-instability",
		Title: "acceleration can diverge below ρ = 1/2, at a threshold that does not shrink with κ",
		Statement: "κ = 1 and a half turn: unstable ⟺ ρ > 2√3 − 3 = 0.4641\n" +
			"κ → ∞: unstable ⟺ Im(w)² > 4m Re(w) for the mode w = 1 − ρe^{iθ}, which needs ρ > 8/17 = 0.4706\n" +
			"ρ < 2/5: stable",
		Hypotheses: []string{
			"ℓ = (x − z)ᵀH(x − z)/2 with H = diag(1, 1, κ), and r = 0",
			"the feedback turns the first two coordinates by θ and has strength ρ < 1/2", "η = 1/L and m = 1 − 2ρ",
		},
		Source: talk("remark that acceleration works mysteriously well"),
		Note: "The spectral radius of the method's step, from an eigenvalue solver, is held against a closed form and against each threshold. " +
			"The threshold over all problems lies between 0.4 and 0.4641.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
	},
	family: func(d *check.Draw) spin {
		rho := d.Range("rho", check.Pick(d, "least rho", 0, 0.45), 0.499)
		return spin{rho, d.Log("kappa", 1, 1e8), d.Range("turn", 0, 180)}
	},
	worked:  []spin{{0.464, 1, 180}, {0.4642, 1, 180}, {0.48, 1, 180}, {0.470, 1e8, worstTurn}, {0.471, 1e8, worstTurn}},
	prepare: accelerating,
	check:   checkInstability,
	faults:  []fault{wrongMomentum, responseTwice},
}

func checkInstability(p *check.Pass, t *trial) error {
	mode := 1 - cmplx.Rect(t.Rho, t.Turns[0]*math.Pi/180)
	turning, errTurning := theory.AcceleratedRadius(t.Constants, t.Step, mode)
	stiff, errStiff := theory.AcceleratedRadius(t.Constants, t.Step, complex(t.Kappa-t.Rho, 0))
	modulus, errModulus := theory.AcceleratedModulus(t.Constants)
	step, errStep := exact.StepOf(t.Problem, t.method, 0, t.Step)
	if err := cmp.Or(errTurning, errStiff, errModulus, errStep); err != nil {
		return err
	}
	// Rounding moves a double eigenvalue by its square root.
	radius, floor := step.Radius(), math.Sqrt(check.Rounding(1))
	p.Bound("spectral radius", floor).Equal(check.NoStep, radius, max(turning, stiff))
	if math.Abs(radius-1) <= floor/100 {
		return nil
	}

	unstable, found := radius > 1, fmt.Sprintf("the spectral radius is %.9g", radius)
	if t.Rho < 0.4 {
		p.Holds("stability", !unstable, found)
	}
	if t.Kappa == 1 && t.Turns[0] == 180 {
		p.Holds("half turn", unstable == (t.Rho > theory.ReflectionThreshold), found)
	}
	// At a finite κ the limit's criterion is off by the order of 1/√κ.
	excess := imag(mode)*imag(mode) - 4*modulus*real(mode)
	if math.Abs(excess) > 4/math.Sqrt(t.Kappa) {
		p.Holds("large kappa", unstable == (excess > 0) && (!unstable || t.Rho > theory.RotationThreshold), found)
	}
	return nil
}
