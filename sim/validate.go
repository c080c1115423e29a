package sim

import (
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

func checkFinite(name string, v float64) error {
	if !numeric.Finite(v) {
		return fmt.Errorf("%s is %g, want a finite number", name, v)
	}
	return nil
}

func checkNonnegative(name string, v float64) error {
	if !(v >= 0 && numeric.Finite(v)) {
		return fmt.Errorf("%s is %g, want a finite number, 0 or more", name, v)
	}
	return nil
}

func checkPositive(name string, v float64) error {
	if !(v > 0 && numeric.Finite(v)) {
		return fmt.Errorf("%s is %g, want a finite number above 0", name, v)
	}
	return nil
}

func checkLength(name string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s has length %d, want %d", name, got, want)
	}
	return nil
}

func checkVector(name string, v []float64, length int) error {
	for i, entry := range v {
		if !numeric.Finite(entry) {
			return checkFinite(fmt.Sprintf("entry %d of %s", i+1, name), entry)
		}
	}
	return checkLength(name, len(v), length)
}

// checkOptional accepts an empty vector, which stands for zero.
func checkOptional(name string, v []float64, length int) error {
	if len(v) == 0 {
		return nil
	}
	return checkVector(name, v, length)
}

func checkMatrix(name string, m [][]float64, rows, cols int) error {
	if len(m) != rows {
		return fmt.Errorf("%s has %d rows, want %d", name, len(m), rows)
	}
	for i, row := range m {
		if checkVector(name, row, cols) != nil {
			return checkVector(fmt.Sprintf("row %d of %s", i+1, name), row, cols)
		}
	}
	return nil
}

// checkSymmetric allows for the rounding in a product such as Q·D·Qᵀ.
func checkSymmetric(name string, m [][]float64, n int) error {
	if err := checkMatrix(name, m, n, n); err != nil {
		return err
	}
	for i, row := range m {
		for j, v := range row[:i] {
			if math.Abs(v-m[j][i]) > 1e-12*(math.Abs(v)+math.Abs(row[i])+math.Abs(m[j][j])) {
				return fmt.Errorf("%s is not symmetric: entry (%d, %d) is %g but (%d, %d) is %g",
					name, i+1, j+1, v, j+1, i+1, m[j][i])
			}
		}
	}
	return nil
}

func checkProbabilities(name string, weights []float64, length int) error {
	sum := 0.0
	for _, w := range weights {
		if !(w >= 0) {
			return fmt.Errorf("%s hold %g, want probabilities", name, w)
		}
		sum += w
	}
	if !(math.Abs(sum-1) <= 1e-12) {
		return fmt.Errorf("%s sum to %.15g, want 1", name, sum)
	}
	return checkLength(name, len(weights), length)
}

// columns returns the length of a matrix's first row.
func columns(m [][]float64) int {
	if len(m) == 0 {
		return 0
	}
	return len(m[0])
}
