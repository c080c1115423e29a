package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An integer is a general-purpose register holding a count or an address.
type integer = reg.Register

const wordSize = 8

func pointer(slice string) integer { return asm.Load(asm.Param(slice).Base(), asm.GP64()) }
func length(slice string) integer  { return asm.Load(asm.Param(slice).Len(), asm.GP64()) }
func argument(name string) integer { return asm.Load(asm.Param(name), asm.GP64()) }

func address(parameter string) operand.Mem {
	basic, err := asm.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func newInteger(value operand.Op) integer {
	r := asm.GP64()
	asm.MOVQ(value, r)
	return r
}

// element is the address of word i of the array at p.
func element(p, i integer) operand.Mem {
	return operand.Mem{Base: p, Index: i, Scale: wordSize}
}

// advance moves each pointer on by n words.
func advance(n integer, pointers ...integer) {
	for _, p := range pointers {
		asm.LEAQ(element(p, n), p)
	}
}

var labels int

func newLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint(name, labels))
}

func place(label operand.LabelRef) { asm.Label(string(label)) }

// repeat runs body count times, which must be at least once, and destroys count.
func repeat(count integer, body func()) {
	top := newLabel("repeat")
	place(top)
	body()
	asm.DECQ(count)
	asm.JNZ(top)
}

// unlessNil runs body if the slice at p is not nil, and otherwise alternative.
func unlessNil(p integer, body, alternative func()) {
	skip, end := newLabel("absent"), newLabel("end")
	asm.TESTQ(p, p)
	asm.JZ(skip)
	body()
	if alternative == nil {
		place(skip)
		return
	}
	asm.JMP(end)
	place(skip)
	alternative()
	place(end)
}

// stride runs body and adds step to i for as long as i + step ≤ n.
func stride(i integer, step int, n operand.Op, body func()) {
	top, test := newLabel("loop"), newLabel("test")
	asm.JMP(test)
	place(top)
	body()
	asm.ADDQ(operand.U32(step), i)
	place(test)
	next := asm.GP64()
	asm.LEAQ(operand.Mem{Base: i, Disp: step}, next)
	asm.CMPQ(next, n)
	asm.JLE(top)
}

// A span is one vector's worth of positions in a row: vector number slot,
// counting from position index. Near the row's end only some lanes exist.
type span struct {
	*isa
	index  integer
	slot   int
	exists mask // nil if all do
}

func (s span) in(row integer) operand.Mem {
	return element(row, s.index).Offset(s.slot * s.lanes * wordSize)
}

// load reads the span from a row. Lanes past its end are zero.
func (s span) load(row integer) vector {
	result := s.vector()
	s.loadInto(result, row)
	return result
}

func (s span) loadInto(dst vector, row integer) {
	switch {
	case s.exists == nil:
		asm.VMOVUPD(s.in(row), dst)
	case s.wide():
		asm.VMOVUPD_Z(s.in(row), s.exists, dst)
	default:
		asm.VMASKMOVPD(s.in(row), s.exists, dst)
	}
}

func (s span) store(row integer, value vector) {
	switch {
	case s.exists == nil:
		asm.VMOVUPD(value, s.in(row))
	case s.wide():
		asm.VMOVUPD(value, s.exists, s.in(row))
	default:
		asm.VMASKMOVPD(value, s.exists, s.in(row))
	}
}

// update lets change overwrite the lanes of value that exist.
func (s span) update(value vector, change func(vector)) {
	if s.exists == nil {
		change(value)
		return
	}
	changed := s.clone(value)
	change(changed)
	asm.VMOVAPD(s.choose(s.exists, changed, value), value)
}

// whole returns the count full spans that start at position i.
func (v *isa) whole(i integer, count int) []span {
	spans := make([]span, count)
	for slot := range spans {
		spans[slot] = span{isa: v, index: i, slot: slot}
	}
	return spans
}

// partial returns the span that starts at position i of a row of length n,
// or jumps to done if there is none.
func (v *isa) partial(i integer, n operand.Op, done operand.LabelRef) span {
	left := newInteger(n)
	asm.SUBQ(i, left)
	asm.JLE(done)
	low := asm.XMM()
	asm.VMOVQ(left, low)
	positions := v.apply(asm.VMOVUPD, table("positions", 0, 1, 2, 3, 4, 5, 6, 7))
	return span{isa: v, index: i, exists: v.exceeds(v.apply(asm.VPBROADCASTQ, low), positions)}
}

// sweep covers a row of length n with groups of up to size spans, which body
// treats together.
func (v *isa) sweep(n operand.Op, size int, body func([]span)) {
	i := newInteger(operand.U32(0))
	stride(i, size*v.lanes, n, func() { body(v.whole(i, size)) })
	rest, done := newLabel("rest"), newLabel("done")
	place(rest)
	body([]span{v.partial(i, n, done)})
	asm.ADDQ(operand.U32(v.lanes), i)
	asm.JMP(rest)
	place(done)
}

// fill sets a row of length n to value, unrolled that many times.
func (v *isa) fill(row, n integer, unroll int, value func(span) vector) {
	v.sweep(n, unroll, func(spans []span) {
		for _, s := range spans {
			s.store(row, value(s))
		}
	})
}
