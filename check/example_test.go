package check_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/loopcheck/loopcheck/check"
)

// Gradient descent on x²/2 converges for steps below 2, but the rate 1 − η
// holds only for steps up to 1.
func Example() {
	type descent struct{ Step, Start float64 }
	claim := &check.Claim[descent]{
		Info: check.Info{ID: "descent-rate", Statement: "|x_t| ≤ (1 − η)^t |x_0|", Evidence: check.Exact},
		Family: func(d *check.Draw) descent {
			return descent{Step: d.Range("step", 0.01, 1.5), Start: d.Log("start", 0.1, 10)}
		},
		Run: func(p *check.Pass, in descent) error {
			distance := p.Decaying("distance", check.Rounding(in.Start), in.Start, 0)
			x := in.Start
			for t := 1.0; t <= 50; t++ {
				x -= in.Step * x
				distance.AtMost(t, math.Abs(x), math.Pow(1-in.Step, t)*in.Start)
			}
			return nil
		},
	}
	result, err := check.Verify(context.Background(), []check.Checker{claim}, check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	failure := result.Claims[0].Failure
	fmt.Printf("%s\n%s\n", failure.Instance, failure.Message)
	// Output:
	// {"Step":1.5,"Start":1}
	// distance at t = 1: 0.5 exceeds -0.5
}
