package random

import "math/rand/v2"

// Normal returns a standard normal draw.
func (s *Stream) Normal() float64 {
	return rand.New(s).NormFloat64()
}

// Normals fills dst with standard normal draws.
func (s *Stream) Normals(dst []float64) {
	for i := range dst {
		dst[i] = s.Normal()
	}
}
