package online_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/online"
)

func ExampleClaims() {
	result, err := check.Verify(context.Background(), online.Claims(), check.Config{Seed: 1, Cases: 50})
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range result.Claims {
		fmt.Println(claim.ID, claim.Status)
	}
	// Output:
	// regret-prox-gradient held
	// regret-prox-gradient/without-start-term refuted
	// regret-ftrl held
	// regret-dual-averaging held
	// regret-dual-averaging/without-ridge refuted
	// online-reduction held
	// online-reduction/sampled held
	// online-reduction/samples held
}
