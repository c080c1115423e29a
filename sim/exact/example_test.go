package exact_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

func ExampleSimulate() {
	result, err := exact.Simulate(context.Background(), sim.Run{
		Problem:     sim.ChasingTheMean(0.25),
		Method:      sim.SG{},
		Schedule:    sim.Constant(0.1),
		Start:       []float64{3, -1},
		Equilibrium: []float64{0, 0},
		Steps:       1_000_000_000,
		At:          []int{1, 10},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, point := range result.Points {
		fmt.Printf("step %d: expected squared distance %.9g\n", point.T, point.Dist2)
	}
	// Output:
	// step 0: expected squared distance 10
	// step 1: expected squared distance 6.025
	// step 10: expected squared distance 0.332584574
	// step 1000000000: expected squared distance 0.235572716
}
