package exact

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A model is a problem in the error e = x − center. The gradient of the loss
// plus the ridge, at e with a sample drawn at u, is
//
//	(H + λI)e − B(Au + ξ) + drift.
type model struct {
	dim       int
	hessian   dense.Matrix // H
	curvature dense.Matrix // H + λI
	response  dense.Matrix // −BA
	noise     dense.Matrix // the covariance of Bξ; empty if that is zero
	ridge     float64      // λ
	pull      []float64    // the ridge's gradient at the center
	drift     dense.Matrix // a column
	balanced  bool         // the center is an equilibrium, so the drift is zero
}

// newModel describes a valid problem around a center.
func newModel(p sim.Problem, center []float64) (model, error) {
	loss, isQuadratic := p.Loss.(sim.Quadratic)
	location, isLocation := p.Map.(sim.Location)
	penalty, isPenalty := p.Penalty()
	if !isQuadratic || !isLocation || p.Risk != nil {
		return model{}, theory.Require(false, "a quadratic loss with linear feedback for exact moments")
	}
	if !isPenalty || !penalty.Linear() {
		return model{}, theory.Require(false, "a regularizer that is at most a ridge for exact moments")
	}
	coupling, feedback := dense.FromRows(loss.Expanded().Coupling), dense.FromRows(location.Feedback)
	m := model{
		dim: len(center), hessian: dense.FromRows(loss.Hessian), curvature: dense.FromRows(loss.Hessian),
		response: coupling.Times(feedback).Scaled(-1), ridge: penalty.Ridge, pull: make([]float64, len(center)),
		drift: dense.New(len(center), 1), balanced: true,
	}
	m.curvature.AddDiagonal(m.ridge)
	if noise := dense.FromRows(location.CovarianceAt(center)); noise.Trace() > 0 {
		m.noise = coupling.Times(noise).Times(coupling.Transposed())
	}

	mean, origin := make([]float64, feedback.Rows), make([]float64, m.dim)
	location.MeanAt(mean, center)
	copy(origin, penalty.Origin)
	loss.Gradient(m.drift.Data, center, mean)
	sizes := make([]float64, len(mean)) // of the terms in each coordinate of z
	for j, a := range location.Feedback {
		sizes[j] = math.Abs(mean[j]) + absoluteDot(a, center)
	}
	for i, h := range loss.Hessian {
		m.pull[i] = float64(m.ridge * (center[i] - origin[i]))
		m.drift.Data[i] += m.pull[i]
		size := absoluteDot(h, center) + absoluteDot(coupling.Row(i), sizes) + float64(m.ridge*(math.Abs(center[i])+math.Abs(origin[i])))
		m.balanced = m.balanced && math.Abs(m.drift.Data[i]) <= 0x1p-46*size
	}
	if m.balanced { // so that errors decay to zero, not to the center's last digit
		clear(m.drift.Data)
	}
	return m, nil
}

func absoluteDot(a, b []float64) float64 {
	sum := 0.0
	for i, v := range a {
		sum += math.Abs(float64(v * b[i]))
	}
	return sum
}

// Equilibrium returns the solution of (H − BA + λI)x = Bμ + λ·Origin. If that
// has none or many, the error matches [theory.ErrHypothesis].
func Equilibrium(p sim.Problem) ([]float64, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	m, err := newModel(p, make([]float64, p.Dim()))
	if err != nil {
		return nil, err
	}
	system := m.response
	system.AddBlock(0, 0, 1, m.curvature)
	x := m.drift.Scaled(-1)
	if !system.Solve(x) {
		return nil, theory.Require(false, "a unique equilibrium: H(I - A) + ridge I invertible")
	}
	return x.Data, nil
}
