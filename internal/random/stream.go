// Package random provides fast, reproducible streams of random numbers.
//
// A stream is a function of a seed and an index alone: it gives the same bits
// on every machine, with or without assembly. Work that is cut into indexed
// blocks, one stream each, therefore does not depend on how many workers run it.
//
// A stream interleaves eight xoshiro256++ generators. Normal draws come from a
// ziggurat of 2,048 slots, with exact tails. To run the statistical tests on more
// draws, pass go test the flag -draws 1000000000.
package random

//go:generate go run -C ../kernelgen . ../random

import (
	"math"
	"math/bits"

	"github.com/loopcheck/loopcheck/internal/simd"
)

const (
	// lanes is the number of interleaved generators: word k comes from
	// generator k mod lanes, whatever the machine's vector width.
	lanes = 8

	// buffered is how many values are drawn ahead for callers that take few.
	buffered = 64

	// lag is how many normal draws ahead the ziggurat's slots are picked. A
	// processor would stall on reading them from a vector it has only just stored.
	lag = 32
)

// A Stream is a source of random numbers, made of eight interleaved
// xoshiro256++ generators (Blackman and Vigna, 2021). It implements
// [math/rand/v2.Source]. It is not safe for concurrent use.
type Stream struct {
	state state
	slots [lag]uint64 // of the next normal draws

	// The last wordsLeft and normalsLeft values of the buffers are unused.
	words                  [buffered]uint64
	normals                [buffered]float64
	wordsLeft, normalsLeft int
}

// state holds the four words of each generator, one generator to a column.
type state [4][lanes]uint64

// New returns stream number index of the given seed.
func New(seed, index uint64) *Stream {
	s := new(Stream)
	s.Reset(seed, index)
	return s
}

// Reset makes s the same as New(seed, index).
func (s *Stream) Reset(seed, index uint64) {
	// Two words of each generator depend on the seed alone and two on both
	// numbers, so distinct pairs never share a state.
	first, second := splitMix(seed), splitMix(Derive(seed, index))
	for lane := range lanes {
		s.state[0][lane], s.state[1][lane] = second.next(), second.next()
		s.state[2][lane], s.state[3][lane] = first.next(), first.next()
	}
	s.state.words(s.slots[:])
	for i, word := range &s.slots {
		s.slots[i] = slotOf(word)
	}
	s.wordsLeft, s.normalsLeft = 0, 0
}

// Derive returns a seed for part number index of the work seeded by seed.
// For one seed, distinct indices give distinct results.
func Derive(seed, index uint64) uint64 {
	outer := splitMix(^seed)
	inner := splitMix(outer.next() ^ index)
	return inner.next()
}

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 {
	if s.wordsLeft == 0 {
		s.refill()
	}
	s.wordsLeft--
	return s.words[buffered-1-s.wordsLeft]
}

func (s *Stream) refill() {
	s.state.words(s.words[:])
	s.wordsLeft = buffered
}

// take returns the next words: at least one and at most n.
func (s *Stream) take(n int) []uint64 {
	if s.wordsLeft == 0 {
		s.refill()
	}
	words := s.words[buffered-s.wordsLeft:][:min(n, s.wordsLeft)]
	s.wordsLeft -= len(words)
	return words
}

// Uniforms fills dst with uniform draws from [0, 1).
func (s *Stream) Uniforms(dst []float64) {
	for len(dst) > 0 {
		words := s.take(len(dst))
		if len(words) >= lanes && simd.Enabled {
			uniformsSIMD(simd.Wide, dst[:len(words)], words)
		} else {
			for i, word := range words {
				dst[i] = unit(word)
			}
		}
		dst = dst[len(words):]
	}
}

// Indices fills dst with uniform draws from 0, …, n-1. No probability is off
// by more than 2⁻⁶⁴. It panics unless n is positive.
func (s *Stream) Indices(dst []int, n int) {
	if n <= 0 {
		panic("random: no index to draw")
	}
	for len(dst) > 0 {
		words := s.take(len(dst))
		if len(words) >= lanes && uint64(n) <= math.MaxUint32 && simd.Enabled {
			indicesSIMD(simd.Wide, dst[:len(words)], words, n)
		} else {
			for i, word := range words {
				index, _ := bits.Mul64(word, uint64(n))
				dst[i] = int(index)
			}
		}
		dst = dst[len(words):]
	}
}

// unit maps the high 52 bits of word to [0, 1).
func unit(word uint64) float64 {
	return math.Float64frombits(word>>12|math.Float64bits(1)) - 1
}

// words fills dst, whose length is a multiple of lanes, with random bits.
func (s *state) words(dst []uint64) {
	if simd.Enabled {
		wordsSIMD(simd.Wide, s.array(), dst)
		return
	}
	for lane := range uint(lanes) {
		a, b, c, d := s[0][lane], s[1][lane], s[2][lane], s[3][lane]
		for i := lane; i < uint(len(dst)); i += lanes {
			dst[i] = bits.RotateLeft64(a+d, 23) + a
			c, d = c^a, d^b
			a, b, c, d = a^d, b^c, c^b<<17, bits.RotateLeft64(d, 45)
		}
		s[0][lane], s[1][lane], s[2][lane], s[3][lane] = a, b, c, d
	}
}

func (s *state) array() *[4][lanes]uint64 { return (*[4][lanes]uint64)(s) }

// splitMix is the SplitMix64 generator, which stretches one word into many.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
