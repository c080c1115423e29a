package theory

import "cmp"

// A Progress holds the coefficients of a one-step inequality
//
//	Gap·E gap(x⁺) + Next·E d(x⁺) ≤ Current·d(x) + Deployed·d(u) + Noise,
//
// where the step from x to x⁺ samples from D(u). Coefficients may be negative.
type Progress struct {
	Gap, Next, Current, Deployed, Noise float64
}

// A Transition holds the measured terms of a [Progress].
type Transition struct {
	Gap      float64 // E gap(x⁺)
	Next     float64 // E d(x⁺)
	Current  float64 // d(x)
	Deployed float64 // d(u)
}

// Sides evaluates the inequality as lhs ≤ rhs. Negative terms change sides, so
// that both are nonnegative and their ratio has a meaning.
func (p Progress) Sides(t Transition) (lhs, rhs float64) {
	return balance(p.Gap*t.Gap, p.Next*t.Next, -p.Current*t.Current, -p.Deployed*t.Deployed, -p.Noise)
}

func (p Progress) provided(hypotheses ...error) (Progress, error) {
	lhs, rhs := balance(p.Gap, p.Next, p.Current, p.Deployed, p.Noise)
	return provided(p, cmp.Or(hypotheses...), finite("every coefficient", lhs+rhs))
}

// A PotentialProgress holds the coefficients of a one-step inequality
//
//	Next·E W⁺ ≤ Current·W + Deployed·d(u) + Noise,   W = gap(x) + Modulus·d(v)/2,
//
// for a method whose state is a pair of points (x, v) and which samples from D(u).
type PotentialProgress struct {
	Modulus, Next, Current, Deployed, Noise float64
}

// Potential returns W, given gap(x) and d(v).
func (p PotentialProgress) Potential(gap, distance2 float64) float64 {
	return gap + float64(p.Modulus*distance2/2)
}

// Sides evaluates the inequality as lhs ≤ rhs, both nonnegative, given E W⁺, W and d(u).
func (p PotentialProgress) Sides(next, current, deployed float64) (lhs, rhs float64) {
	return balance(p.Next*next, -p.Current*current, -p.Deployed*deployed, -p.Noise)
}

func (p PotentialProgress) provided(hypotheses ...error) (PotentialProgress, error) {
	lhs, rhs := balance(p.Modulus, p.Next, p.Current, p.Deployed, p.Noise)
	return provided(p, cmp.Or(hypotheses...), finite("every coefficient", lhs+rhs))
}

// balance rewrites Σ terms ≤ 0 as lhs ≤ rhs with both sides nonnegative. A NaN
// term makes both sides NaN.
func balance(terms ...float64) (lhs, rhs float64) {
	for _, term := range terms {
		lhs += max(term, 0)
		rhs += max(-term, 0)
	}
	return lhs, rhs
}
