package formula

import "github.com/loopcheck/loopcheck/internal/vec"

// Below flat, smoothstep underflows, and the derivatives of its exponent would go on to overflow.
const flat = 1.0 / 2048

// smoothstep returns a derivative of p = exp(h), h = 1 - (1/y + 1/(2-y))/2.
func smoothstep(y float64, order int) float64 {
	switch {
	case y <= flat, y >= 1 && order > 0:
		return 0
	case y >= 1:
		return 1
	}
	w := 1 / (y * (2 - y))
	value := vec.ExpOf(1 - w)
	switch order {
	case 0:
		return value
	case 1:
		return value * 2 * (1 - y) * w * w
	}
	// Leibniz's rule on p' = h'p, in Taylor coefficients: n pₙ = Σ k hₖ pₙ₋ₖ.
	p := append(make([]float64, 0, 8), value)
	factorial := 1.0
	for n := 1; n <= order; n++ {
		sum, left, right := 0.0, 1/y, 1/(2-y)
		for k := 1; k <= n; k++ {
			left, right = -left/y, right/(2-y)
			sum -= float64(float64(k) * (left + right) / 2 * p[n-k])
		}
		p = append(p, sum/float64(n))
		factorial *= float64(n)
	}
	return factorial * p[order]
}

// smoothstepRow applies smoothstep to a row of at most lanes values.
func smoothstepRow(dst, y []float64, order int) {
	if order > 1 {
		for j := range dst {
			dst[j] = smoothstep(y[j], order)
		}
		return
	}
	// At both ends of the clipped range the formula itself gives the constant.
	var scratch [2][lanes]float64
	clipped, w := scratch[0][:len(dst)], scratch[1][:len(dst)]
	vec.Clip(clipped, y, flat, 1)
	vec.Linear(w, -1, clipped, 2)
	vec.Mul(w, w, clipped)
	vec.Fill(dst, 1)
	vec.Div(w, dst, w)
	vec.Sub(dst, dst, w)
	vec.Exp(dst, dst)
	if order == 1 {
		vec.Linear(clipped, -2, clipped, 2)
		vec.Mul(dst, dst, clipped)
		vec.Mul(dst, dst, w)
		vec.Mul(dst, dst, w)
	}
}
