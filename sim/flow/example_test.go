package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/sim/flow"
)

// From 0.3, the two flows of the Bernoulli example reach different outcomes.
func Example() {
	for _, kind := range []flow.Kind{flow.RGD, flow.PRM} {
		f := flow.Flow{Risk: flow.Bernoulli{}, Kind: kind}
		trajectory, err := f.Trajectory(context.Background(), []float64{0.3}, 10)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v ends at %.3f\n", kind, trajectory.End()[0])
	}
	// Output:
	// rgd ends at 1.000
	// prm ends at 0.000
}
