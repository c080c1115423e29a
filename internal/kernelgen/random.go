package main

import (
	"github.com/mmcloughlin/avo/operand"
)

// These follow package random.
const (
	generators = 8
	slotBits   = 11
	lag        = 32
)

func randomKernels() {
	kernel("words", "s *[4][8]uint64, dst []uint64", "", func(v *isa) {
		dst, i := pointer("dst"), newInteger(operand.U32(0))
		v.withGenerators(func(state [][4]vector) {
			stride(i, generators, length("dst"), func() {
				for group, s := range v.whole(i, len(state)) {
					s.store(dst, v.xoshiro(state[group]))
				}
			})
		})
	})
	kernel("normals", "s *[4][8]uint64, slots *[32]uint64, dst []float64, widths *float64, layers int, finished *byte", "", func(v *isa) {
		v.withGenerators(v.normals)
	})
	elementwise("uniforms", "dst []float64, words []uint64", shortUnroll, func(v *isa) func(span) vector {
		words, one := pointer("words"), v.constant(1)
		return func(s span) vector { return v.sub(v.or(v.shiftRight(s.load(words), 64-mantissaBits), one), one) }
	})
	// The high word of a product with n < 2³², from the word's two halves.
	elementwise("indices", "dst []int, words []uint64, n int", shortUnroll, func(v *isa) func(span) vector {
		words, n := pointer("words"), v.parameter("n")
		return func(s span) vector {
			word := s.load(words)
			low, high := v.apply(asm.VPMULUDQ, n, word), v.apply(asm.VPMULUDQ, n, v.shiftRight(word, 32))
			return v.shiftRight(v.addBits(high, v.shiftRight(low, 32)), 32)
		}
	})
}

// normals is the twin of drawInLayers.
func (v *isa) normals(state [][4]vector) {
	slots, dst, widths, finished := argument("slots"), pointer("dst"), argument("widths"), argument("finished")
	layers, signedUnit := v.parameter("layers"), v.signedUnit()
	stride(newInteger(operand.U32(0)), lag, length("dst"), func() {
		for first := 0; first < lag; first += generators {
			hits := make([]mask, len(state))
			for group := range state {
				offset := (first + group*v.lanes) * wordSize
				slot, word := operand.Mem{Base: slots, Disp: offset}, v.xoshiro(state[group])
				hits[group] = v.exceeds(layers, slot)
				width := v.lookUp(widths, slot)
				asm.VMOVUPD(v.shiftRight(word, 64-slotBits), slot)
				asm.VMOVUPD(v.mulWhere(hits[group], signedUnit(word), width, word), operand.Mem{Base: dst, Disp: offset})
			}
			v.storeBits(hits, operand.Mem{Base: finished, Disp: first / generators})
		}
		asm.ADDQ(operand.U32(lag*wordSize), dst)
		asm.ADDQ(operand.U8(lag/generators), finished)
	})
}

// mulWhere returns a b in the lanes of m and other elsewhere. It may overwrite other.
func (v *isa) mulWhere(m mask, a, b, other vector) vector {
	if !v.wide() {
		return v.choose(m, v.mul(a, b), other)
	}
	asm.VMULPD(a, b, m, other)
	return other
}

// withGenerators keeps the state in s in registers while body runs.
func (v *isa) withGenerators(body func(state [][4]vector)) {
	state := make([][4]vector, generators/v.lanes)
	eachWord := func(visit func(*vector, operand.Mem)) {
		p := argument("s")
		for group := range state {
			for k := range state[group] {
				visit(&state[group][k], operand.Mem{Base: p, Disp: (k*generators + group*v.lanes) * wordSize})
			}
		}
	}
	eachWord(func(word *vector, m operand.Mem) { *word = v.apply(asm.VMOVUPD, m) })
	body(state)
	eachWord(func(word *vector, m operand.Mem) { asm.VMOVUPD(*word, m) })
}

// xoshiro steps xoshiro256++ generators in place and returns their output.
func (v *isa) xoshiro(state [4]vector) vector {
	a, b, c, d := state[0], state[1], state[2], state[3]
	word := v.addBits(v.rotateLeft(v.addBits(a, d), 23), a)
	shifted := v.shiftLeft(b, 17)
	asm.VXORPD(b, d, d)
	if v.wide() {
		const xorOfThree = operand.U8(0x96)
		asm.VPTERNLOGQ(xorOfThree, a, c, b)
		asm.VPTERNLOGQ(xorOfThree, a, shifted, c)
	} else {
		asm.VXORPD(a, c, c)
		asm.VXORPD(c, b, b)
		asm.VXORPD(shifted, c, c)
	}
	asm.VXORPD(d, a, a)
	v.rotateLeft(d, 45)
	return word
}

// rotateLeft overwrites a.
func (v *isa) rotateLeft(a vector, n uint8) vector {
	if v.wide() {
		asm.VPROLQ(operand.U8(n), a, a)
	} else {
		asm.VORPD(v.shiftLeft(a, n), v.shiftRight(a, 64-n), a)
	}
	return a
}

// signedUnit returns the twin of the function of that name.
func (v *isa) signedUnit() func(word vector) vector {
	const mantissa = 1<<mantissaBits - 1
	if !v.wide() { // no registers to spare for constants
		return func(word vector) vector {
			return v.sub(v.or(v.and(word, v.bits(mantissa)), v.constant(2)), v.constant(3))
		}
	}
	low, two, three := v.bits(mantissa), v.constant(2), v.constant(3)
	return func(word vector) vector {
		const andThenOr = operand.U8(0xea)
		u := v.clone(word)
		asm.VPTERNLOGQ(andThenOr, two, low, u)
		return v.sub(u, three)
	}
}

// lookUp reads the entries of a table at the indices stored in memory. It uses
// plain loads, since microcode updates have made the gather instruction three
// times slower than these on many processors.
func (v *isa) lookUp(table integer, indices operand.Mem) vector {
	entry := func(lane int) operand.Mem { return element(table, newInteger(indices.Offset(lane*wordSize))) }
	four := func(first int) vector {
		result := v.broadcast(entry(first))
		for lane := 1; lane < 4; lane++ {
			next := asm.YMM()
			asm.VBROADCASTSD(entry(first+lane), next)
			asm.VBLENDPD(operand.U8(1<<lane), next, result.AsY(), result.AsY())
		}
		return result
	}
	result := four(0)
	if v.wide() {
		asm.VINSERTF64X4(operand.U8(1), four(4).AsY(), result, result)
	}
	return result
}

// storeBits writes the masks of eight lanes in all as one byte.
func (v *isa) storeBits(masks []mask, dst operand.Mem) {
	if v.wide() {
		asm.KMOVB(masks[0], dst)
		return
	}
	lower, upper := asm.GP64(), asm.GP64()
	asm.VMOVMSKPD(masks[0], lower.As32())
	asm.VMOVMSKPD(masks[1], upper.As32())
	asm.SHLQ(operand.U8(v.lanes), upper)
	asm.ORQ(upper, lower)
	asm.MOVB(lower.As8(), dst)
}
