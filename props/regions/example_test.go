package regions_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/regions"
)

func ExampleClaims() {
	result, err := check.Verify(context.Background(), regions.Claims(), check.Config{Seed: 1, Cases: 20})
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range result.Claims {
		fmt.Println(claim.ID, claim.Status)
	}
	// Output: roa-certificate held
}
