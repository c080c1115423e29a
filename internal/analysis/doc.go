// Package analysis applies the theory to one problem of a user's own.
//
// [Analyze] tells what will happen before anything is deployed, and [Simulate]
// runs a method beside its bounds. Each returns the JSON document of the command
// of the same name. A [Prospect] is what the audit holds another program to.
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
