package main

import "github.com/mmcloughlin/avo/operand"

// columnGroup is how many vectors of columns are summed side by side, to
// hide the latency of each sum.
const columnGroup = 4

func blockKernels() {
	kernel("subVector", "dst, x, v []float64, w int", "", func(v *isa) {
		dst, x, w := pointer("dst"), pointer("x"), argument("w")
		v.eachValue("v", func(c vector) {
			v.fill(dst, w, shortUnroll, func(s span) vector { return v.sub(s.load(x), c) })
			advance(w, dst, x)
		})
	})
	kernel("scaleColumns", "dst, x, s []float64, d int", "", func(v *isa) {
		dst, x, scales, w := pointer("dst"), pointer("x"), pointer("s"), length("s")
		repeat(argument("d"), func() {
			v.fill(dst, w, shortUnroll, func(s span) vector { return v.mul(s.load(x), s.load(scales)) })
			advance(w, dst, x)
		})
	})
	kernel("combineColumns", "dst, s, x []float64, b float64, y []float64, d int", "", func(v *isa) {
		dst, scales, x, b, y, w := pointer("dst"), pointer("s"), pointer("x"), v.parameter("b"), pointer("y"), length("s")
		repeat(argument("d"), func() {
			v.fill(dst, w, shortUnroll, func(s span) vector {
				return v.addProduct(v.mul(b, s.load(y)), s.load(scales), s.load(x))
			})
			advance(w, dst, x, y)
		})
	})
	kernel("columnDots", "dst, x, y []float64, d int", "", func(v *isa) {
		dst, w := pointer("dst"), length("dst")
		v.sumColumns(dst, w, func(spans []span, sums []vector) {
			x, y := pointer("x"), pointer("y")
			repeat(argument("d"), func() {
				for k, s := range spans {
					v.addProduct(sums[k], s.load(x), s.load(y))
				}
				advance(w, x, y)
			})
		})
	})
	kernel("columnDistances", "dst, x, center []float64", "", func(v *isa) {
		dst, w := pointer("dst"), length("dst")
		v.sumColumns(dst, w, func(spans []span, sums []vector) {
			x := pointer("x")
			v.eachValue("center", func(c vector) {
				for k, s := range spans {
					v.addSquare(sums[k], v.sub(s.load(x), c))
				}
				advance(w, x)
			})
		})
	})
}

// sumColumns fills the row dst with sums that start at zero and that body adds to.
func (v *isa) sumColumns(dst, w integer, body func(spans []span, sums []vector)) {
	v.sweep(w, columnGroup, func(spans []span) {
		sums := v.zeros(len(spans))
		body(spans, sums)
		for k, s := range spans {
			s.store(dst, sums[k])
		}
	})
}

func (v *isa) zeros(n int) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		vectors[i] = v.zero()
	}
	return vectors
}

// gatherKernel transposes whole vectors of records, two values at a time,
// which is several times faster than the processor's gather instruction. It
// needs d ≥ 2, stops before a vector that is partial or has an index out of
// range, and returns how many columns it has set.
func gatherKernel() {
	kernel("gather", "dst, table []float64, indices []int, d, records int", "int", func(v *isa) {
		w, r, stop := length("indices"), newInteger(operand.U32(0)), newLabel("stop")
		stride(r, v.lanes, w, func() {
			records := make([]integer, v.lanes)
			for lane := range records {
				records[lane] = newInteger(element(pointer("indices"), r).Offset(lane * wordSize))
				asm.CMPQ(records[lane], address("records"))
				asm.JCC(stop)
				asm.IMULQ(address("d"), records[lane])
			}
			s, dst, values := v.whole(r, 1)[0], pointer("dst"), pointer("table")
			copyPair := func() {
				even, odd := v.pairs(values, records, 0), v.pairs(values, records, 1)
				s.store(dst, v.apply(asm.VUNPCKLPD, odd, even))
				advance(w, dst)
				s.store(dst, v.apply(asm.VUNPCKHPD, odd, even))
			}
			// For odd d, the first pair overlaps the second.
			pairs, even := argument("d"), newLabel("even")
			asm.SHRQ(operand.U8(1), pairs)
			asm.JCC(even)
			copyPair()
			asm.ADDQ(operand.U8(wordSize), values)
			place(even)
			repeat(pairs, func() {
				copyPair()
				advance(w, dst)
				asm.ADDQ(operand.U8(2*wordSize), values)
			})
		})
		place(stop)
		asm.Store(r, asm.ReturnIndex(0))
	})
}

// pairs loads two adjacent values of every second record, starting at first.
func (v *isa) pairs(values integer, records []integer, first int) vector {
	result := v.vector()
	if v.wide() {
		asm.VBROADCASTF64X2(element(values, records[first]), result)
	} else {
		asm.VBROADCASTF128(element(values, records[first]), result)
	}
	for part := 1; part < v.lanes/2; part++ {
		pair := element(values, records[first+2*part])
		if v.wide() {
			asm.VINSERTF64X2(operand.U8(part), pair, result, result)
		} else {
			asm.VINSERTF128(operand.U8(part), pair, result, result)
		}
	}
	return result
}
