package formula

// lanes is how many points go through a program together: enough to hide the
// cost of interpreting it, and few enough for its values to stay in cache.
const lanes = 256

// blockState holds a row of lanes values for each instruction.
type blockState struct {
	rows [][]float64
}

// newBlockState gives constants a filled row each, and lets the other
// instructions take over rows that are no longer needed.
func (e *Evaluator) newBlockState() *blockState {
	code := e.program.Code
	lastUse := make([]int, len(code))
	for _, i := range e.varying {
		for _, operand := range code[i].operands() {
			lastUse[operand] = i
		}
	}
	for _, i := range e.program.Outputs {
		lastUse[i] = len(code)
	}
	rows := make([][]float64, len(code))
	var free [][]float64
	recyclable := make([]bool, len(code))
	for _, i := range e.varying {
		if code[i].Op == Var {
			continue
		}
		if last := len(free) - 1; last >= 0 {
			rows[i], free = free[last], free[:last]
		} else {
			rows[i] = make([]float64, lanes)
		}
		recyclable[i] = true
		for _, operand := range code[i].operands() {
			if recyclable[operand] && lastUse[operand] == i {
				free, recyclable[operand] = append(free, rows[operand]), false
			}
		}
	}
	for i, row := range rows {
		if row == nil && lastUse[i] > 0 && code[i].Op != Var {
			rows[i] = make([]float64, lanes)
			for lane := range lanes {
				rows[i][lane] = e.values[i]
			}
		}
	}
	return &blockState{rows}
}

// Block evaluates the program at many points. There is one row for each input
// and each output, all of one length; column j of outputs is computed from
// column j of inputs. Outputs must not overlap inputs.
func (e *Evaluator) Block(outputs, inputs [][]float64) {
	if e.block == nil {
		e.block = e.newBlockState()
	}
	rows, points := e.block.rows, len(outputs[0])
	for from := 0; from < points; from += lanes {
		n := min(lanes, points-from)
		for _, i := range e.varying {
			in := &e.program.Code[i]
			if in.Op == Var {
				rows[i] = inputs[in.N][from : from+n]
				continue
			}
			in.applyRows(rows[i][:n], rows)
		}
		for k, i := range e.program.Outputs {
			copy(outputs[k][from:from+n], rows[i])
		}
	}
}

// applyRows sets dst, which is none of the operands' rows, to the instruction's values.
func (in *Instruction) applyRows(dst []float64, rows [][]float64) {
	operands := in.operands()
	a, b, c := rows[operands[0]], rows[operands[len(operands)/2]], rows[operands[len(operands)-1]]
	for j := range dst {
		dst[j] = in.Op.apply(a[j], b[j], c[j], in.N)
	}
}
