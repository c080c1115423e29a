package attraction

import (
	"github.com/loopcheck/loopcheck/check"
)

// run is the type of a claim's Run function, and of its faults'.
type run[I any] = func(*check.Pass, I) error

func boundFault[I any](name, title string, r run[I]) check.Fault[I] {
	return check.Fault[I]{Name: name, Kind: check.BoundFault, Title: title, Run: r}
}

func algorithmFault[I any](name, title string, r run[I]) check.Fault[I] {
	return check.Fault[I]{Name: name, Kind: check.AlgorithmFault, Title: title, Run: r}
}

// unchanged is the edit that plants no fault.
func unchanged[T any](*T) {}
