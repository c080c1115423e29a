package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// productKernel computes dst = base + offset + A x in tiles of a few rows by
// a few vectors, whose sums stay in registers.
func productKernel() {
	kernel("product", "dst, base, offset, a, x []float64, rows, cols, w int", "", func(v *isa) {
		i := newInteger(operand.U32(0))
		for _, height := range []int{4, 2, 1} {
			// The sums may take half of the registers: 8 in AVX2, 16 in AVX-512.
			width := min(columnGroup, 2*v.lanes/height)
			stride(i, height, address("rows"), func() {
				v.sweep(address("w"), width, func(spans []span) { v.productTile(i, height, spans) })
			})
		}
	})
}

// productTile computes the given spans of height rows, starting at row i.
func (v *isa) productTile(i integer, height int, spans []span) {
	w := argument("w")
	sums := make([][]vector, height)
	for row := range sums {
		for range spans {
			sums[row] = append(sums[row], v.vector())
		}
	}
	eachSum := func(block integer, visit func(s span, sum vector)) {
		advance(multiply(i, w), block)
		for row := range sums {
			for k, s := range spans {
				visit(s, sums[row][k])
			}
			advance(w, block)
		}
	}

	base := pointer("base")
	unlessNil(base, func() {
		eachSum(base, func(s span, sum vector) { s.loadInto(sum, base) })
	}, func() {
		for _, sum := range slices.Concat(sums...) {
			asm.VXORPD(sum, sum, sum)
		}
	})
	offset := pointer("offset")
	unlessNil(offset, func() {
		for row := range sums {
			b := v.broadcast(element(offset, i).Offset(row * wordSize))
			for _, sum := range sums[row] {
				asm.VADDPD(b, sum, sum)
			}
		}
	}, nil)

	// Each pointer is to the end of a row of A, and j counts up to zero.
	ends, j := make([]integer, height), argument("cols")
	previous := pointer("a")
	advance(multiply(i, j), previous)
	for row := range ends {
		ends[row] = asm.GP64()
		asm.LEAQ(element(previous, j), ends[row])
		previous = ends[row]
	}
	asm.NEGQ(j)
	x, top := pointer("x"), newLabel("column")
	place(top)
	values := make([]vector, len(spans))
	for k, s := range spans {
		values[k] = s.load(x)
	}
	for row, end := range ends {
		entry := v.broadcast(element(end, j))
		for k, sum := range sums[row] {
			v.addProduct(sum, entry, values[k])
		}
	}
	advance(w, x)
	asm.INCQ(j)
	asm.JNZ(top)

	dst := pointer("dst")
	eachSum(dst, func(s span, sum vector) { s.store(dst, sum) })
}

func multiply(a, b integer) integer {
	result := newInteger(a)
	asm.IMULQ(b, result)
	return result
}
