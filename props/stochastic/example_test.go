package stochastic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/stochastic"
)

// The contraction of stochastic gradient holds, and cannot be made 10% stronger.
func ExampleClaims() {
	for _, claim := range stochastic.Claims() {
		if claim.Describe().ID != "sg-contraction" {
			continue
		}
		for _, factor := range []float64{1, 0.9} {
			result, err := check.Verify(context.Background(), []check.Checker{claim}, check.Config{Seed: 1, Tighten: factor})
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(factor, result.Claims[0].Status)
		}
	}
	// Output:
	// 1 held
	// 0.9 violated
}
