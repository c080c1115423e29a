package audit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

// A suspicion learns, from the steps so far, where the next ones are likeliest to
// differ from the method's. Directions are too many to test one by one, and a bet
// on a direction that the past chose is as fair as any other.
type suspicion struct {
	// basis has a row for each direction. Along them the method's noise is
	// uncorrelated and of one size, and the logged noise ascends.
	basis     dense.Matrix
	lengths   []float64    // of its rows
	stretch   float64      // its norm
	precision dense.Matrix // turns a drift into the direction that best reveals it
	drift     dense.Matrix // predicts the logged step's departure from its features

	steps, due      int
	drawn, logged   dense.Matrix // sums of the departures' outer products
	gram, responses dense.Matrix // the normal equations of drift
	column          []float64
}

func newSuspicion(dim, features int) *suspicion {
	s := &suspicion{
		drift: dense.New(dim, features), due: 8, column: make([]float64, dim), lengths: make([]float64, dim),
		drawn: dense.New(dim, dim), logged: dense.New(dim, dim), gram: dense.New(features, features), responses: dense.New(dim, features),
	}
	s.setBasis(dense.Scalar(dim, 1))
	return s
}

func (s *suspicion) setBasis(basis dense.Matrix) {
	s.basis, s.precision = basis, basis.Transposed().Times(basis)
	s.stretch = spectrum.Norm(basis)
	for i := range s.lengths {
		s.lengths[i] = norm(basis.Row(i))
	}
}

// note takes a field of departures, scaled to a length of about 1, in which
// anything below blur may be rounding.
func (s *suspicion) note(departures dense.Matrix, features []float64, blur float64) {
	const sampled = 3 // rivals, which is enough beside one logged step
	pick := func(j int) []float64 {
		for i := range s.column {
			s.column[i] = departures.Data[i*field+j]
		}
		return s.column
	}
	for j := range sampled {
		s.drawn.AddOuter(1.0/sampled, pick(j))
	}
	s.drawn.AddDiagonal(min(blur*blur, 1) + 1e-14)
	s.logged.AddOuter(1, pick(rivals))
	s.gram.AddOuter(1, features)
	for i, departure := range s.column {
		floats.AddScaled(s.responses.Row(i), departure, features)
	}
	if s.steps++; s.steps == s.due {
		s.due += s.due / 2
		s.learnNoise()
		s.learnDrift()
	}
}

// learnNoise solves the generalized eigenproblem of the two scatters.
func (s *suspicion) learnNoise() {
	variances, whiten, ok := spectrum.Symmetric(s.drawn)
	if !ok || !(variances[0] > 0) {
		return
	}
	for i, variance := range variances {
		floats.Scale(math.Sqrt(float64(s.steps)/variance), whiten.Row(i))
	}
	if _, turn, ok := spectrum.Symmetric(whiten.Times(s.logged).Times(whiten.Transposed())); ok {
		s.setBasis(turn.Times(whiten))
	}
}

// learnDrift regresses the departures on the features, with a slight ridge.
func (s *suspicion) learnDrift() {
	gram, solution := s.gram.Clone(), s.responses.Transposed()
	for i := range gram.Rows {
		gram.Row(i)[i] += 1e-6*gram.Row(i)[i] + 1e-200
	}
	if gram.Solve(solution) {
		s.drift = solution.Transposed()
	}
}
