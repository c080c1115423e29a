package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These follow package random.
const (
	generators = 8
	layerBits  = 10
)

func randomKernels() {
	kernel("words", "s *[4][8]uint64, dst []uint64", "", func(v *isa) {
		dst := pointer("dst")
		v.eachWord(func(s span, word vector) { s.store(dst, word) }, func() {})
	})

	// A draw that misses the layers leaves its word in dst and sets its bit in
	// missed.
	kernel("normals", "s *[4][8]uint64, dst []float64, widths *[1024]float64, layers int, missed *byte", "", func(v *isa) {
		dst, widths, missed := pointer("dst"), argument("widths"), argument("missed")
		last := v.subBits(v.parameter("layers"), v.bits(1))
		flags := asm.GP32()
		v.eachWord(func(s span, word vector) {
			layer := v.shiftRight(word, 64-layerBits)
			miss := v.exceeds(layer, last)
			u := v.sub(v.withExponent(word, math.Float64bits(2)), v.constant(3))
			s.store(dst, v.choose(miss, word, v.mul(u, v.lookUp(widths, layer))))
			v.collect(flags, miss, s.slot)
		}, func() {
			asm.MOVB(flags.As8(), operand.Mem{Base: missed})
			asm.INCQ(missed)
		})
	})
}

// eachWord steps the generators in s once for every eight elements of dst. It
// passes their output to use, a vector at a time, and then calls next.
func (v *isa) eachWord(use func(s span, word vector), next func()) {
	p, groups := argument("s"), generators/v.lanes
	state := make([][4]vector, groups)
	eachState := func(visit func(*vector, operand.Mem)) {
		for group := range state {
			for k := range state[group] {
				visit(&state[group][k], operand.Mem{Base: p, Disp: (k*generators + group*v.lanes) * wordSize})
			}
		}
	}
	eachState(func(word *vector, m operand.Mem) { *word = v.apply(asm.VMOVUPD, m) })
	i := newInteger(operand.U32(0))
	stride(i, generators, length("dst"), func() {
		for group, s := range v.whole(i, groups) {
			use(s, v.xoshiro(state[group]))
		}
		next()
	})
	eachState(func(word *vector, m operand.Mem) { asm.VMOVUPD(*word, m) })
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
	asm.VMOVAPD(v.rotateLeft(d, 45), d)
	return word
}

func (v *isa) rotateLeft(a vector, n uint8) vector {
	if v.wide() {
		return v.apply(asm.VPROLQ, operand.U8(n), a)
	}
	return v.or(v.shiftLeft(a, n), v.shiftRight(a, 64-n))
}

// withExponent replaces the sign and exponent bits of a.
func (v *isa) withExponent(a vector, exponent uint64) vector {
	result := v.bits(1<<mantissaBits - 1)
	if v.wide() {
		const andThenOr = operand.U8(0xea)
		asm.VPTERNLOGQ(andThenOr, v.bits(exponent), a, result)
		return result
	}
	return v.or(v.and(a, result), v.bits(exponent))
}

// lookUp reads the entries of a table at the given indices.
func (v *isa) lookUp(table integer, indices vector) vector {
	result, all := v.zero(), v.mask()
	entries := operand.Mem{Base: table, Index: indices, Scale: wordSize}
	if v.wide() {
		asm.KXNORB(reg.K0, reg.K0, all)
		asm.VGATHERQPD(entries, all, result)
	} else {
		asm.VPCMPEQQ(result, result, all)
		asm.VGATHERQPD(all, entries, result)
	}
	return result
}

// collect records m, the mask of vector number slot, in the bits of flags.
func (v *isa) collect(flags integer, m mask, slot int) {
	switch {
	case v.wide():
		asm.KMOVB(m, flags)
	case slot == 0:
		asm.VMOVMSKPD(m, flags)
	default:
		upper := asm.GP32()
		asm.VMOVMSKPD(m, upper)
		asm.SHLL(operand.U8(slot*v.lanes), upper)
		asm.ORL(upper, flags)
	}
}
