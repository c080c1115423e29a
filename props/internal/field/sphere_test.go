package field

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Powers of linear forms span the polynomials, and a·u has the law of |a|u₁.
func TestSphereRuleHasTheMomentsOfTheSphere(t *testing.T) {
	for n := 1; n <= 6; n++ {
		a := []float64{0.3, -1.1, 0.7, 2, -0.4, 0.9}[:n]
		second := floats.Dot(a, a) / float64(n)
		for power, want := range []float64{1, 0, second, 0, 3 * second * floats.Dot(a, a) / float64(n+2), 0} {
			got := 0.0
			for _, node := range sphereRule(n) {
				got += node.probability * math.Pow(floats.Dot(a, node.x), float64(power))
			}
			near(t, want, got, "n = %d, power %d", n, power)
		}
	}
}
