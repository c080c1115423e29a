package scaling_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/scaling"
)

func ExampleClaims() {
	result, err := check.Verify(context.Background(), scaling.Claims(), check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range result.Claims {
		fmt.Println(claim.ID, claim.Status)
	}
	// Output:
	// scaling-sg-kappa held
	// scaling-asg-kappa held
	// scaling-noise-accuracy held
	// scaling-noise-feedback held
	// scaling-deployments held
}
