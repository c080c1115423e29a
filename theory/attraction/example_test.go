package attraction_test

import (
	"fmt"

	"github.com/loopcheck/loopcheck/theory/attraction"
)

func ExampleTheorem1() {
	c := attraction.Constants{C1: 0.5, C2: 2, C3: 2, C4: 3, Epsilon: 1, Delta2: 0.03, Radius: 2}
	for _, start := range []float64{1, 1.5} {
		bound, err := attraction.Theorem1(c, 0.5, start)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Printf("within %.2f of the minimizer from t = %.2f\n", bound.Ultimate, bound.Crossover())
	}
	// Output:
	// within 0.96 of the minimizer from t = 5.87
	// hypothesis not met: need s0 <= r/kappa, but s0 = 1.5, r/kappa = 1
}
