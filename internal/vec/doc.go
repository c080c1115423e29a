// Package vec holds the arithmetic kernels of the simulator.
//
// # Blocks
//
// A block stores w vectors of dimension d as d rows of w values: coordinate i
// of replica r is x[i*w+r]. A single vector is a block of width 1. Kernels
// take any d and w, infer them from the lengths of their arguments, and panic
// when those disagree. Unless a kernel says otherwise, dst may be the same
// slice as an input but must not overlap one partly.
//
// # Identical bits
//
// Each kernel is defined by its Go code. On amd64, AVX2 or AVX-512 assembly
// that performs the same roundings in the same order takes over, unless the
// build tag purego is set. So results are the same on every machine, apart
// from the sign and payload of a NaN.
//
// Go may fuse a*b + c into one rounding on some architectures. Code that must
// be reproducible therefore says which it means: math.FMA(a, b, c), or
// float64(a*b) + c. It also avoids math.Exp, math.Log and math.Tanh, whose
// last bit depends on the machine, in favor of [ExpOf], [LogOf] and [TanhOf].
//
// The kernels sum in 32 fixed lanes. Their exp and log are within 1 unit in the
// last place, and tanh, sigmoid and softplus within 3. Those limits are tested
// against 160-bit arithmetic, tails and subnormal numbers included, not proved.
//
// # Changing a kernel
//
//  1. Change the Go code here or in package random, which defines the result.
//  2. Make the same change in internal/kernelgen, which describes each kernel once
//     for both vector widths.
//  3. Run make generate, then the tests of both packages. They compare the paths at
//     every remainder of every loop. If the bits were meant to change, renew the
//     digests in those tests and run make baseline.
package vec

//go:generate go run -C ../kernelgen . ../vec
