package props_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props"
)

func ExampleAll() {
	claims, err := check.Select(props.All(), "appendix-a-*")
	if err != nil {
		log.Fatal(err)
	}
	result, err := check.Verify(context.Background(), claims, check.Config{Seed: 1, Cases: 100})
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range result.Claims {
		fmt.Println(claim.ID, claim.Status)
	}
	// Output:
	// appendix-a-tight-example held
	// appendix-a-tight-example/as-printed refuted
}
