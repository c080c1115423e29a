package theory_test

import (
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/theory"
)

// How many samples and deployments bring the mean squared distance to the
// equilibrium from 10 down to 0.01?
func Example() {
	c := theory.Constants{Alpha: 2, L: 2, GammaBeta: 0.5, Sigma2: 8}
	model, start := theory.GradientModel(c), theory.Start{Distance2: 10}

	greedy, err := theory.ModelDistancePlan(c, model, start, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	lazy, err := theory.InexactDistancePlan(c, model, start, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("deploy every step:", greedy.Schedule.Samples(), "samples,", greedy.Schedule.Deployments(), "deployments")
	fmt.Println("deploy rarely:", lazy.Schedule.Samples(), "samples,", lazy.Schedule.Deployments(), "deployments")
	// Output:
	// deploy every step: 1904 samples, 1904 deployments
	// deploy rarely: 3530 samples, 31 deployments
}

func ExampleAcceleratedRate() {
	c := theory.Constants{Alpha: 1, L: 100, GammaBeta: 0.45}
	_, err := theory.AcceleratedRate(c, 0.01, theory.Start{Distance2: 1, Gap: 50})
	fmt.Println(err)
	// Output: hypothesis not met: need rho < 2/5, but rho = 0.45
}
