package linear

import "slices"

// A Layout shares few buffers among the vectors of a pass, so that a block of
// replicas stays in the cache and nothing is copied that can be renamed.
//
// Register r begins the pass in buffer r. The registers keep their values
// through the lead-in. A result may share a buffer with At, with Deployed or
// with the first two terms, but a gradient shares none.
type Layout struct {
	// The LeadIn is the instructions that must run before the first batch can be
	// drawn, from the decision Deployed. That is None if there is no batch, or if a
	// solver must run first.
	LeadIn, Deployed int

	Buffers int
	Of      []int // the buffer of each vector
	LastUse []int // for each vector, the last instruction that reads it; len(Code) if a register keeps it
	// After the pass, buffer b is the one that was Renamed[b]. It is nil if all stay.
	Renamed []int
}

// separate gives each register a vector of its own to end the pass with.
func (c *compiler) separate() {
	for r, vector := range c.Next {
		if slices.Contains(c.Next[:r], vector) {
			c.Next[r] = c.emit(Instruction{Op: Sum, Terms: []Term{{c.coefficient(one), vector}}, At: None, Deployed: None, Step: None})
		}
	}
}

func newLayout(f *Form) Layout {
	registers := len(f.Registers)
	l := Layout{Buffers: registers, LastUse: slices.Repeat([]int{None}, registers+len(f.Code))}
	for i, in := range f.Code {
		for _, vector := range in.Operands() {
			l.LastUse[vector] = i
		}
	}
	for _, vector := range f.Next {
		l.LastUse[vector] = len(f.Code)
	}
	first := slices.IndexFunc(f.Code, func(in Instruction) bool { return in.Sampled || in.Op == Retrain })
	if l.Deployed = None; first >= 0 && f.Code[first].Sampled {
		l.Deployed = f.Code[first].Deployed
		l.LeadIn = max(l.Deployed-registers+1, 0)
	}
	var busyUntil []int // for each buffer
	for r := range registers {
		l.Of, busyUntil = append(l.Of, r), append(busyUntil, max(l.LastUse[r], l.LeadIn))
	}
	for i, in := range f.Code {
		// A result is best placed where it ends the pass, and next best over an operand.
		choices := []int{slices.Index(f.Next, registers+i)}
		for _, vector := range in.Operands() {
			choices = append(choices, l.Of[vector])
		}
		for buffer := range l.Buffers {
			choices = append(choices, buffer)
		}
		choice := slices.IndexFunc(choices, func(buffer int) bool {
			return buffer >= 0 && (busyUntil[buffer] < i || busyUntil[buffer] == i && l.mayOverwrite(in, buffer))
		})
		buffer := l.Buffers
		if choice >= 0 {
			buffer = choices[choice]
		} else {
			l.Buffers, busyUntil = l.Buffers+1, append(busyUntil, 0)
		}
		l.Of, busyUntil[buffer] = append(l.Of, buffer), max(l.LastUse[registers+i], i)
	}
	for _, vector := range f.Next {
		l.Renamed = append(l.Renamed, l.Of[vector])
	}
	for buffer := range l.Buffers {
		if !slices.Contains(l.Renamed, buffer) {
			l.Renamed = append(l.Renamed, buffer)
		}
	}
	if slices.IsSorted(l.Renamed) {
		l.Renamed = nil
	}
	return l
}

func (l *Layout) mayOverwrite(in Instruction, buffer int) bool {
	return in.Op != Gradient && !slices.ContainsFunc(in.Terms[min(len(in.Terms), 2):], func(t Term) bool { return l.Of[t.Vector] == buffer })
}
