package main

import (
	"github.com/mmcloughlin/avo/operand"
)

// These follow package random.
const (
	generators = 8
	slotBits   = 10
)

// lag is how many draws the table lookups trail the generators by. Processors
// stall on a scalar load from a vector that was stored only just before.
const lag = 32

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
	kernel("normals", "s *[4][8]uint64, dst []float64, widths *[1024]float64, layers int, missed *byte", "", func(v *isa) {
		v.withGenerators(v.normals)
	})
}

// normals is the twin of drawInLayers, for at least lag draws. Each draw
// starts as a word in dst and a slot in a ring, and is finished later.
func (v *isa) normals(state [][4]vector) {
	dst, widths, missed := pointer("dst"), argument("widths"), argument("missed")
	ring, i := alignedScratch(lag), newInteger(operand.U32(0))
	lastLayer := v.subBits(v.parameter("layers"), v.bits(1))
	signedUnit := v.signedUnit()
	inRing := func() []span {
		position := newInteger(i)
		asm.ANDQ(operand.U8(lag-1), position)
		return v.whole(position, len(state))
	}
	start := func(slots []span) {
		for group, s := range v.whole(i, len(state)) {
			word := v.xoshiro(state[group])
			s.store(dst, word)
			slots[group].store(ring, v.shiftRight(word, 64-slotBits))
		}
	}
	behind := asm.GP64()
	asm.LEAQ(operand.Mem{Base: dst, Disp: -lag * wordSize}, behind)
	finish := func(slots []span) {
		flags := asm.GP32()
		for group, s := range v.whole(i, len(state)) {
			word, miss := s.load(behind), v.exceeds(slots[group].load(ring), lastLayer)
			u := signedUnit(word)
			s.store(behind, v.choose(miss, word, v.mul(u, v.lookUp(widths, slots[group].in(ring)))))
			v.collect(flags, miss, group)
		}
		asm.MOVB(flags.As8(), operand.Mem{Base: missed})
		asm.INCQ(missed)
	}

	n := length("dst")
	stride(i, generators, operand.U32(lag), func() { start(inRing()) })
	stride(i, generators, n, func() {
		slots := inRing()
		finish(slots)
		start(slots)
	})
	asm.ADDQ(operand.U8(lag), n)
	stride(i, generators, n, func() { finish(inRing()) })
}

// alignedScratch returns the address of n words of stack that start a cache line.
func alignedScratch(n int) integer {
	const line = 64
	p := asm.GP64()
	asm.LEAQ(asm.AllocLocal(n*wordSize+line).Offset(line), p)
	asm.ANDQ(operand.I8(-line), p)
	return p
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
		result := v.vector()
		asm.VBROADCASTSD(entry(first), result.AsY())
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
