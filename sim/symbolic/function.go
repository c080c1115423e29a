package symbolic

import (
	"sync"

	"github.com/loopcheck/loopcheck/internal/formula"
)

type formulas = []*formula.Expr

// A function is a list of formulas, derived and compiled when first needed.
// Its inputs come as two vectors, such as x and y; the second may be empty.
type function struct {
	program func() *formula.Program
	idle    sync.Pool // of *pointEvaluator
}

type pointEvaluator struct {
	*formula.Evaluator
	inputs []float64
}

func newFunction(inputs []string, derive func() formulas) *function {
	f := &function{program: sync.OnceValue(func() *formula.Program { return formula.Compile(inputs, derive()...) })}
	f.idle.New = func() any { return &pointEvaluator{f.program().NewEvaluator(), make([]float64, len(inputs))} }
	return f
}

// at evaluates the formulas at one point.
func (f *function) at(dst, first, second []float64) {
	e, _ := f.idle.Get().(*pointEvaluator)
	copy(e.inputs[copy(e.inputs, first):], second)
	e.At(dst, e.inputs)
	f.idle.Put(e)
}

func (f *function) scalar(first, second []float64) float64 {
	var value [1]float64
	f.at(value[:], first, second)
	return value[0]
}

// overBlocks returns a function, for one goroutine, that evaluates the formulas
// over blocks: a row for each coordinate and a column for each point.
func (f *function) overBlocks() func(dst, first, second []float64) {
	program := f.program()
	evaluator := program.NewEvaluator()
	inputs, outputs := make([][]float64, len(program.Inputs)), make([][]float64, len(program.Outputs))
	point := make([]float64, len(inputs))
	return func(dst, first, second []float64) {
		width := len(dst) / len(outputs)
		if width == 1 {
			copy(point[copy(point, first):], second)
			evaluator.At(dst, point)
			return
		}
		evaluator.Block(appendRows(outputs[:0], dst, width), appendRows(appendRows(inputs[:0], first, width), second, width))
	}
}

func appendRows(rows [][]float64, block []float64, width int) [][]float64 {
	for ; len(block) > 0; block = block[width:] {
		rows = append(rows, block[:width])
	}
	return rows
}
