package sampling_test

import (
	"context"
	"fmt"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/sampling"
)

// These claims hold, and notice each of the faults that are planted in them.
func ExampleClaims() {
	result, err := check.Verify(context.Background(), sampling.Claims(), check.Config{Seed: 1, Cases: 50, Faults: true})
	if err != nil {
		panic(err)
	}
	caught := map[string]int{}
	for _, fault := range result.Faults {
		caught[string(fault.CaughtBy)]++
	}
	for _, claim := range result.Claims {
		fmt.Printf("%s %s and caught %d faults\n", claim.ID, claim.Status, caught[claim.ID])
	}
	// Output:
	// sampler-moments held and caught 5 faults
	// sampler-moments/scalar held and caught 4 faults
	// simulator-mean held and caught 6 faults
	// simulator-moments held and caught 5 faults
	// wasserstein-distance held and caught 2 faults
}
