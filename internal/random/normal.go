package random

import (
	"encoding/binary"
	"math"
	"math/bits"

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
		s.state.normals(dst[:direct])
		if dst, s.normalsLeft = dst[direct:], 0; len(dst) > 0 {
			s.state.normals(s.normals[:])
			s.normalsLeft = buffered
		}
	}
	s.normalsLeft -= copy(dst, s.normals[buffered-s.normalsLeft:])
}

// normals fills dst, whose length is a multiple of buffered. Each draw is a
// function of one word, so the order in which they are finished is free.
func (s *state) normals(dst []float64) {
	const batch = 1024
	z := normalZiggurat()
	for len(dst) > 0 {
		part := dst[:min(batch, len(dst))]
		dst = dst[len(part):]

		var missed [batch / 8]byte
		if simd.Enabled {
			normalsSIMD(simd.Wide, s.array(), part, &z.widths, z.layers, &missed[0])
		} else {
			s.drawInLayers(part, z, &missed)
		}
		for start := 0; start < len(part); start += 64 {
			for flags := binary.LittleEndian.Uint64(missed[start/8:]); flags != 0; flags &= flags - 1 {
				draw := &part[start+bits.TrailingZeros64(flags)]
				*draw = z.drawOutsideLayers(math.Float64bits(*draw))
			}
		}
	}
}

// drawInLayers makes the draws that fall in a layer. Each of the others leaves
// its word in dst and sets its bit in missed.
func (s *state) drawInLayers(dst []float64, z *ziggurat, missed *[128]byte) {
	widths, layers := &z.widths, uint64(z.layers)
	for lane := range uint(lanes) {
		a, b, c, d := s[0][lane], s[1][lane], s[2][lane], s[3][lane]
		for i := lane; i < uint(len(dst)); i += lanes {
			var word uint64
			word, a, b, c, d = xoshiro(a, b, c, d)
			if slot := word >> (64 - slotBits); slot < layers {
				dst[i] = signedUnit(word) * widths[slot]
			} else {
				dst[i] = math.Float64frombits(word)
				missed[i/8] |= 1 << (i % 8)
			}
		}
		s[0][lane], s[1][lane], s[2][lane], s[3][lane] = a, b, c, d
	}
}

// signedUnit maps the low 52 bits of word to [-1, 1).
func signedUnit(word uint64) float64 {
	return math.Float64frombits(word&(1<<52-1)|math.Float64bits(2)) - 3
}
