package attraction_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/attraction"
)

func ExampleClaims() {
	claims := slices.DeleteFunc(attraction.Claims(), func(c check.Checker) bool {
		return !strings.HasPrefix(c.Describe().ID, "thm1-ultimate-bound")
	})
	result, err := check.Verify(context.Background(), claims, check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range result.Claims {
		fmt.Println(claim.ID, claim.Status)
	}
	// Output:
	// thm1-ultimate-bound held
	// thm1-ultimate-bound/as-printed refuted
}
