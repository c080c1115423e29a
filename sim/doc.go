// Package sim simulates learning when the data reacts to the decision.
//
// A [Problem] is a [Loss] ℓ(x, z), a [Map] from a deployed decision y to the
// distribution D(y) of the outcome z, and a [Regularizer] r. In the notation
// of Drusvyatskiy and Xiao (arXiv:2011.11173),
//
//	f_y(x) = E ℓ(x, z), z ~ D(y)        the risk of x while y is deployed
//	S(y)   = argmin f_y + r             retraining
//	x̄      = S(x̄)                       an equilibrium
//	gap(x) = (f_x̄ + r)(x) − (f_x̄ + r)(x̄)
//
// [Simulate] runs a [Method] on many replicas of a problem and averages their
// errors. [Step] takes one step from any state with any sample, and [Outcomes]
// lists every step that a finite distribution allows, so that expectations are
// finite sums. Package exact computes the same averages as Simulate without
// sampling, where the steps are linear.
//
// # Your own types
//
// A loss, map or regularizer is any type with two methods on plain vectors. A
// method is a [Rule], or just a [RuleFunc]. They are called from several
// goroutines at once, and must not keep or change the slices they are given to
// read.
//
// # Blocks
//
// Replicas advance together in blocks. A block of vectors is one slice with a
// row for each coordinate and a column for each replica: coordinate i of
// replica k is at i*width+k. A block of width 1 is thus a plain vector.
//
// A type that implements [BlockLoss], [BlockMap] or [BlockRegularizer] is
// handed whole blocks, which is several times faster. To change part of a
// built-in type, embed it as an interface: embedding the struct also promotes
// its block methods and closed forms, which would bypass yours.
package sim
