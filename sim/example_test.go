package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/sim"
)

func ExampleSimulate() {
	result, err := sim.Simulate(context.Background(), sim.Run{
		Problem:     sim.ChasingTheMean(0.25),
		Method:      sim.SG{},
		Schedule:    sim.Constant(0.1),
		Start:       []float64{3, -1},
		Equilibrium: []float64{0, 0},
		Steps:       15,
		Every:       5,
		Replicas:    10_000,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, point := range result.Points {
		fmt.Printf("step %d: mean squared distance %.1f\n", point.T, point.Dist2)
	}
	// Output:
	// step 0: mean squared distance 10.0
	// step 5: mean squared distance 1.0
	// step 10: mean squared distance 0.3
	// step 15: mean squared distance 0.3
}

func ExampleOutcomes() {
	p := sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1}}},
		Map:  sim.Bernoulli{Probability: sim.Ramp{Offset: 0.2, Slope: []float64{0.5}}},
	}
	outcomes, err := sim.Outcomes(p, sim.SG{}, sim.State{X: []float64{1}}, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	for _, outcome := range outcomes {
		fmt.Printf("x = %v with probability %.1f\n", outcome.X, outcome.Probability)
	}
	// Output:
	// x = [0.5] with probability 0.3
	// x = [1] with probability 0.7
}
