package linear

import "slices"

// A Tableau is one pass with its sums multiplied out. Every row has one weight
// for each register and then one for the answer of each call.
type Tableau[T any] struct {
	Calls []Call[T]
	Next  [][]T // the registers after the pass
}

// A Call is an instruction other than a [Sum]. A row that it does not have is
// nil, and Step is then meaningless.
type Call[T any] struct {
	Op           Op
	At, Deployed []T
	Step         T
	Sampled      bool
}

func flatten[T any](f *Form, coefficients []T, zero, one T, addProduct func(sum, weight, v T) T) Tableau[T] {
	width := len(f.Registers)
	for _, in := range f.Code {
		if in.Op != Sum {
			width++
		}
	}
	rows := map[int][]T{None: nil}
	newRow := func() []T {
		row := slices.Repeat([]T{zero}, width)
		rows[len(rows)-1] = row
		return row
	}
	for i := range f.Registers {
		newRow()[i] = one
	}
	var tableau Tableau[T]
	for _, in := range f.Code {
		row := newRow()
		for _, term := range in.Terms {
			for i, v := range rows[term.Vector] {
				row[i] = addProduct(row[i], coefficients[term.Weight], v)
			}
		}
		if in.Op == Sum {
			continue
		}
		row[len(f.Registers)+len(tableau.Calls)] = one
		call := Call[T]{in.Op, rows[in.At], rows[in.Deployed], zero, in.Sampled}
		if in.Step != None {
			call.Step = coefficients[in.Step]
		}
		tableau.Calls = append(tableau.Calls, call)
	}
	for _, vector := range f.Next {
		tableau.Next = append(tableau.Next, rows[vector])
	}
	return tableau
}
