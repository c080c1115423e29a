package enclose

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// Outputs encloses a program's results over a box of inputs. A result that may
// have no value there is undefined, and the derivative of one that may jump is
// unbounded.
func Outputs(p *formula.Program, inputs interval.Box) interval.Box { return Function(p)(inputs) }

// Function returns [Outputs] for one goroutine. Each call overwrites the last result.
func Function(p *formula.Program) func(inputs interval.Box) interval.Box {
	values, outputs := make(interval.Box, len(p.Code)), make(interval.Box, len(p.Outputs))
	return func(inputs interval.Box) interval.Box {
		for i := range p.Code {
			if in := &p.Code[i]; in.Op == formula.Jump && values[in.Args[0]] == maybe {
				values[i] = interval.Entire()
			} else {
				values[i] = operate(in, inputs, values, values)
			}
		}
		for k, i := range p.Outputs {
			outputs[k] = values[i]
		}
		return outputs
	}
}

// Cost returns the work of enclosing a program once, in multiplications.
func Cost(p *formula.Program) (work int) {
	for _, in := range p.Code {
		work += cost(in.Op)
	}
	return work
}

// Smooth reports whether a program's results are bounded over a box, and are
// computed by the same piece of every formula throughout it.
func Smooth(p *formula.Program, inputs interval.Box) bool {
	watched := formula.Program{Code: p.Code, Outputs: slices.Clone(p.Outputs)}
	for i, in := range p.Code {
		switch in.Op {
		case formula.Select:
			watched.Outputs = append(watched.Outputs, in.Args[0])
		case formula.Sign, formula.Floor:
			watched.Outputs = append(watched.Outputs, i)
		default:
		}
	}
	enclosed := Outputs(&watched, inputs)
	results, choices := enclosed[:len(p.Outputs)], enclosed[len(p.Outputs):]
	return results.Bounded() && !slices.ContainsFunc(choices, func(c interval.Interval) bool { return c.Lo < c.Hi })
}

// Jumps reports whether the function of which a program computes derivatives may
// jump within a box.
func Jumps(p *formula.Program, inputs interval.Box) bool {
	watched := formula.Program{Code: p.Code}
	for i, in := range p.Code {
		if in.Op == formula.Jump {
			watched.Outputs = append(watched.Outputs, i)
		}
	}
	return !Outputs(&watched, inputs).Bounded()
}
