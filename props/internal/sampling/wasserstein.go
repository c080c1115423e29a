package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// A w1Map knows its Wasserstein-1 distances.
type w1Map interface {
	sim.Map
	W1(a, b []float64) float64
}

// A pair is a map and two decisions: a scalar probe's y or an instance's start,
// and that plus Move.
type pair struct {
	Scalar   *scalarProbe  `json:"scalar,omitempty"`
	Instance *gen.Instance `json:"instance,omitempty"`
	Move     []float64     `json:"move"`
}

var wasserstein = &check.Claim[pair]{
	Info: check.Info{
		ID:        "wasserstein-distance",
		Title:     "each map's formula for W₁ is right",
		Statement: "W_1(D(a), D(b)) = inf of E|z − z′| over couplings of z ~ D(a) and z′ ~ D(b)",
		Hypotheses: []string{
			"D is a Bernoulli, normal, location, reweighted or strategic map",
		},
		Source: source,
		Note: "On a line the distance is the area between the distribution functions, which is summed or integrated. " +
			"Above one dimension it is enclosed by duality: no 1-Lipschitz function may gain more, and no coupling may " +
			"cost less. For translations the two sides meet.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
	},
	Family: func(d *check.Draw) pair {
		if d.Int("kind", 0, 2) == 0 {
			scalar := drawScalarProbe(d)
			return pair{Scalar: &scalar, Move: []float64{d.Range("move", -1-scalar.Y, 1-scalar.Y)}}
		}
		in := gen.Space{Noises: []gen.Noise{gen.Discrete, gen.Rademacher}, Regularizers: []gen.Terms{0}, MaxDim: 3}.Draw(d)
		return pair{Instance: &in, Move: d.Vector("move", in.Dim, -in.Length(), in.Length())}
	},
	Run: func(p *check.Pass, in pair) error { return in.check(p, w1Map.W1) },
	Faults: []check.Fault[pair]{
		{
			Name: "means-only", Kind: check.BoundFault, Title: "takes the distance between the means for W₁",
			Run: func(p *check.Pass, in pair) error {
				return in.check(p, func(m w1Map, a, b []float64) float64 {
					if normal, ok := m.(sim.Normal); ok {
						return math.Abs(normal.Mean.At(a) - normal.Mean.At(b))
					}
					return meanShift(m.(sim.FiniteMap).Support(a), m.(sim.FiniteMap).Support(b))
				})
			},
		},
		{
			Name: "w2", Kind: check.BoundFault, Title: "takes the Wasserstein-2 distance of two normals for W₁",
			Run: func(p *check.Pass, in pair) error {
				return in.check(p, func(m w1Map, a, b []float64) float64 {
					if normal, ok := m.(sim.Normal); ok {
						return math.Hypot(normal.Mean.At(a)-normal.Mean.At(b), normal.Deviation.At(a)-normal.Deviation.At(b))
					}
					return m.W1(a, b)
				})
			},
		},
	},
}

func (in pair) build() (m w1Map, from []float64, err error) {
	switch {
	case in.Scalar != nil:
		return in.Scalar.build(), []float64{in.Scalar.Y}, nil
	case in.Instance == nil:
		return nil, nil, errors.New("the instance has no map")
	}
	s, err := in.Instance.Build()
	if err != nil {
		return nil, nil, err
	}
	return s.Problem.Map.(w1Map), s.Start, nil
}

