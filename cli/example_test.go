package cli_test

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/cli"
	"github.com/loopcheck/loopcheck/props"
)

// A binary whose verify, list, explain and replay know one more claim.
func ExampleMain() {
	mine := &check.Claim[float64]{
		Info:   check.Info{ID: "square", Statement: "x^2 ≤ x on [0, 1]", Evidence: check.Exact},
		Family: func(d *check.Draw) float64 { return d.Range("x", 0, 1) },
		Run: func(p *check.Pass, x float64) error {
			p.Bound("square", check.Rounding(1)).AtMost(check.NoStep, x*x, x)
			return nil
		},
	}
	cli.Main(append(props.All(), mine)...)
}
