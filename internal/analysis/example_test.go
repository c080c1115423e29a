package analysis_test

import (
	"context"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

func ExampleAnalyze() {
	p, err := problem.Load("../../examples/credit.toml")
	if err != nil {
		log.Fatal(err)
	}
	a, err := analysis.Analyze(context.Background(), p, analysis.AnalyzeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r := a.Retraining
	fmt.Printf("converges: %s\nstops converging at: %.2g\ninstead: %s, step %g\n", r.Converges, r.CriticalSensitivity, r.Instead.Method, r.Instead.Step)
	// Output:
	// converges: no
	// stops converging at: 7.9
	// instead: prox-point, step 20
}
