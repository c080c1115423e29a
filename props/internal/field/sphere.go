package field

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var (
	oneOrthant = mistake{"one-orthant", check.SamplerFault, "directions drawn only where every coordinate is positive"}
	tooLong    = mistake{"not-normalized", check.SamplerFault, "directions of length √n, as a normal draw has on average"}
)

var derivativeFreeSampled = checkedBy(check.Claim[search]{
	Info: check.Info{
		ID:         "derivative-free/sampled",
		Title:      "a step in a direction from the sphere nears the optimum, up to its noise",
		Statement:  onePointStep + "\n" + onePointIs,
		Hypotheses: []string{generalQuadratic, convexRisk, confined, "u is uniform on the unit sphere", "G² = E ℓ(y,z)² at x"},
		Source:     onePointSource,
		Note: "The method runs as it does in simulate, on blocks of replicas, and draws its own directions. " +
			"The noise has finite support and ℓ² is a quartic in u, so G is exact. The bound is attained at x = x*, while nothing is projected.",
		Origin:   check.Derived,
		Evidence: check.Sampled,
		Tight:    []string{"one step"},
	},
	Family: func(d *check.Draw) search {
		s := drawSearch(d, gen.Space{Regularizers: []gen.Terms{gen.Box, gen.Ball}, Noises: []gen.Noise{gen.Discrete}})
		s.Pace = d.Log("pace", 0.03, 1)
		return s
	},
}, checkSphere, oneOrthant, tooLong)

func checkSphere(p *check.Pass, s search, m mistake) error {
	t, err := s.terrain(theory.RequirePositive("pace", s.Pace), theory.RequirePositive("delta", s.Delta))
	if err != nil {
		return err
	}
	g2, err := t.meanSquareLoss(t.Start)
	if err != nil {
		return err
	}
	var method sim.Method = sim.DerivativeFree{Delta: s.Delta}
	switch m {
	case oneOrthant:
		method = misdirected{method, math.Abs}
	case tooLong:
		method = misdirected{method, func(u float64) float64 { return u * math.Sqrt(float64(s.Dim)) }}
	}
	eta := s.Pace / (2 * t.optimum.Least)
	reach := eta * float64(s.Dim) / s.Delta
	limit := (1-s.Pace)*vec.SquaredDistance(t.Start, t.optimum.X) + reach*reach*g2
	run := t.Run(method, sim.Constant(eta), 1)
	run.Replicas = s.Replicas
	return expect.Curve{Setup: t.Setup, Of: expect.Named("dist2_opt"), At: func(int) (float64, func(float64) *check.Bound) {
		return limit, func(floor float64) *check.Bound { return p.Bound("one step", floor+t.onePointFloor(math.Abs(limit))) }
	}}.Judge(p, expect.Sampled, run, 0)
}

// meanSquareLoss returns E ℓ(y,z)² for y uniform on the sphere of radius δ about x.
func (t *terrain) meanSquareLoss(x []float64) (mean float64, err error) {
	for _, node := range sphereRule(len(x)) {
		y := floats.AddScaledTo(node.x, x, t.Delta, node.x)
		atoms := t.outcomes.Support(y)
		if atoms == nil {
			return 0, theory.Require(false, "noise of finite support")
		}
		for _, atom := range atoms {
			loss := t.Problem.Loss.Value(y, atom.Outcome)
			mean += node.probability * atom.Probability * loss * loss
		}
	}
	return mean, nil
}

// sphereRule returns points ±e_i and (±e_i ± e_j)/√2, whose weights give each polynomial
// of degree at most 5 its mean on the unit sphere. Some are negative for n > 4.
func sphereRule(n int) (nodes []position) {
	weight := 1 / float64(n*(n+2))
	for i := range n {
		for _, sign := range []float64{1, -1} {
			axis := make([]float64, n)
			axis[i] = sign
			nodes = append(nodes, position{axis, weight * float64(4-n) / 2})
			for k := range 2 * i {
				diagonal := make([]float64, n)
				diagonal[i], diagonal[k/2] = sign/math.Sqrt2, float64(1-2*(k%2))/math.Sqrt2
				nodes = append(nodes, position{diagonal, weight})
			}
		}
	}
	return nodes
}

// A misdirected method has each coordinate of its probe's offset from the iterate bent.
type misdirected struct {
	sim.Method
	bend func(float64) float64
}

func (m misdirected) Start(p sim.Problem, s *sim.State) (sim.Stepper, error) {
	stepper, err := m.Method.Start(p, s)
	return bentProbes{walker{stepper, s}, m.bend}, err
}

type bentProbes struct {
	walker
	bend func(float64) float64
}

func (b bentProbes) Query(eta float64) []float64 {
	y := b.walker.Query(eta)
	for i, x := range b.X {
		y[i] = x + b.bend(y[i]-x)
	}
	return y
}
