package sampling

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

const (
	// draws gives the lower test the power to see a variance that is 20% low.
	draws     = 8192
	drawWidth = 256

	samplerStatement = "w = ⟨u, z − E z⟩ for z ~ D(y), with variance s²; w′ is the next replica's\n" +
		"E w² = s²\nE (w ± s)² = 2s²\nE (w + w′)²/2 = s²"
	samplerNote = "The moments come from the map's closed form or its finite support. The first line is tested from both " +
		"sides, except that testing from below needs a fourth moment, which Student noise lacks. The others are " +
		"tested from above, and so bound the bias in either direction and the correlation of replicas."
)

// fromAboveOnly is the spread that turns off the test from below.
var fromAboveOnly = math.Inf(1)

// A probe looks at one projection of a generated problem's outcomes.
type probe struct {
	gen.Instance

	Direction []float64 `json:"direction"` // u
}

var samplerMoments = &check.Claim[probe]{
	Info: check.Info{
		ID:         "sampler-moments",
		Title:      "each distribution map draws what its moments say",
		Statement:  samplerStatement,
		Hypotheses: []string{"D is a location, reweighted or strategic map"},
		Source:     source,
		Note:       samplerNote,
		Origin:     check.Derived,
		Evidence:   check.Sampled,
	},
	Family: func(d *check.Draw) probe {
		p := probe{Instance: gen.Space{Regularizers: []gen.Terms{0}, MaxDim: 4, Noisy: true}.Draw(d)}
		length := p.Dim
		if p.Family == gen.Logistic {
			length++ // for the label
		}
		p.Direction = d.Vector("direction", length, -1, 1)
		return p
	},
	Run: func(p *check.Pass, in probe) error { return in.check(p, intact) },
	Faults: append(samplerFaults(probe.check), check.Fault[probe]{
		Name: "response-twice", Kind: check.AlgorithmFault, Title: "applies the response twice",
		Run: func(p *check.Pass, in probe) error { return in.check(p, twice) },
	}),
}

func (in probe) check(p *check.Pass, tamper tampering) error {
	s, err := in.Build()
	if err != nil {
		return err
	}
	return checkSampler(p, s.Problem.Map, s.Start, in.Direction, tamper)
}

// A scalarProbe looks at a Bernoulli or normal map whose parameters are linear
// in the decision y.
type scalarProbe struct {
	Normal    bool    `json:"normal,omitempty"`
	Y         float64 `json:"y"`
	Mean      line    `json:"mean"` // for a Bernoulli map, clipped to [0, 1]
	Deviation line    `json:"deviation,omitzero"`
}

// A line is the response Offset + Slope·y.
type line struct {
	Offset float64 `json:"offset"`
	Slope  float64 `json:"slope"`
}

func (l line) At(y []float64) float64 { return l.Offset + l.Slope*y[0] }

func drawLine(d *check.Draw, name string, lo, hi float64) line {
	return line{d.Range(name, lo, hi), d.Range(name+" slope", -hi/2, hi/2)}
}

func drawScalarProbe(d *check.Draw) scalarProbe {
	in := scalarProbe{Normal: d.Bool("normal"), Y: d.Range("y", -1, 1), Mean: drawLine(d, "mean", 0, 1)}
	if in.Normal {
		in.Deviation = drawLine(d, "deviation", 1, 2)
	}
	return in
}

func (in scalarProbe) build() w1Map {
	if in.Normal {
		return sim.Normal{Mean: in.Mean, Deviation: in.Deviation}
	}
	return sim.Bernoulli{Probability: sim.Ramp{Offset: in.Mean.Offset, Slope: []float64{in.Mean.Slope}}}
}

func (in scalarProbe) check(p *check.Pass, tamper tampering) error {
	return checkSampler(p, in.build(), []float64{in.Y}, []float64{1}, tamper)
}

var scalarSamplerMoments = &check.Claim[scalarProbe]{
	Info: check.Info{
		ID:         "sampler-moments/scalar",
		Title:      "the Bernoulli and normal maps draw what their moments say",
		Statement:  samplerStatement,
		Hypotheses: []string{"D is a Bernoulli map, or a normal one whose location and scale respond", "u = 1"},
		Source:     source,
		Note:       "The same tests as in sampler-moments.",
		Origin:     check.Derived,
		Evidence:   check.Sampled,
	},
	Family: drawScalarProbe,
	Run:    func(p *check.Pass, in scalarProbe) error { return in.check(p, intact) },
	Faults: samplerFaults(scalarProbe.check),
}

func checkSampler(p *check.Pass, m sim.Map, y, u []float64, tamper tampering) error {
	_, outcome := m.Dims()
	if len(u) != outcome {
		return fmt.Errorf("the direction has length %d, want %d", len(u), outcome)
	}
	l := lawOf(m, y, u)
	ys, z := make([]float64, len(y)*drawWidth), make([]float64, outcome*drawWidth)
	vec.Broadcast(ys, y)
	sample, random := sim.Sampler(tamper(m), drawWidth), sim.NewStream(p.Seed(), 0)
	w, x := make([]float64, draws), make([]float64, draws)
	for block := range slices.Chunk(w, drawWidth) {
		sample(z, ys, random)
		vec.Fill(block, -l.mean)
		vec.Product(block, block, u, z, drawWidth)
	}

	vec.Mul(x, w, w)
	p.Bound("variance", l.floor).MeanEqual(check.NoStep, x, l.variance, l.kurtosis)

	// Half the draws give these tests as much power as the one above has.
	x = x[:draws/2]
	for half, side := range []float64{-1, 1} {
		vec.Linear(x, 1, w[half*len(x):][:len(x)], side*math.Sqrt(l.variance))
		vec.Mul(x, x, x)
		p.Bound("bias", 2*l.floor).MeanEqual(check.NoStep, x, 2*l.variance, fromAboveOnly)
	}
	for k := range x {
		sum := w[2*k] + w[2*k+1]
		x[k] = sum * sum / 2
	}
	p.Bound("correlation", 2*l.floor).MeanEqual(check.NoStep, x, l.variance, fromAboveOnly)
	return nil
}
