package certificate

import (
	"encoding/binary"
	"math"
	"math/big"
)

// A Vector is a rational combination of a program's basis vectors. It is in
// lowest terms, has no trailing zeros, and is never changed.
type Vector struct {
	numerators  []big.Int
	denominator *big.Int
}

var (
	one      = big.NewRat(1, 1)
	minusOne = big.NewRat(-1, 1)
	half     = big.NewRat(1, 2)
	origin   = &Vector{denominator: big.NewInt(1)}
)

func unit(index int) *Vector {
	v := &Vector{make([]big.Int, index+1), origin.denominator}
	v.numerators[index].SetInt64(1)
	return v
}

// A multiple is one summand of a combination.
type multiple struct {
	weight *big.Rat
	of     *Vector
}

func combine(multiples ...multiple) *Vector {
	length, denominator := 0, big.NewInt(1)
	var scale, product big.Int
	for _, m := range multiples {
		if m.weight.Sign() != 0 {
			length = max(length, len(m.of.numerators))
			include(denominator, scale.Mul(m.weight.Denom(), m.of.denominator))
		}
	}
	sum := make([]big.Int, length)
	for _, m := range multiples {
		if m.weight.Sign() == 0 {
			continue
		}
		scale.Quo(denominator, product.Mul(m.weight.Denom(), m.of.denominator))
		scale.Mul(&scale, m.weight.Num())
		for i := range m.of.numerators {
			if n := &m.of.numerators[i]; n.Sign() != 0 {
				sum[i].Add(&sum[i], product.Mul(&scale, n))
			}
		}
	}
	return reduced(sum, denominator)
}

// include makes multiple the least common multiple of itself and n.
func include(multiple, n *big.Int) {
	var rest big.Int
	if rest.Rem(multiple, n).Sign() != 0 {
		multiple.Mul(multiple, rest.Quo(n, rest.GCD(nil, nil, n, &rest)))
	}
}

func reduced(numerators []big.Int, denominator *big.Int) *Vector {
	for len(numerators) > 0 && numerators[len(numerators)-1].Sign() == 0 {
		numerators = numerators[:len(numerators)-1]
	}
	common := new(big.Int).Set(denominator)
	for i := 0; i < len(numerators) && common.BitLen() > 1; i++ {
		if numerators[i].Sign() != 0 {
			common.GCD(nil, nil, common, &numerators[i])
		}
	}
	if common.BitLen() == 1 {
		return &Vector{numerators, denominator}
	}
	lowest := make([]big.Int, len(numerators))
	for i := range lowest {
		lowest[i].Quo(&numerators[i], common)
	}
	return &Vector{lowest, common.Quo(denominator, common)}
}

func (v *Vector) isZero() bool { return len(v.numerators) == 0 }

func (v *Vector) coordinate(i int) *big.Rat {
	if i >= len(v.numerators) {
		return new(big.Rat)
	}
	return new(big.Rat).SetFrac(&v.numerators[i], v.denominator)
}

// key is the same for two vectors only if they are equal.
func (v *Vector) key() string {
	var key []byte
	add := func(n *big.Int) {
		key = binary.AppendVarint(key, int64(n.Sign()*len(n.Bits())))
		for _, word := range n.Bits() {
			key = binary.LittleEndian.AppendUint64(key, uint64(word))
		}
	}
	add(v.denominator)
	for i := range v.numerators {
		add(&v.numerators[i])
	}
	return string(key)
}

// Floats returns the first n coordinates, rounded.
func (v *Vector) Floats(n int) []float64 {
	floats := make([]float64, n)
	for i := range v.numerators {
		floats[i] = approximately(&v.numerators[i], v.denominator.BitLen())
	}
	denominator := approximately(v.denominator, v.denominator.BitLen())
	for i := range v.numerators {
		floats[i] /= denominator
	}
	return floats
}

// approximately returns about n/2^shift, even if n itself is too large for a float.
func approximately(n *big.Int, shift int) float64 {
	if n.IsInt64() {
		return math.Ldexp(float64(n.Int64()), -shift)
	}
	dropped := n.BitLen() - 62
	return math.Ldexp(float64(new(big.Int).Rsh(n, uint(dropped)).Int64()), dropped-shift)
}
