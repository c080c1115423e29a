package gate_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/internal/gate"
)

func ExampleCompare() {
	before, errBefore := gate.ReadFile("testdata/before.txt")
	after, errAfter := gate.ReadFile("testdata/after.txt")
	if err := errors.Join(errBefore, errAfter); err != nil {
		log.Fatal(err)
	}
	comparison, err := gate.Compare(before, after, gate.DefaultLimits)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range comparison.Rows {
		fmt.Println(row.Name, row.Unit, row.Old.Center, row.New.Center, row.Outcome)
	}
	// Output: Fit samples 1200 1260 regressed
}
