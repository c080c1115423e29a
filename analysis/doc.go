// Package analysis applies the theory to one problem of a user's own.
//
// [Analyze] tells what will happen before anything is deployed, [Simulate] runs
// a method beside its bounds, and [Audit] judges iterates that another program
// logged. Each returns the JSON document of the command of the same name.
//
// Every figure has a [Basis]. No bound is drawn or checked, and no schedule is
// promised, from constants that are only estimates.
package analysis

// format is the version of the JSON documents.
const format = 1

// A Basis says how a figure was obtained.
type Basis string

// The bases, strongest first.
const (
	Exact    Basis = "exact"    // a closed form, up to rounding
	Bounded  Basis = "bound"    // proved, on the safe side
	Estimate Basis = "estimate" // measured at some points, and so no guarantee
)
