package flows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
)

// An Outcome is the law of a scalar z as a function of a signal t, along which it
// moves at a constant speed in W1. With n = Level + Swing·t, it is
//
//   - Bernoulli(n), and then ψ(z) = z;
//   - normal with mean n and deviation Spread + Stretch·t, if Spread is set;
//   - a mixture of Atoms with the weights (1 − n)From + n·To, if Atoms are set.
//
// In the last two, ψ(z) = sin z.
type Outcome struct {
	Level   float64   `json:"level"`
	Swing   float64   `json:"swing"`
	Spread  float64   `json:"spread,omitempty"`
	Stretch float64   `json:"stretch,omitempty"`
	Atoms   []float64 `json:"atoms,omitempty"` // increasing
	From    []float64 `json:"from,omitempty"`  // relative weights
	To      []float64 `json:"to,omitempty"`
}

// drawOutcome draws a law that is valid for signals in [−2, 2].
func drawOutcome(d *check.Draw) (o Outcome) {
	law := check.Pick(d, "law", "bernoulli", "normal", "atoms")
	if law == "normal" {
		o = Outcome{Level: d.Range("level", -3, 3), Swing: d.Range("swing", -2, 2), Spread: d.Log("spread", 0.01, 2)}
		o.Stretch = d.Range("stretch", -0.49*o.Spread, 0.49*o.Spread)
		return o
	}
	o.Level = d.Range("level", 0.1, 0.9)
	reach := min(o.Level, 1-o.Level) / 2
	o.Swing = d.Range("swing", -reach, reach)
	if law == "atoms" {
		count := d.Int("atoms", 2, 5)
		for last := -4.0; len(o.Atoms) < count; {
			last = d.Range("atom", last+0.01, last+4)
			o.Atoms = append(o.Atoms, last)
		}
		o.From, o.To = d.Vector("from", count, 0.001, 1), d.Vector("to", count, 0.001, 1)
	}
	return o
}

// mean returns the function that gives E ψ(z) and its derivative at signal t.
func (o Outcome) mean() func(t float64) (mean, slope float64) {
	if o.Spread > 0 {
		return func(t float64) (mean, slope float64) {
			sin, cos := math.Sincos(o.Level + o.Swing*t)
			deviation := o.Spread + o.Stretch*t
			damping := math.Exp(-deviation * deviation / 2)
			return sin * damping, (o.Swing*cos - o.Stretch*deviation*sin) * damping
		}
	}
	from, to := 0.0, 1.0
	if len(o.Atoms) > 0 {
		values := make([]float64, len(o.Atoms))
		for i, z := range o.Atoms {
			values[i] = math.Sin(z)
		}
		from, to = stat.Mean(values, o.From), stat.Mean(values, o.To)
	}
	return func(t float64) (mean, slope float64) {
		return from + (o.Level+o.Swing*t)*(to-from), o.Swing * (to - from)
	}
}

// speed returns W1 between the laws at two signals, over their distance.
func (o Outcome) speed() float64 {
	line := func(offset, slope float64) sim.ResponseFunc {
		return func(signal []float64) float64 { return offset + slope*signal[0] }
	}
	level, rest, moved := line(o.Level, o.Swing), []float64{0}, []float64{1}
	if o.Spread > 0 {
		return sim.Normal{Mean: level, Deviation: line(o.Spread, o.Stretch)}.W1(rest, moved)
	}
	if len(o.Atoms) == 0 {
		return sim.Bernoulli{Probability: level}.W1(rest, moved)
	}
	shares := func(weights []float64) []float64 {
		return floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights)
	}
	atoms := slices.Collect(slices.Chunk(o.Atoms, 1))
	return sim.Reweighted{Atoms: atoms, From: shares(o.From), To: shares(o.To), Share: level}.W1(rest, moved)
}
