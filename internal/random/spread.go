package random

// Spread returns the middle of a box, its two extreme corners, and further
// points that fill it at random, the same on every call.
func Spread(box [][2]float64, count int) [][]float64 {
	stream, shares := New(0, 0), make([]float64, len(box))
	points := make([][]float64, count)
	for k := range points {
		stream.Uniforms(shares)
		for i, side := range box {
			if k < 3 {
				shares[i] = [...]float64{0.5, 0, 1}[k]
			}
			points[k] = append(points[k], side[0]+float64(shares[i]*(side[1]-side[0])))
		}
	}
	return points
}
