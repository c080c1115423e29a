// Package check attacks claims: it draws instances, runs them, climbs toward
// the worst one and reduces a failure to short numbers. It knows no theorem.
//
// A [Claim] has three parts. Its [Info] says what is claimed. Its [Family]
// maps a point of the unit cube, read through a [Draw], to an instance. Its
// Run function executes an algorithm on that instance and records both sides
// of each inequality on a [Pass]. [Verify] checks a list of claims; package
// checktest does the same under go test.
//
// # Instances
//
// An instance is a small struct of the drawn parameters themselves, such as
// eigenvalues and a step, that encoding/json can store. A counterexample then
// reads as a few short numbers and outlives its generator. Run derives every
// constant from the instance, which may have been edited by hand, and returns
// an error that matches [theory.ErrHypothesis] if it misses a hypothesis. Such
// a case is discarded, never passed, and so is one that compares nothing.
//
// # Comparing
//
// A comparison fails when lhs > rhs (1 + tolerance) + floor. The tolerance
// follows from the claim's [Evidence]; the floor is the absolute error that
// the instance's scale and the solver allow. NaN is an error. See [Bound].
//
// # Reproducibility
//
// Cases run in batches of [BatchSize], each seeded by the run's seed, the
// claim's id and the batch's index, and each followed by its own climb. A seed
// and a number of cases therefore give the same results for any workers,
// shards, selection or order of claims.
package check
