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
	s := top.Table(string(Quadratic), "hessian", "feedback", "mean", "covariance", "coupling", "outcome_hessian", "outcome_slope", "estimated")
	s.Require("hessian", "feedback")
	decision := extent{len(s.Matrix("hessian")), "hessian"}
	s.Check(decision.n <= maxDimension, "hessian", "has %d rows, over the limit of %d", decision.n, maxDimension)
	outcome := decision
	if s.Has("coupling") && s.Has("outcome_hessian") {
		outcome = extent{len(s.Matrix("outcome_hessian")), "outcome_hessian"}
		s.Check(outcome.n <= maxDimension, "outcome_hessian", "has %d rows, over the limit of %d", outcome.n, maxDimension)
	}
	loss := sim.Quadratic{
		Hessian: readSymmetric(s, "hessian", decision), OutcomeHessian: readSymmetric(s, "outcome_hessian", outcome),
		Coupling: readMatrix(s, "coupling", decision, outcome.n), OutcomeSlope: readVector(s, "outcome_slope", outcome.n, "an outcome"),
	}
	outcomes := sim.Location{Feedback: readMatrix(s, "feedback", outcome, decision.n), Mean: readVector(s, "mean", outcome.n, "an outcome")}
	covariance := readMatrix(s, "covariance", outcome, outcome.n)
	for i, row := range loss.Hessian {
		if i < len(row) {
			s.Check(row[i] == 0 || math.Abs(row[i]) >= minCurvature, "hessian",
				"%g on the diagonal is below the limit of %g, so products with it would round to 0; scale the loss up", row[i], minCurvature)
		}
	}
	p.Estimated = s.Bool("estimated", false)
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
	return nil
}

// An extent is a number of rows, and the key that set it.
type extent struct {
	n   int
	key string
}

// readMatrix returns a matrix of the given size, or nil if the key is absent.
func readMatrix(s tomlfile.Section, key string, height extent, width int) [][]float64 {
	rows := s.Matrix(key)
	s.Check(len(rows) != 1 || len(rows[0]) < 2 || height.n != width, key, "is one row, but must be a square matrix; write out a diagonal one too, as in [[2, 0], [0, 3]]")
	s.Check(rows == nil || len(rows) == height.n, key, "has %d rows, but %s has %d", len(rows), height.key, height.n)
	for i, row := range rows {
		s.Check(len(row) == width, key, "row %d has %d entries, but the matrix must be %d by %d", i+1, len(row), height.n, width)
		checkMagnitudes(s, key, row...)
	}
	return rows
}

func readSymmetric(s tomlfile.Section, key string, size extent) [][]float64 {
	rows := readMatrix(s, key, size, size.n)
	if rows != nil && s.Err() == nil { // only symmetry is left to check
		err := sim.Problem{Loss: sim.Quadratic{Hessian: rows}, Map: sim.Echo{Dim: size.n}}.Validate()
		s.Check(err == nil, key, "%v", err)
	}
	return rows
}

// readPoint returns a vector of a decision's length, or nil if the key is absent.
func readPoint(s tomlfile.Section, key string, dim int) []float64 {
	return readVector(s, key, dim, "a decision")
}

func readVector(s tomlfile.Section, key string, length int, kind string) []float64 {
	v := s.Vector(key)
	s.Check(v == nil || len(v) == length, key, "has %d entries, but %s has %d", len(v), kind, length)
	checkMagnitudes(s, key, v...)
	return v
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
			Hessian        [][]float64 `toml:"hessian"`
			Coupling       [][]float64 `toml:"coupling,omitempty"`
			OutcomeHessian [][]float64 `toml:"outcome_hessian,omitempty"`
			OutcomeSlope   []float64   `toml:"outcome_slope,omitempty"`
			Feedback       [][]float64 `toml:"feedback"`
			Mean           []float64   `toml:"mean,omitempty"`
			Covariance     [][]float64 `toml:"covariance"`
		} `toml:"quadratic"`
		Regularizer *regularizerTable `toml:"regularizer"`
	}
	q := &file.Quadratic
	q.Hessian, q.Feedback, q.Mean, q.Covariance = loss.Hessian, outcomes.Feedback, outcomes.Mean, outcomes.CovarianceAt(nil)
	q.Coupling, q.OutcomeHessian, q.OutcomeSlope = loss.Coupling, loss.OutcomeHessian, loss.OutcomeSlope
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
