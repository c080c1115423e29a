package sim

import (
	"math/rand/v2"

	"github.com/loopcheck/loopcheck/internal/random"
)

// A Stream is the source of randomness that a [Map] draws from. It has the
// methods of [rand.Rand], and faster ones that fill a slice. It is not safe for
// concurrent use.
type Stream struct {
	*rand.Rand

	source *random.Stream
}

// NewStream returns stream number index of the given seed. [Simulate] gives
// each block of replicas the stream with the block's index.
func NewStream(seed, index uint64) *Stream {
	source := random.New(seed, index)
	return &Stream{rand.New(source), source}
}

// NormFloat64 returns a standard normal draw.
func (s *Stream) NormFloat64() float64 { return s.source.Normal() }

// Normals fills dst with standard normal draws.
func (s *Stream) Normals(dst []float64) { s.source.Normals(dst) }

// Uniforms fills dst with uniform draws from [0, 1).
func (s *Stream) Uniforms(dst []float64) { s.source.Uniforms(dst) }
