package main

import "github.com/mmcloughlin/avo/operand"

// Unrolling hides the loop's own cost in short kernels. Long ones do not need it.
const (
	shortUnroll = 4
	longUnroll  = 1
)

// elementwise emits a kernel that fills its argument dst. setup loads the
// other arguments and returns the formula.
func elementwise(name, parameters string, unroll int, setup func(v *isa) func(span) vector) {
	kernel(name, parameters, "", func(v *isa) {
		v.fill(pointer("dst"), length("dst"), unroll, setup(v))
	})
}

func unary(name string, unroll int, f func(*isa, vector) vector) {
	elementwise(name, "dst, x []float64", unroll, func(v *isa) func(span) vector {
		x := pointer("x")
		return func(s span) vector { return f(v, s.load(x)) }
	})
}

func binary(name string, unroll int, f func(*isa, vector, vector) vector) {
	elementwise(name, "dst, a, b []float64", unroll, func(v *isa) func(span) vector {
		a, b := pointer("a"), pointer("b")
		return func(s span) vector { return f(v, s.load(a), s.load(b)) }
	})
}

func elementwiseKernels() {
	binary("add", shortUnroll, (*isa).add)
	binary("sub", shortUnroll, (*isa).sub)
	binary("mul", shortUnroll, (*isa).mul)
	binary("div", longUnroll, (*isa).div)
	binary("min", longUnroll, (*isa).min)
	binary("max", longUnroll, (*isa).max)
	unary("abs", shortUnroll, (*isa).abs)
	unary("sqrt", longUnroll, (*isa).sqrt)

	elementwise("mulAdd", "dst, a, b, c []float64", shortUnroll, func(v *isa) func(span) vector {
		a, b, c := pointer("a"), pointer("b"), pointer("c")
		return func(s span) vector { return v.addProduct(s.load(c), s.load(a), s.load(b)) }
	})
	elementwise("fill", "dst []float64, c float64", shortUnroll, func(v *isa) func(span) vector {
		c := v.parameter("c")
		return func(span) vector { return c }
	})
	elementwise("scale", "dst []float64, a float64, x []float64", shortUnroll, func(v *isa) func(span) vector {
		a, x := v.parameter("a"), pointer("x")
		return func(s span) vector { return v.mul(a, s.load(x)) }
	})
	elementwise("linear", "dst []float64, a float64, x []float64, b float64", shortUnroll, func(v *isa) func(span) vector {
		a, x, b := v.parameter("a"), pointer("x"), v.parameter("b")
		return func(s span) vector { return v.addProduct(v.clone(b), a, s.load(x)) }
	})
	elementwise("addScaled", "dst, y []float64, a float64, x []float64", shortUnroll, func(v *isa) func(span) vector {
		y, a, x := pointer("y"), v.parameter("a"), pointer("x")
		return func(s span) vector { return v.addProduct(s.load(y), a, s.load(x)) }
	})
	elementwise("combine", "dst []float64, a float64, x []float64, b float64, y []float64", shortUnroll, func(v *isa) func(span) vector {
		a, x, b, y := v.parameter("a"), pointer("x"), v.parameter("b"), pointer("y")
		return func(s span) vector { return v.addProduct(v.mul(b, s.load(y)), a, s.load(x)) }
	})
	elementwise("clip", "dst, x []float64, lo, hi float64", shortUnroll, func(v *isa) func(span) vector {
		x, lo, hi := pointer("x"), v.parameter("lo"), v.parameter("hi")
		return func(s span) vector { return v.atMost(v.atLeast(s.load(x), lo), hi) }
	})
	elementwise("softThreshold", "dst, x []float64, c float64", shortUnroll, func(v *isa) func(span) vector {
		x, soft := pointer("x"), v.softThreshold(v.parameter("c"))
		return func(s span) vector { return soft(s.load(x)) }
	})
}

func (v *isa) softThreshold(c vector) func(vector) vector {
	if v.wide() {
		const smallerSizeFirstSign = operand.U8(0b0010)
		return func(x vector) vector { return v.sub(x, v.apply(asm.VRANGEPD, smallerSizeFirstSign, c, x)) }
	}
	minusC := v.negate(c)
	return func(x vector) vector { return v.sub(x, v.atMost(v.atLeast(x, minusC), c)) }
}
