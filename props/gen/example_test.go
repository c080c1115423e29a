package gen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// Is the gap at least α/2 times the squared distance, on every family?
func Example() {
	claim := &check.Claim[gen.Instance]{
		Info:   check.Info{ID: "quadratic-growth", Evidence: check.Exact},
		Family: gen.Space{}.Draw,
		Run: func(p *check.Pass, in gen.Instance) error {
			s, err := in.Build()
			if err != nil {
				return err
			}
			start := s.Initial()
			p.Bound("gap", s.GapFloor(start.Distance2)).AtMost(check.NoStep, in.Alpha*start.Distance2/2, start.Gap)
			return nil
		},
	}
	result, err := check.Verify(context.Background(), []check.Checker{claim}, check.Config{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, worst ratio %.3f\n", result.Claims[0].Status, result.Claims[0].WorstRatio)
	// Output: held, worst ratio 1.000
}

func ExampleInstance_Build() {
	quarterTurn := gen.Instance{
		Family: gen.Quadratic, Dim: 2, Turns: []float64{90},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 4, Rho: 0.5, Distance: 1},
	}
	s, err := quarterTurn.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Problem.Loss.(sim.Quadratic).Hessian, s.Problem.Map.(sim.Location).Feedback)
	// Output: [[1 0] [0 4]] [[0 -0.5] [0.125 0]]
}
