// Package simd says which vector instructions the kernels use.
//
// The widest set that the processor has is chosen at start-up. The build tag
// purego turns all of them off, and GODEBUG=cpu.avx512f=off only AVX-512.
package simd

import (
	"iter"

	"golang.org/x/sys/cpu"
)

var (
	// Enabled reports whether the assembly kernels may be called.
	Enabled = assembled && cpu.X86.HasAVX2 && cpu.X86.HasFMA

	// Wide reports whether they should use AVX-512 rather than AVX2.
	Wide = Enabled && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
)

// Paths switches to each code path that this machine can run, pure Go first,
// and yields its name. It is for tests and benchmarks that compare the paths;
// no other goroutine may be using a kernel.
func Paths() iter.Seq[string] {
	return func(yield func(string) bool) {
		enabled, wide := Enabled, Wide
		defer func() { Enabled, Wide = enabled, wide }()

		Enabled, Wide = false, false
		if !yield("go") || !enabled {
			return
		}
		Enabled = true
		if !yield("avx2") || !wide {
			return
		}
		Wide = true
		yield("avx512")
	}
}
