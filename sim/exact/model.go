package exact

import (
	"fmt"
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
	coupling  dense.Matrix // B
	curvature dense.Matrix // H + λI
	feedback  dense.Matrix // A
	noise     dense.Matrix // the covariance of ξ; empty if that is zero
	ridge     float64      // λ
	drift     dense.Matrix // a column; zero when the center is an equilibrium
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
	m := model{
		dim: len(center), coupling: dense.FromRows(loss.Expanded().Coupling), curvature: dense.FromRows(loss.Hessian),
		feedback: dense.FromRows(location.Feedback), ridge: penalty.Ridge, drift: dense.New(len(center), 1),
	}
	m.curvature.AddDiagonal(m.ridge)
	if noise := dense.FromRows(location.CovarianceAt(center)); noise.Trace() > 0 {
		m.noise = noise
	}

	mean, origin := make([]float64, m.feedback.Rows), make([]float64, m.dim)
	location.MeanAt(mean, center)
	copy(origin, penalty.Origin)
	loss.Gradient(m.drift.Data, center, mean)
	sizes := make([]float64, len(mean)) // of the terms in each coordinate of z
	for j, a := range location.Feedback {
		sizes[j] = math.Abs(mean[j]) + absoluteDot(a, center)
	}
	rounding := true
	for i, h := range loss.Hessian {
		m.drift.Data[i] += float64(m.ridge * (center[i] - origin[i]))
		size := absoluteDot(h, center) + absoluteDot(m.coupling.Row(i), sizes) + float64(m.ridge*(math.Abs(center[i])+math.Abs(origin[i])))
		rounding = rounding && math.Abs(m.drift.Data[i]) <= 0x1p-46*size
	}
	if rounding { // so that errors decay to zero, not to the center's last digit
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
	system := m.coupling.Times(m.feedback).Scaled(-1)
	system.AddBlock(0, 0, 1, m.curvature)
	x := m.drift.Scaled(-1)
	if !system.Solve(x) {
		return nil, theory.Require(false, "a unique equilibrium: H(I - A) + ridge I invertible")
	}
	return x.Data, nil
}

// A rule is the basic step of a method from a point e, on a sample drawn at u:
//
//	e⁺ − e = decay·e + gain·(B(Au + ξ) − drift).
type rule struct {
	decay, gain dense.Matrix
}

// rule returns step number t, counting from 0, of an unwrapped method.
func (m model) rule(method sim.Method, t int, eta float64) (rule, error) {
	rounds := float64(t + 1)
	switch method := method.(type) {
	case sim.SG, sim.RGD, sim.ASG:
		return m.explicit(eta / (1 + float64(eta*m.ridge))), nil
	case sim.OnlineProxGradient:
		return m.explicit(1 / (float64(method.Alpha*rounds) + m.ridge)), nil
	case sim.FTRL: // the iterate is affine in the running mean, so it can stand for it
		return m.explicit(1 / ((method.Alpha + m.ridge) * rounds)), nil
	case sim.DualAveraging:
		return m.explicit(1 / (m.ridge * rounds)), nil
	case sim.StochasticProxPoint, sim.ProxPoint:
		return m.implicit(1 / eta)
	case sim.RepeatedMinimization:
		return m.implicit(0)
	case sim.Clipped:
		return rule{}, theory.Require(false, "a linear step for exact moments, which the clipped model does not take")
	}
	return rule{}, theory.Require(false, fmt.Sprintf("a built-in method for exact moments, not %T", method))
}

// explicit is a gradient step on the loss plus the ridge.
func (m model) explicit(length float64) rule {
	return rule{m.curvature.Scaled(-length), dense.Scalar(m.dim, length)}
}

// implicit minimizes the loss and the ridge plus pull·|e⁺ − e|²/2.
func (m model) implicit(pull float64) (rule, error) {
	h := m.curvature.Clone()
	h.AddDiagonal(pull)
	gain, invertible := h.Inverse()
	if !invertible || !h.Cholesky() {
		return rule{}, theory.Require(false, "a unique minimizer in each step: alpha + ridge + 1/eta > 0")
	}
	if pull == 0 {
		return rule{dense.Scalar(m.dim, -1), gain}, nil
	}
	return rule{gain.Times(m.curvature).Scaled(-1), gain}, nil
}
