package random

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Normal returns a standard normal draw.
func (s *Stream) Normal() float64 {
	var z [1]float64
	s.Normals(z[:])
	return z[0]
}

// Normals fills dst with standard normal draws.
func (s *Stream) Normals(dst []float64) {
	for len(dst) > s.normalsLeft {
		dst = dst[copy(dst, s.normals[buffered-s.normalsLeft:]):]
		direct := len(dst) - len(dst)%buffered
		s.drawNormals(dst[:direct])
		if dst, s.normalsLeft = dst[direct:], 0; len(dst) > 0 {
			s.drawNormals(s.normals[:])
			s.normalsLeft = buffered
		}
	}
	s.normalsLeft -= copy(dst, s.normals[buffered-s.normalsLeft:])
}

// batch is the most draws whose rare slow cases are put off to the end.
const batch = 1024

// A bitmap has a bit for each draw of a batch.
type bitmap [batch / 8]byte

func (b *bitmap) word(i int) uint64 { return binary.LittleEndian.Uint64(b[8*i:]) }

// drawNormals fills dst, whose length is a multiple of buffered. A slow
// draw is a function of one word, so it can be finished out of turn.
func (s *Stream) drawNormals(dst []float64) {
	z := normalZiggurat()
	for part := range slices.Chunk(dst, batch) {
		var finished bitmap
		if simd.Enabled {
			normalsSIMD(simd.Wide, s.state.array(), &s.slots, part, &z.widths[0], z.layers, &finished[0])
		} else {
			s.drawInLayers(part, z, &finished)
		}

		// Listing the words with gaps first spares a mispredicted branch on each.
		var gaps uint64
		for i := range len(part) / 64 {
			_, full := bits.Add64(finished.word(i), 1, 0)
			gaps |= (full ^ 1) << (i & 63)
		}
		for ; gaps != 0; gaps &= gaps - 1 {
			i := bits.TrailingZeros64(gaps)
			for left := ^finished.word(i); left != 0; left &= left - 1 {
				draw := &part[64*i+bits.TrailingZeros64(left)]
				*draw = z.drawOutsideLayers(math.Float64bits(*draw))
			}
		}
	}
}

// drawInLayers makes the draws that fall in a layer, and marks them finished.
// Each of the others leaves its word in dst.
func (s *Stream) drawInLayers(dst []float64, z *ziggurat, finished *bitmap) {
	var words [buffered]uint64
	widths, layers := &z.widths, uint64(z.layers)
	for start := 0; start < len(dst); start += buffered {
		s.state.words(words[:])
		draws, marks := (*[buffered]float64)(dst[start:]), ^uint64(0)
		for i, word := range &words {
			slot := s.slots[i%lag] % slots
			s.slots[i%lag] = slotOf(word)
			draws[i] = signedUnit(word) * widths[slot]
			if slot >= layers {
				draws[i] = math.Float64frombits(word)
				marks &^= 1 << i
			}
		}
		binary.LittleEndian.PutUint64(finished[start/8:], marks)
	}
}

// A word's high bits pick a slot, and its low bits a position.
const positionBits = 1<<52 - 1

func slotOf(word uint64) uint64 { return word >> (64 - slotBits) }

// signedUnit maps the position in word to [-1, 1).
func signedUnit(word uint64) float64 {
	return math.Float64frombits(word&positionBits|math.Float64bits(2)) - 3
}
