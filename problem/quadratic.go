package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim"
)

func (p *Problem) readQuadratic(top tomlfile.Section) error {
	s := top.Table(string(Quadratic), "hessian", "feedback", "mean", "covariance")
	s.Require("hessian", "feedback")
	dim := len(s.Matrix("hessian"))
	s.Check(dim <= maxDimension, "hessian", "has %d rows, over the limit of %d", dim, maxDimension)
	loss := sim.Quadratic{Hessian: readSquare(s, "hessian", dim)}
	outcomes := sim.Location{Feedback: readSquare(s, "feedback", dim), Mean: readPoint(s, "mean", dim)}
	covariance := readSquare(s, "covariance", dim)
	if s.Err() != nil {
		return s.Err()
	}
	if covariance != nil {
		var err error
		if outcomes.Scale, err = sim.Root(covariance); err != nil {
			return s.Errorf("covariance", "%w", err)
		}
	}
	p.Loss, p.Map = loss, outcomes
	if err := p.Validate(); err != nil { // only symmetry is left to check
		return s.Errorf("hessian", "%w", err)
	}
	return nil
}

// readSquare returns a matrix of the Hessian's size, or nil if the key is absent.
func readSquare(s tomlfile.Section, key string, dim int) [][]float64 {
	rows := s.Matrix(key)
	s.Check(len(rows) != 1 || len(rows[0]) < 2, key, "is one row, but must be a square matrix; write out a diagonal one too, as in [[2, 0], [0, 3]]")
	s.Check(rows == nil || len(rows) == dim, key, "has %d rows, but hessian has %d", len(rows), dim)
	for i, row := range rows {
		s.Check(len(row) == dim, key, "row %d has %d entries, but the matrix must be %d by %d", i+1, len(row), dim, dim)
		checkMagnitudes(s, key, row...)
	}
	return rows
}

// readPoint returns a vector of a decision's length, or nil if the key is absent.
func readPoint(s tomlfile.Section, key string, dim int) []float64 {
	point := s.Vector(key)
	s.Check(point == nil || len(point) == dim, key, "has %d entries, but a decision has %d", len(point), dim)
	checkMagnitudes(s, key, point...)
	return point
}

func readNonnegative(s tomlfile.Section, key string) float64 {
	value := s.Number(key, 0)
	s.Check(value >= 0, key, "must not be negative, but is %g", value)
	checkMagnitudes(s, key, value)
	return value
}

func checkMagnitudes(s tomlfile.Section, key string, values ...float64) {
	if i := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v) > maxMagnitude && !math.IsInf(v, 0) }); i >= 0 {
		s.Check(false, key, "%g is beyond the limit of %g", values[i], maxMagnitude)
	}
}

// Format returns the problem file of a [sim.Quadratic] loss on a [sim.Location]
// map. The file's noise is Gaussian, with the covariance of the problem's own,
// and it leaves out a constant added to the loss.
func Format(p sim.Problem) ([]byte, error) {
	loss, isQuadratic := p.Loss.(sim.Quadratic)
	outcomes, isLocation := p.Map.(sim.Location)
	penalty, isPenalty := p.Penalty()
	if !isQuadratic || !isLocation || !isPenalty {
		return nil, errors.New("only a quadratic loss with a shifting mean and a built-in regularizer has a problem file")
	}
	var file struct {
		Quadratic struct {
			Hessian    [][]float64 `toml:"hessian"`
			Feedback   [][]float64 `toml:"feedback"`
			Mean       []float64   `toml:"mean,omitempty"`
			Covariance [][]float64 `toml:"covariance"`
		} `toml:"quadratic"`
		Regularizer *regularizerTable `toml:"regularizer"`
	}
	q := &file.Quadratic
	q.Hessian, q.Feedback, q.Mean, q.Covariance = loss.Hessian, outcomes.Feedback, outcomes.Mean, outcomes.CovarianceAt(nil)
	for _, row := range q.Covariance { // squaring its root has left a 5 as 5.000000000000001
		for j, v := range row {
			row[j] = numeric.Round(v, 15)
		}
	}
	var err error
	if file.Regularizer, err = formatRegularizer(penalty, p.Dim()); err != nil {
		return nil, err
	}
	source, err := toml.Marshal(file)
	if err != nil {
		return nil, fmt.Errorf("writing the problem: %w", err)
	}
	return source, nil
}
