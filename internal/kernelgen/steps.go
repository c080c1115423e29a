package main

import "github.com/mmcloughlin/avo/operand"

const sliceHeaderSize = 3 * wordSize

// proximalStep emits a kernel that steps from x along a gradient, which the
// further arguments determine.
func proximalStep(name, further string, setup func(v *isa) (gradient func(span) vector)) {
	elementwise(name, "dst, x, "+further+" []float64, h, threshold, shrink float64", shortUnroll, func(v *isa) func(span) vector {
		x, gradient, back := pointer("x"), setup(v), v.negate(v.parameter("h"))
		soft, shrink := v.softThreshold(v.parameter("threshold")), v.parameter("shrink")
		return func(s span) vector { return v.mul(shrink, soft(v.addProduct(s.load(x), back, gradient(s)))) }
	})
}

func stepKernels() {
	proximalStep("step", "y", func(*isa) func(span) vector {
		y := pointer("y")
		return func(s span) vector { return s.load(y) }
	})
	proximalStep("stepToward", "a, b", func(v *isa) func(span) vector {
		a, b := pointer("a"), pointer("b")
		return func(s span) vector { return v.sub(s.load(a), s.load(b)) }
	})
	kernel("advance", "dst, base, scale, weights []float64, rows [][]float64", "", func(v *isa) {
		dst, base, scale := pointer("dst"), pointer("base"), pointer("scale")
		v.sweep(length("dst"), columnGroup, func(spans []span) {
			sums, header := v.zeros(len(spans)), pointer("rows")
			v.eachValue("weights", func(weight vector) {
				row := newInteger(operand.Mem{Base: header})
				for k, s := range spans {
					v.addProduct(sums[k], weight, s.load(row))
				}
				asm.ADDQ(operand.U8(sliceHeaderSize), header)
			})
			for k, s := range spans {
				s.store(dst, v.addProduct(s.load(base), s.load(scale), sums[k]))
			}
		})
	})
	elementwise("addErrorSquares", "dst, errors, a, b []float64, absolute, relative float64", longUnroll, func(v *isa) func(span) vector {
		dst, errors, a, b := pointer("dst"), pointer("errors"), pointer("a"), pointer("b")
		absolute, relative := v.parameter("absolute"), v.parameter("relative")
		return func(s span) vector {
			size := v.max(v.abs(s.load(a)), v.abs(s.load(b)))
			return v.addSquare(s.load(dst), v.div(s.load(errors), v.addProduct(v.clone(absolute), relative, size)))
		}
	})
}
