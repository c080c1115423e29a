package main

import "math"

// These follow vec/functions.go, which explains the mathematics.
const (
	ln2High      = 0x1.62e42feep-1
	ln2Low       = math.Ln2 - ln2High
	rounder      = 0x1.8p52
	mantissaBits = 52
	exponentBias = 1023
)

func functionKernels() {
	unary("exp", longUnroll, (*isa).exp)
	unary("tanh", longUnroll, (*isa).tanh)
	unary("sigmoid", longUnroll, (*isa).sigmoid)
	unary("softplus", longUnroll, (*isa).softplus)
	unary("log", longUnroll, (*isa).log)
}

func (v *isa) exp(x vector) vector {
	return v.expBelowOverflow(v.atMost(x, v.constant(710)))
}

func (v *isa) expOfMinusAbs(x vector) vector {
	return v.expBelowOverflow(v.or(x, v.bits(signBit)))
}

func (v *isa) expBelowOverflow(x vector) vector {
	n, k, p := v.reduceExp(v.atLeast(x, v.constant(-746)))
	p = v.add(p, v.constant(1))
	if v.wide() {
		return v.apply(asm.VSCALEFPD, k, p)
	}
	half := v.shiftRight(n, 1)
	return v.mul(v.mul(p, v.powerOfTwo(half)), v.powerOfTwo(v.subBits(n, half)))
}

// reduceExp returns the exponent twice: in the low bits of n, and as the
// number k.
func (v *isa) reduceExp(x vector) (n, k, p vector) {
	n = v.addProduct(v.constant(rounder), x, v.constant(math.Log2E))
	k = v.sub(n, v.constant(rounder))
	r := v.addProduct(v.addProduct(v.clone(x), k, v.constant(-ln2High)), k, v.constant(-ln2Low))
	s := v.mul(r, r)
	even := v.horner(s, 1.0/479001600, 1.0/3628800, 1.0/40320, 1.0/720, 1.0/24, 1.0/2)
	odd := v.horner(s, 1.0/6227020800, 1.0/39916800, 1.0/362880, 1.0/5040, 1.0/120, 1.0/6)
	return n, k, v.addProduct(r, v.addProduct(even, odd, r), s)
}

func (v *isa) powerOfTwo(n vector) vector {
	return v.shiftLeft(v.addBits(n, v.bits(exponentBias)), mantissaBits)
}

func (v *isa) tanh(x vector) vector {
	a := v.atMost(v.abs(x), v.constant(20))
	n, _, p := v.reduceExp(v.add(a, a))
	scale := v.powerOfTwo(n)
	t := v.addProduct(v.sub(scale, v.constant(1)), scale, p)
	return v.withSign(v.div(t, v.add(t, v.constant(2))), x)
}

func (v *isa) sigmoid(x vector) vector {
	e, one := v.expOfMinusAbs(x), v.constant(1)
	return v.div(v.atLeast(e, v.withSign(one, x)), v.add(one, e))
}

func (v *isa) softplus(x vector) vector {
	e, one := v.expOfMinusAbs(x), v.constant(1)
	u := v.add(one, e)
	lost := v.sub(e, v.sub(u, one))
	return v.add(v.atLeast(x, v.zero()), v.add(v.logOfNormal(u, v.zero()), v.div(lost, u)))
}

func (v *isa) log(x vector) vector {
	zero := v.zero()
	subnormal := v.compare(x, less, v.constant(0x1p-1022))
	y := v.logOfNormal(v.choose(subnormal, v.mul(x, v.constant(0x1p54)), x), v.choose(subnormal, v.constant(-54), zero))
	y = v.choose(v.compare(x, equal, zero), v.constant(math.Inf(-1)), y)
	y = v.choose(v.compare(x, less, zero), v.constant(math.NaN()), y)
	return v.choose(v.compare(x, notAtMost, v.constant(math.MaxFloat64)), x, y)
}

// logOfNormal returns ln(2ᵏ x) for a positive normal number x.
func (v *isa) logOfNormal(x, k vector) vector {
	// AVX2 can neither shift a signed 64-bit integer nor convert one, so the
	// exponent keeps its bias and becomes the low bits of 2⁵².
	lowest := math.Float64bits(math.Sqrt2 / 2)
	biased := v.addBits(x, v.bits(exponentBias<<mantissaBits-lowest))
	n := v.sub(v.or(v.shiftRight(biased, mantissaBits), v.constant(0x1p52)), v.constant(0x1p52+exponentBias))
	k = v.add(k, n)
	f := v.sub(v.addBits(v.and(biased, v.bits(1<<mantissaBits-1)), v.bits(lowest)), v.constant(1))

	s := v.div(f, v.add(f, v.constant(2)))
	z := v.mul(s, s)
	zz := v.mul(z, z)
	even := v.horner(zz, 2.0/19, 2.0/15, 2.0/11, 2.0/7, 2.0/3)
	odd := v.horner(zz, 2.0/21, 2.0/17, 2.0/13, 2.0/9, 2.0/5)
	halfSquare := v.mul(v.mul(v.constant(0.5), f), f)
	series := v.addProduct(v.clone(halfSquare), v.addProduct(even, odd, z), z)
	rest := v.addProduct(v.mul(k, v.constant(ln2Low)), s, series)
	return v.addProduct(v.sub(f, v.sub(halfSquare, rest)), k, v.constant(ln2High))
}
