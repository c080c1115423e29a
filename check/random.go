package check

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// stream returns the random stream of one batch of one claim or fault.
func stream(seed uint64, id string, batch int) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(id))
	// Hashing each part in turn keeps the streams of nearby seeds unrelated.
	key := rand.NewPCG(seed, h.Sum64()).Uint64()
	mixer := rand.NewPCG(key, uint64(batch))
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// NewSeed draws a seed for a run, short enough to read aloud.
func NewSeed() uint64 { return 1 + rand.Uint64N(1e9-1) }

// caseSeed draws a seed that JSON readers with only float64 keep whole.
func caseSeed(r *rand.Rand) uint64 { return r.Uint64() >> 11 }

// randomKnobs returns the source of one random case. Bounds are tight, and
// break, where several parameters are special at once, so the share of special
// values is drawn per case: independent draws would almost never reach a corner.
func randomKnobs(r *rand.Rand) func(choices int) knob {
	specialShare := [...]float64{0, 0.15, 0.4, 0.75}[r.IntN(4)]
	return func(choices int) knob {
		if choices == 0 && r.Float64() < specialShare {
			return specialKnob(r)
		}
		return knob{u: r.Float64()}
	}
}

// specialKnob draws an end of the range, a point close to one, or the plainest value.
func specialKnob(r *rand.Rand) knob {
	switch r.IntN(8) {
	case 0, 1:
		return knob{u: 0}
	case 2, 3:
		return knob{u: 1}
	case 4:
		return knob{u: smallStep(r)}
	case 5:
		return knob{u: 1 - smallStep(r)}
	default:
		return knob{digits: plainest}
	}
}

// smallStep draws a length between 1/1024 and 1/2, about evenly in its logarithm.
func smallStep(r *rand.Rand) float64 { return math.Ldexp(1+r.Float64(), -2-r.IntN(9)) }

func plainestKnobs(int) knob { return knob{digits: plainest} }

// Example returns the instance that the family draws for a seed.
func (f Family[I]) Example(seed uint64) I {
	instance, _ := f.at(Draw{fresh: randomKnobs(stream(seed, "", 0))})
	return instance
}
