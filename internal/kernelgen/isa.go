package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa emits vector operations for one instruction set. An operation
// returns a new register and leaves its arguments alone, unless it says
// otherwise.
type isa struct {
	lanes int // 4 for AVX2, 8 for AVX-512
}

type (
	vector = reg.VecVirtual

	// A mask selects lanes. It is a vector in AVX2 and a K register in AVX-512.
	mask = reg.Register
)

const signBit = 1 << 63

func (v *isa) wide() bool { return v.lanes == 8 }

func (v *isa) vector() vector {
	if v.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

func (v *isa) mask() mask {
	if v.wide() {
		return asm.K()
	}
	return asm.YMM()
}

// apply emits an instruction whose last operand is its result.
func (v *isa) apply(instruction func(...operand.Op), operands ...operand.Op) vector {
	result := v.vector()
	instruction(append(operands, result)...)
	return result
}

func (v *isa) zero() vector {
	result := v.vector()
	asm.VXORPD(result, result, result)
	return result
}

func (v *isa) clone(a vector) vector          { return v.apply(asm.VMOVAPD, a) }
func (v *isa) broadcast(m operand.Mem) vector { return v.apply(asm.VBROADCASTSD, m) }

// parameter broadcasts a float64 argument. It reads the stack, because one
// legacy SSE load in AVX code costs more than a whole kernel.
func (v *isa) parameter(name string) vector { return v.broadcast(address(name)) }

func (v *isa) constant(c float64) vector { return v.bits(math.Float64bits(c)) }

func (v *isa) bits(c uint64) vector {
	return v.broadcast(table(fmt.Sprintf("c%016x", c), c))
}

var tables = map[string]operand.Mem{}

// table returns the address of read-only words, emitting them on first use.
func table(name string, words ...uint64) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = asm.StaticGlobal(name)
		asm.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range words {
			asm.AppendDatum(operand.U64(word))
		}
	}
	return tables[name]
}

func (v *isa) add(a, b vector) vector { return v.apply(asm.VADDPD, b, a) }
func (v *isa) sub(a, b vector) vector { return v.apply(asm.VSUBPD, b, a) }
func (v *isa) mul(a, b vector) vector { return v.apply(asm.VMULPD, b, a) }
func (v *isa) div(a, b vector) vector { return v.apply(asm.VDIVPD, b, a) }
func (v *isa) sqrt(a vector) vector   { return v.apply(asm.VSQRTPD, a) }
func (v *isa) and(a, b vector) vector { return v.apply(asm.VANDPD, b, a) }
func (v *isa) or(a, b vector) vector  { return v.apply(asm.VORPD, b, a) }
func (v *isa) xor(a, b vector) vector { return v.apply(asm.VXORPD, b, a) }
func (v *isa) abs(a vector) vector    { return v.and(a, v.bits(signBit-1)) }
func (v *isa) negate(a vector) vector { return v.xor(a, v.bits(signBit)) }

// withSign gives a, which is not negative, the sign of b.
func (v *isa) withSign(a, b vector) vector { return v.or(a, v.and(b, v.bits(signBit))) }

// atMost is limit if a > limit and otherwise a, even when that is NaN.
func (v *isa) atMost(a, limit vector) vector  { return v.apply(asm.VMINPD, a, limit) }
func (v *isa) atLeast(a, limit vector) vector { return v.apply(asm.VMAXPD, a, limit) }

// min and max follow Go's built-in functions on NaN and signed zeros.
func (v *isa) min(a, b vector) vector { return v.or(v.atMost(a, b), v.atMost(b, a)) }
func (v *isa) max(a, b vector) vector { return v.negate(v.min(v.negate(a), v.negate(b))) }

// addProduct overwrites sum with sum + a b, rounded once.
func (v *isa) addProduct(sum, a, b vector) vector {
	asm.VFMADD231PD(a, b, sum)
	return sum
}

// horner evaluates a polynomial given its coefficients, highest first.
func (v *isa) horner(x vector, coefficients ...float64) vector {
	p := v.constant(coefficients[0])
	for _, c := range coefficients[1:] {
		p = v.addProduct(v.constant(c), p, x)
	}
	return p
}

func (v *isa) addBits(a, b vector) vector          { return v.apply(asm.VPADDQ, b, a) }
func (v *isa) subBits(a, b vector) vector          { return v.apply(asm.VPSUBQ, b, a) }
func (v *isa) shiftLeft(a vector, n uint8) vector  { return v.apply(asm.VPSLLQ, operand.U8(n), a) }
func (v *isa) shiftRight(a vector, n uint8) vector { return v.apply(asm.VPSRLQ, operand.U8(n), a) }

// A relation is a predicate of VCMPPD.
type relation = operand.U8

const (
	equal     relation = 0x00
	less      relation = 0x11
	notAtMost relation = 0x16 // greater, or NaN
)

func (v *isa) compare(a vector, r relation, b vector) mask {
	m := v.mask()
	asm.VCMPPD(r, b, a, m)
	return m
}

// exceeds compares the lanes as signed integers.
func (v *isa) exceeds(a vector, b operand.Op) mask {
	m := v.mask()
	asm.VPCMPGTQ(b, a, m)
	return m
}

// choose takes yes in the lanes of m and no in the others.
func (v *isa) choose(m mask, yes, no vector) vector {
	if v.wide() {
		return v.apply(asm.VBLENDMPD, yes, no, m)
	}
	result := v.vector()
	asm.VBLENDVPD(m, yes, no, result)
	return result
}
