package main

import "github.com/mmcloughlin/avo/operand"

// sumLanes is the number of partial sums, as in package vec.
const sumLanes = 32

func sumKernels() {
	reduction("sum", "x []float64", func(_ *isa, sums partialSums) {
		x := pointer("x")
		sums.addRow(length("x"), func(s span, sum vector) { asm.VADDPD(s.load(x), sum, sum) })
	})
	reduction("dot", "x, y []float64", func(v *isa, sums partialSums) {
		x, y := pointer("x"), pointer("y")
		sums.addRow(length("x"), func(s span, sum vector) { v.addProduct(sum, s.load(x), s.load(y)) })
	})
	reduction("dotDifference", "a, x, y []float64", func(v *isa, sums partialSums) {
		a, x, y := pointer("a"), pointer("x"), pointer("y")
		sums.addRow(length("a"), func(s span, sum vector) { v.addProduct(sum, s.load(a), v.sub(s.load(x), s.load(y))) })
	})
	reduction("squaredDifference", "x, y []float64", func(v *isa, sums partialSums) {
		x, y := pointer("x"), pointer("y")
		sums.addRow(length("x"), func(s span, sum vector) { v.addSquare(sum, v.sub(s.load(x), s.load(y))) })
	})
	reduction("squaredDistance", "x, center []float64, w int", func(v *isa, sums partialSums) {
		x, w := pointer("x"), argument("w")
		v.eachValue("center", func(c vector) {
			sums.addRow(w, func(s span, sum vector) { v.addSquare(sum, v.sub(s.load(x), c)) })
			advance(w, x)
		})
	})
}

func (v *isa) addSquare(sum, a vector) vector { return v.addProduct(sum, a, a) }

// eachValue runs body on each element of a slice that is not empty.
func (v *isa) eachValue(slice string, body func(vector)) {
	p := pointer(slice)
	repeat(length(slice), func() {
		body(v.broadcast(operand.Mem{Base: p}))
		asm.ADDQ(operand.U8(wordSize), p)
	})
}

type partialSums struct {
	*isa
	vectors []vector
}

// reduction emits a kernel that returns the total of what body adds up.
func reduction(name, parameters string, body func(*isa, partialSums)) {
	kernel(name, parameters, "float64", func(v *isa) {
		sums := partialSums{isa: v}
		for range sumLanes / v.lanes {
			sums.vectors = append(sums.vectors, v.zero())
		}
		body(v, sums)
		result, err := asm.ReturnIndex(0).Resolve()
		if err != nil {
			panic(err)
		}
		asm.VMOVSD(sums.total(), result.Addr)
	})
}

// addRow lets add update the partial sum of each span of a row of length n.
func (p partialSums) addRow(n integer, add func(s span, sum vector)) {
	i := newInteger(operand.U32(0))
	stride(i, sumLanes, n, func() {
		for slot, s := range p.whole(i, len(p.vectors)) {
			add(s, p.vectors[slot])
		}
	})
	done := newLabel("done")
	for _, sum := range p.vectors {
		s := p.partial(i, n, done)
		s.update(sum, func(sum vector) { add(s, sum) })
		asm.ADDQ(operand.U32(p.lanes), i)
	}
	place(done)
}

// total adds the upper half of the lanes to the lower until one is left.
func (p partialSums) total() operand.Op {
	sums := p.vectors
	for half := len(sums) / 2; half > 0; half /= 2 {
		for i := range half {
			sums[i] = p.add(sums[i], sums[i+half])
		}
	}
	sum, upper := sums[0], asm.YMM()
	if p.wide() {
		asm.VEXTRACTF64X4(operand.U8(1), sum, upper)
		asm.VADDPD(upper, sum.AsY(), sum.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), sum.AsY(), upper.AsX())
	asm.VADDPD(upper.AsX(), sum.AsX(), sum.AsX())
	asm.VUNPCKHPD(sum.AsX(), sum.AsX(), upper.AsX())
	asm.VADDSD(upper.AsX(), sum.AsX(), sum.AsX())
	return sum.AsX()
}
