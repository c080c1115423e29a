package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// softplusBregman returns s(u+h) − s(u) − h·s′(u) for s(u) = ln(1 + eᵘ), to
// nearly full relative accuracy however small h is.
func softplusBregman(u, h float64) float64 {
	u, h = reflected(u, h)
	p := vec.SigmoidOf(u)
	if math.Abs(h) > nearChange {
		return vec.SoftplusOf(u+h) - vec.SoftplusOf(u) - float64(p*h)
	}
	return nearSoftplusBregman(h, p)
}

// reflected returns arguments with the same softplusBregman and u ≤ 0, where s
// is small and accurate. It may, as s(u) − s(−u) is linear.
func reflected(u, h float64) (_, _ float64) { return -math.Abs(u), float64(h * math.Copysign(1, -u)) }

// nearChange is the |h| up to which the terms of softplusBregman would cancel.
const nearChange = 0.5

// nearSoftplusBregman is softplusBregman for |h| ≤ nearChange, given p = s′(u).
func nearSoftplusBregman(h, p float64) float64 {
	// The result is ln(q·exp(−ph) + p·exp(qh)), whose linear terms cancel.
	q := 1 - p
	excess := float64(q*expRemainder(-p*h)) + float64(p*expRemainder(q*h))
	// ln(1+e) = 2 artanh(e/(2+e)), and e < 0.04.
	t := excess / (2 + excess)
	t2 := t * t
	return 2 * t * math.FMA(t2, math.FMA(t2, math.FMA(t2, math.FMA(t2, 1.0/9, 1.0/7), 1.0/5), 1.0/3), 1)
}

// expRemainder returns eᵘ − 1 − u for |u| ≤ 1/2.
func expRemainder(u float64) float64 {
	s := u * u
	even, odd := math.FMA(1.0/87178291200, s, 1.0/479001600), math.FMA(1.0/6227020800, s, 1.0/39916800)
	even, odd = math.FMA(even, s, 1.0/3628800), math.FMA(odd, s, 1.0/362880)
	even, odd = math.FMA(even, s, 1.0/40320), math.FMA(odd, s, 1.0/5040)
	even, odd = math.FMA(even, s, 1.0/720), math.FMA(odd, s, 1.0/120)
	even, odd = math.FMA(even, s, 1.0/24), math.FMA(odd, s, 1.0/6)
	return float64(s * math.FMA(odd, u, math.FMA(even, s, 0.5)))
}
