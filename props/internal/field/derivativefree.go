package field

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// mostPaths is how many sequences of directions and outcomes a drawn case sums over.
const mostPaths = 64

const (
	onePointSource = "The method of Flaxman et al., as used by " + miller
	onePointStep   = "E|x⁺ − x*|² ≤ (1 − 2ηm)|x − x*|² + (ηnG/δ)²"
	onePointIs     = "x⁺ = project(x − η(n/δ) ℓ(y,z) u), where y = x + δu and z ~ D(y)"
	confined       = "r is the indicator of a box or ball in n dimensions"
)

var (
	dimensionDropped = mistake{"no-dimension", check.AlgorithmFault, "the factor n left out of the step"}
	oneSided         = mistake{"one-sided", check.SamplerFault, "directions drawn only from the vectors +e_i"}
	quietLoss        = mistake{"mean-loss", check.BoundFault, "G taken from the mean loss, not its mean square"}
)

var derivativeFree = checkedBy(check.Claim[search]{
	Info: check.Info{
		ID:    "derivative-free",
		Title: "values of the loss alone find the optimum at the rate 1/t",
		Statement: onePointStep + "\n" +
			"E|x_t − x*|² ≤ (nG/(δm))²/(t + 1) for t ≥ 1, at the steps η_t = 1/(m(t + 1))\n" + onePointIs,
		Hypotheses: []string{
			generalQuadratic, convexRisk, confined, "u is uniform on the unit sphere, or on the vectors ±e_i", "E ℓ(y,z)² ≤ G² at every iterate x",
		},
		Source: onePointSource,
		Note: "With the directions ±e_i and noise of finite support, both expectations are sums over every path, and G is the least that those paths allow. " +
			"Off quadratics the step is biased, and the rate is not claimed. derivative-free/sampled checks the directions that the method itself draws.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
		Tight:    []string{"one step"},
	},
	Family: func(d *check.Draw) search {
		s := drawSearch(d, gen.Space{Regularizers: []gen.Terms{gen.Box, gen.Ball}, Noises: []gen.Noise{gen.Discrete}})
		s.Pace = d.Log("pace", 1e-3, 1)
		branches := float64(2 * s.Dim * max(len(s.Atoms), 1))
		s.Steps = d.Int("steps", 1, int(math.Log(mostPaths+1)/math.Log(branches)))
		return s
	},
}, checkDerivativeFree, dimensionDropped, oneSided, quietLoss)

// A position is where a share of the paths are.
type position struct {
	x           []float64
	probability float64
}

func checkDerivativeFree(p *check.Pass, s search, m mistake) error {
	t, err := s.terrain(theory.RequirePositive("pace", s.Pace))
	if err != nil {
		return err
	}
	method, least := sim.DerivativeFree{Delta: s.Delta}, t.optimum.Least
	w, err := startWalker(t.Problem, method, t.Start)
	if err != nil {
		return err
	}
	distance2 := func(level []position) (mean float64) {
		for _, at := range level {
			mean += at.probability * vec.SquaredDistance(at.x, t.optimum.X)
		}
		return mean
	}
	bound := func(name string, size float64) *check.Bound { return p.Bound(name, t.onePointFloor(size)) }
	noise := func(g2 float64) float64 { return float64(s.Dim*s.Dim) * g2 / (s.Delta * s.Delta) }

	// What both sides share is canceled, so that a short step does not look tight.
	level, eta := []position{{t.Start, 1}}, s.Pace/(2*least)
	next, g2, err := t.branch(w, level, eta, m)
	if err != nil {
		return err
	}
	before, after := distance2(level), distance2(next)
	shared := (1 - min(s.Pace, 1)) * min(before, after)
	bound("one step", before+after).AtMost(check.NoStep, after-shared, (1-s.Pace)*before+eta*eta*noise(g2)-shared)

	largest, steps := 0.0, method.Steps(least, t.optimum.Most)
	for step := 1; step <= s.Steps; step++ {
		if len(level) > 100_000 {
			return fmt.Errorf("the instance has more than %d paths", len(level))
		}
		if level, g2, err = t.branch(w, level, steps.From(step-1).Step, m); err != nil {
			return err
		}
		largest, after = max(largest, g2), distance2(level)
		bound("rate", after).AtMost(float64(step), after, noise(largest)/(least*least*float64(step+1)))
	}
	return nil
}

// onePointFloor returns the absolute error of a squared distance of about the given
// size. A loss is rounded on the scale of its terms, which a step of 1/m magnifies.
func (t *terrain) onePointFloor(size float64) float64 {
	loss := riskFloor(t.Setup, t.Start, t.optimum.X, slices.Repeat([]float64{t.Delta}, t.Dim))
	off := t.optimumFloor() + float64(t.Dim)*loss/(t.Delta*t.optimum.Least)
	return off * (2*math.Sqrt(size) + off)
}

// branch takes one step from each position, in every direction and on every
// outcome. It also returns the largest E ℓ² of a position.
func (t *terrain) branch(w walker, level []position, eta float64, m mistake) (next []position, g2 float64, err error) {
	signs := []float64{1, -1}
	switch m {
	case oneSided:
		signs = signs[:1]
	case dimensionDropped:
		eta /= float64(t.Dim)
	}
	for _, from := range level {
		mean, square := 0.0, 0.0
		for direction := range t.Dim * len(signs) {
			y := slices.Clone(from.x)
			y[direction%t.Dim] += signs[direction/t.Dim] * t.Delta
			atoms := t.outcomes.Support(y)
			err = cmp.Or(err, theory.Require(atoms != nil, "noise of finite support"))
			for _, atom := range atoms {
				copy(w.X, from.x)
				copy(w.Query(eta), y) // in place of the direction that the method drew
				err = cmp.Or(err, w.Update(context.Background(), atom.Outcome, eta))
				share, loss := atom.Probability/float64(t.Dim*len(signs)), t.Problem.Loss.Value(y, atom.Outcome)
				next = append(next, position{slices.Clone(w.X), from.probability * share})
				mean, square = mean+share*loss, square+share*loss*loss
			}
		}
		if m == quietLoss {
			square = mean * mean
		}
		g2 = max(g2, square)
	}
	return next, g2, err
}
