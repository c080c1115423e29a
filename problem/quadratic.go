package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

func (p *Problem) readQuadratic(top section) error {
	s := top.table(string(Quadratic), "hessian", "feedback", "mean", "covariance")
	s.require("hessian", "feedback")
	dim := len(s.matrix("hessian"))
	s.check(dim <= maxDimension, "hessian", "has %d rows, over the limit of %d", dim, maxDimension)
	loss := sim.Quadratic{Hessian: s.square("hessian", dim)}
	outcomes := sim.Location{Feedback: s.square("feedback", dim), Mean: s.point("mean", dim)}
	covariance := s.square("covariance", dim)
	if s.err != nil {
		return s.err
	}
	if covariance != nil {
		var err error
		if outcomes.Scale, err = sim.Root(covariance); err != nil {
			return s.errorf("covariance", "%w", err)
		}
	}
	p.Loss, p.Map = loss, outcomes
	if err := p.Validate(); err != nil { // only symmetry is left to check
		return s.errorf("hessian", "%w", err)
	}
	return nil
}

// square returns a matrix of the Hessian's size, or nil if the key is absent.
func (s section) square(key string, dim int) [][]float64 {
	rows := s.matrix(key)
	s.check(len(rows) != 1 || len(rows[0]) < 2, key, "is one row, but must be a square matrix; write out a diagonal one too, as in [[2, 0], [0, 3]]")
	s.check(rows == nil || len(rows) == dim, key, "has %d rows, but hessian has %d", len(rows), dim)
	for i, row := range rows {
		s.check(len(row) == dim, key, "row %d has %d entries, but the matrix must be %d by %d", i+1, len(row), dim, dim)
		s.checkMagnitudes(key, row...)
	}
	return rows
}

// point returns a vector of a decision's length, or nil if the key is absent.
func (s section) point(key string, dim int) []float64 {
	point := s.vector(key)
	s.check(point == nil || len(point) == dim, key, "has %d entries, but a decision has %d", len(point), dim)
	s.checkMagnitudes(key, point...)
	return point
}

func (s section) checkMagnitudes(key string, values ...float64) {
	if i := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v) > maxMagnitude && !math.IsInf(v, 0) }); i >= 0 {
		s.check(false, key, "%g is beyond the limit of %g", values[i], maxMagnitude)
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