func (in pair) check(p *check.Pass, formula func(m w1Map, a, b []float64) float64) error {
	m, a, err := in.build()
	if err != nil {
		return err
	}
	if len(in.Move) != len(a) {
		return fmt.Errorf("the move has length %d, want %d", len(in.Move), len(a))
	}
	b := floats.AddTo(make([]float64, len(a)), a, in.Move)
	w1 := formula(m, a, b)
	if normal, ok := m.(sim.Normal); ok {
		at := func(y []float64) distuv.Normal {
			return distuv.Normal{Mu: normal.Mean.At(y), Sigma: math.Abs(normal.Deviation.At(y))}
		}
		p.Bound("area", check.Rounding(100)).Equal(check.NoStep, w1, normalArea(at(a), at(b)))
		return nil
	}

	finite := m.(sim.FiniteMap)
	from, to, size := finite.Support(a), finite.Support(b), 0.0
	if from == nil {
		return errors.New("the noise has no finite support")
	}
	for _, atom := range slices.Concat(from, to, finite.Support(make([]float64, len(a)))) {
		size = max(size, floats.Norm(atom.Outcome, 1))
	}
	floor := check.Rounding(size)
	if len(from[0].Outcome) == 1 {
		p.Bound("area", floor).Equal(check.NoStep, w1, area(from, to, func(z []float64) float64 { return z[0] }))
		return nil
	}
	gain := meanShift(from, to)
	for _, atom := range from {
		gain = max(gain, area(from, to, func(z []float64) float64 { return floats.Distance(z, atom.Outcome, 2) }))
	}
	p.Bound("dual", floor).AtMost(check.NoStep, gain, w1)
	p.Bound("coupling", floor).AtMost(check.NoStep, w1, couplingCost(from, to))
	return nil
}

// area returns the area between the distribution functions of f(z) under two
// distributions. If f is 1-Lipschitz, that is at most their distance.
func area(from, to []sim.Atom, f func(z []float64) float64) float64 {
	type jump struct{ at, by float64 }
	var jumps []jump
	for j := range from {
		jumps = append(jumps, jump{f(from[j].Outcome), from[j].Probability}, jump{f(to[j].Outcome), -to[j].Probability})
	}
	slices.SortFunc(jumps, func(a, b jump) int { return cmp.Compare(a.at, b.at) })
	sum, height := 0.0, 0.0
	for k, next := range jumps[1:] {
		height += jumps[k].by
		sum += math.Abs(height) * (next.at - jumps[k].at)
	}
	return sum
}

func meanShift(from, to []sim.Atom) float64 {
	shift := make([]float64, len(from[0].Outcome))
	for j := range from {
		floats.AddScaled(shift, from[j].Probability, from[j].Outcome)
		floats.AddScaled(shift, -to[j].Probability, to[j].Outcome)
	}
	return floats.Norm(shift, 2)
}

// couplingCost returns the cost of moving as much as possible of each atom to
// its counterpart, and spreading what is left in proportion.
func couplingCost(from, to []sim.Atom) float64 {
	direct, spread, left := 0.0, 0.0, 0.0
	for i, a := range from {
		direct += min(a.Probability, to[i].Probability) * floats.Distance(a.Outcome, to[i].Outcome, 2)
		excess := max(a.Probability-to[i].Probability, 0)
		left += excess
		for j, b := range to {
			spread += excess * max(b.Probability-from[j].Probability, 0) * floats.Distance(a.Outcome, b.Outcome, 2)
		}
	}
	if left == 0 {
		return direct
	}
	return direct + spread/left
}

// legendre is the 40-point Gauss–Legendre rule on [0, 1].
var legendre = func() (rule struct{ nodes, weights [40]float64 }) {
	quad.Legendre{}.FixedLocations(rule.nodes[:], rule.weights[:], 0, 1)
	return rule
}()

// normalArea integrates |F − G| over pieces on which it is smooth.
func normalArea(f, g distuv.Normal) float64 {
	const tail = 9 // deviations; the mass beyond is 1e-19
	cuts := []float64{f.Mu - tail*f.Sigma, f.Mu, f.Mu + tail*f.Sigma, g.Mu - tail*g.Sigma, g.Mu, g.Mu + tail*g.Sigma}
	if crossing := (f.Mu*g.Sigma - g.Mu*f.Sigma) / (g.Sigma - f.Sigma); slices.Min(cuts) < crossing && crossing < slices.Max(cuts) {
		cuts = append(cuts, crossing)
	}
	slices.Sort(cuts)
	sum := 0.0
	for k, end := range cuts[1:] {
		if width := end - cuts[k]; width > 0 {
			for i, node := range legendre.nodes {
				z := cuts[k] + node*width
				sum += legendre.weights[i] * width * math.Abs(stepOrCDF(f, z)-stepOrCDF(g, z))
			}
		}
	}
	return sum
}

// stepOrCDF is the distribution function, also of a normal with no deviation.
func stepOrCDF(n distuv.Normal, z float64) float64 {
	if n.Sigma == 0 && z == n.Mu {
		return 1
	}
	return n.CDF(z)
}
