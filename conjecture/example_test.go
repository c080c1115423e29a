package conjecture_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture"
)

func Example() {
	c, err := conjecture.New(conjecture.Definition{
		ID: "retraining-halves", Family: "quadratic", Method: "repeated-minimization",
		Assume: []string{"rho < 1"},
		Bound:  "dist2 <= dist2_0/2^t",
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := check.Verify(context.Background(), []check.Checker{c.Claim()}, check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Claims[0].Status)
	// Output: violated
}
