// Package exact computes what [sim.Simulate] estimates, without sampling.
//
// On a [sim.Quadratic] loss with a [sim.Location] map and at most a ridge, every
// linear method, built in or from a method file, is a recursion s⁺ = Ts + b + Bξ in
// the noise ξ. Its moments then follow
//
//	mean⁺ = T·mean + b,   Cov⁺ = T·Cov·Tᵀ + B·C·Bᵀ,
//
// whatever the noise's distribution, and they determine the expected squared
// distance and gap. Steps compose, so a stage of any length that is not recorded
// along the way takes logarithmic time.
//
// The package derives T and B from the method's linear form and never runs a
// stepper, so the two packages check each other. Results have the same bits on
// every machine.
package exact
