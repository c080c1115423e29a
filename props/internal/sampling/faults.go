package sampling

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

// A tampering replaces a map by one that samples wrongly.
type tampering func(sim.Map) sim.Map

func intact(m sim.Map) sim.Map { return m }

// samplerFaults plants the ways a sampler goes wrong in a claim about one.
func samplerFaults[I any](run func(I, *check.Pass, tampering) error) []check.Fault[I] {
	fault := func(name, title string, tamper tampering) check.Fault[I] {
		return check.Fault[I]{
			Name: name, Kind: check.SamplerFault, Title: title,
			Run: func(p *check.Pass, in I) error { return run(in, p, tamper) },
		}
	}
	return []check.Fault[I]{
		fault("high-variance", "the variance is 20% too high", distorted(1.2, 0)),
		fault("low-variance", "the variance is 20% too low", distorted(0.8, 0)),
		fault("biased", "the mean is off by a quarter of a standard deviation", distorted(1, 0.25)),
		fault("shared-by-replicas", "the replicas of a block share their random numbers", sharedByReplicas),
	}
}

type sampler = func(z, y []float64, random *sim.Stream)

// A resampled map has another sampler for each block width.
type resampled struct {
	sim.Map

	sampler func(width int) sampler
}

func (m resampled) Sample(z, y []float64, random *sim.Stream) { m.sampler(1)(z, y, random) }
func (m resampled) Sampler(width int) sampler                 { return m.sampler(width) }

// distorted multiplies the variance of a Gaussian map, and moves its mean by the
// given number of standard deviations. It leaves other maps alone.
func distorted(variance, bias float64) tampering {
	return func(m sim.Map) sim.Map {
		switch m := m.(type) {
		case sim.Location:
			if _, gaussian := m.Noise.(sim.Gaussian); gaussian || m.Noise == nil {
				m.Noise = distortedNoise{math.Sqrt(variance), bias}
			}
			return m
		case sim.Normal:
			return sim.Normal{
				Mean:      sim.ResponseFunc(func(y []float64) float64 { return m.Mean.At(y) + bias*m.Deviation.At(y) }),
				Deviation: sim.ResponseFunc(func(y []float64) float64 { return math.Sqrt(variance) * m.Deviation.At(y) }),
			}
		}
		return m
	}
}

type distortedNoise struct{ deviation, mean float64 }

func (n distortedNoise) Fill(e []float64, _ int, random *sim.Stream) {
	random.Normals(e)
	vec.Linear(e, n.deviation, e, n.mean)
}

// sharedByReplicas gives every replica of a block the first one's outcome.
func sharedByReplicas(m sim.Map) sim.Map {
	return resampled{m, func(width int) sampler {
		sample := sim.Sampler(m, width)
		return func(z, y []float64, random *sim.Stream) {
			sample(z, y, random)
			for i := range z {
				z[i] = z[i-i%width]
			}
		}
	}}
}

// sharedByBlocks seeds every block alike.
func sharedByBlocks(seed uint64) tampering {
	return func(m sim.Map) sim.Map {
		return resampled{m, func(width int) sampler {
			sample, shared := sim.Sampler(m, width), sim.NewStream(seed, 0)
			return func(z, y []float64, _ *sim.Stream) { sample(z, y, shared) }
		}}
	}
}

// twice applies a map to its own outcome, where that is a decision.
func twice(m sim.Map) sim.Map {
	decision, outcome := m.Dims()
	if decision != outcome {
		return m
	}
	return resampled{m, func(width int) sampler {
		sample, once := sim.Sampler(m, width), make([]float64, outcome*width)
		return func(z, y []float64, random *sim.Stream) {
			sample(once, y, random)
			sample(z, once, random)
		}
	}}
}
