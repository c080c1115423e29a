package basin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func Example() {
	model, err := symbolic.New(symbolic.Definition{
		Loss: "(x - z)^2/2", Outcome: "bernoulli(smoothstep(y))", Domain: [][2]float64{{-2, 3}},
	})
	if err != nil {
		log.Fatal(err)
	}
	system, err := basin.FromModel(model)
	if err != nil {
		log.Fatal(err)
	}
	result, err := basin.Analyze(context.Background(), system, basin.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range result.Attractors {
		fmt.Printf("%v: certified radius %.5f, Theorem 1 %.5f\n", a.X, a.Radius, a.Theorem1Radius)
	}
	// Output:
	// [0]: certified radius 0.22736, Theorem 1 0.05798
	// [1]: certified radius 0.77264, Theorem 1 NaN
}
