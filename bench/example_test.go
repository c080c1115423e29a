package bench_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/bench"
)

func Example() {
	var workloads []bench.Workload
	for _, method := range []string{"sg", "asg"} {
		workloads = append(workloads, bench.Workload{Method: method, Kappa: 100, Rho: 0.3, Epsilon: 1e-4})
	}
	counts, err := bench.Measure(context.Background(), workloads)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range counts {
		fmt.Printf("%s: %d samples, %.0f%% of the bound\n", c.Method, c.Samples, 100*c.Ratio)
	}
	// Output:
	// sg: 1314 samples, 92% of the bound
	// asg: 70 samples, 27% of the bound
}
