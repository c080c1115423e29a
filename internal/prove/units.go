package prove

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
)

// Multiplying a loss by c multiplies each of these names by a power of c, and
// leaves any other alone. What is homogeneous is then true at α = 1 only if it is
// at every α.
var units = map[string]float64{
	"alpha": 1, "L": 1, "gamma_beta": 1, "ridge": 1, "l1": 1, "eta": -1, "sigma2": 2, "noise_growth": 2,
	"gap": 1, "gap_0": 1, "gap_prev": 1, "grad2": 2, "grad2_0": 2, "grad2_prev": 2,
}

// Besides a power, a unit may be that of zero, which is any, or none at all.
var anyUnit, noUnit = math.Inf(1), math.NaN()

// common returns the unit of a sum.
func common(a, b float64) float64 {
	switch {
	case a == anyUnit:
		return b
	case b == anyUnit || a == b:
		return a
	}
	return noUnit
}

// unitOf returns the power of c by which a formula grows. A condition's is 0.
func unitOf(e *formula.Expr) float64 {
	program := formula.Compile(e.Variables(), e)
	found := make([]float64, len(program.Code))
	for i, in := range program.Code {
		operands := [3]float64{anyUnit, anyUnit, anyUnit}
		for k := range in.Op.Arity() {
			operands[k] = found[in.Args[k]]
		}
		switch a, b := operands[0], operands[1]; in.Op {
		case formula.Const:
			if in.Value == 0 && !in.Inexact {
				found[i] = anyUnit
			}
		case formula.Var:
			found[i] = units[program.Inputs[in.N]]
		case formula.Add, formula.Sub, formula.Neg, formula.Abs, formula.Min, formula.Max:
			found[i] = common(a, b)
		case formula.Mul:
			found[i] = a + b
		case formula.Div:
			found[i] = a - b
		case formula.Sqrt:
			found[i] = a / 2
		case formula.PowInt:
			found[i] = a * float64(in.N)
		case formula.Select:
			found[i] = common(0, a) + common(b, operands[2])
		case formula.Less, formula.LessEq, formula.Equal:
			if math.IsNaN(common(a, b)) {
				found[i] = noUnit
			}
		default:
			found[i] = common(0, common(a, b))
		}
	}
	return found[program.Outputs[0]]
}

// homogeneous reports whether a method takes the same steps when the loss is
// scaled. The given parameters are plain numbers.
func homogeneous(form *linear.Form, given func(string) bool) bool {
	var weights []float64
	for _, e := range form.Resolved(given) {
		weights = append(weights, unitOf(e))
	}
	registers := make([]float64, len(form.Registers))
	for i, register := range form.Registers {
		if register.Zero {
			registers[i] = anyUnit
		}
	}
	ok := true
	need := func(unit, want float64) { ok = ok && common(unit, want) == want }
	for range len(registers) + 1 { // a unit may take that many passes to reach a register
		vectors := append([]float64(nil), registers...)
		for _, in := range form.Code {
			unit := anyUnit
			for _, term := range in.Terms {
				unit = common(unit, weights[term.Weight]+vectors[term.Vector])
			}
			if in.At != linear.None {
				need(vectors[in.At], map[linear.Op]float64{linear.Leader: 1}[in.Op])
			}
			if in.Deployed != linear.None {
				need(vectors[in.Deployed], 0)
			}
			if in.Step != linear.None {
				need(weights[in.Step], -1)
			}
			if in.Op != linear.Sum {
				unit = map[linear.Op]float64{linear.Gradient: 1}[in.Op]
			}
			vectors = append(vectors, unit)
		}
		for i, next := range form.Next {
			registers[i] = common(registers[i], vectors[next])
			ok = ok && !math.IsNaN(registers[i])
		}
	}
	return ok
}
