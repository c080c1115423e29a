package flows_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen/flows"
)

// A conjecture about the flows: V never exceeds c2 s².
func Example() {
	claim := &check.Claim[flows.Landscape]{
		Info:   check.Info{ID: "risk-from-above", Evidence: check.Exact},
		Family: flows.Landscapes,
		Run: func(p *check.Pass, l flows.Landscape) error {
			x, s, c2 := l.Start.From(l.Center), l.Start.Length, l.Constants().C2
			p.Bound("risk", check.Rounding(c2*l.Size()*l.Size())).AtMost(check.NoStep, l.Risk().Value(x, x), c2*s*s)
			return nil
		},
	}
	result, err := check.Verify(context.Background(), []check.Checker{claim}, check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Claims[0].Status)
	// Output: held
}
