package gen

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Feedback and noise are drawn as they act on the gradient, where their sizes
// are γβ and σ. A planted loss says how to get from there to outcomes.
type plantedLoss struct {
	sim.Loss

	// toOutcome maps a fall of the gradient to the change of z that causes it.
	toOutcome dense.Matrix
}

// plant builds a problem of any family but the logistic around its equilibrium.
func (in Instance) plant(r sim.Penalty) (p sim.Problem, equilibrium []float64, err error) {
	anchor := padded(in.Anchor, in.Dim)
	floats.Add(anchor, padded(in.Origin, in.Dim))
	equilibrium = padded(anchor, in.Dim)
	r.Prox(equilibrium, 1/in.Alpha)

	// At the equilibrium the mean gradient has to be α(x̄ − anchor), whose negative
	// is a subgradient of r. The gradient is affine in z, which gives z's mean.
	loss := in.loss(equilibrium)
	excess, mean := make([]float64, in.Dim), make([]float64, in.Dim)
	pivot := in.neutralOutcome(equilibrium)
	loss.Gradient(excess, equilibrium, pivot)
	for i := range excess {
		excess[i] -= in.Alpha * (equilibrium[i] - anchor[i])
	}
	loss.toOutcome.Apply(mean, excess)
	floats.Add(mean, pivot)

	p = sim.Problem{Loss: loss.Loss, Regularizer: r}
	if general, ok := loss.Loss.(sim.Quadratic); ok && general.General() {
		p.Loss = in.tilted(general, equilibrium, mean)
	}
	if in.Family == Reweighted {
		p.Map, err = in.reweighted(loss, equilibrium, mean)
		return p, equilibrium, err
	}
	location, err := in.location(loss, equilibrium, mean)
	if in.NoiseGrowth > 0 {
		p.Loss, location = sim.Scattered{Base: p.Loss, Center: equilibrium}, in.scattered(location)
	}
	if p.Map = location; len(in.Folds) > 0 {
		p.Map = in.folded(location, equilibrium)
	}
	return p, equilibrium, err
}

// scattered adds the coordinate of the outcome that a [sim.Scattered] loss reads.
func (in Instance) scattered(m sim.Location) sim.Location {
	scale := dense.New(in.Dim+1, in.Dim+1)
	for i, row := range m.Scale {
		copy(scale.Row(i), row)
	}
	scale.Row(in.Dim)[in.Dim] = math.Sqrt(in.NoiseGrowth)
	m.Mean, m.Feedback, m.Scale = append(m.Mean, 0), append(m.Feedback, make([]float64, in.Dim)), scale.ToRows()
	return m
}

// neutralOutcome returns the z at which the loss's quadratic part is least at x.
// Solving for the mean from there keeps κ out of its rounding error.
func (in Instance) neutralOutcome(x []float64) []float64 {
	if in.Family == NonQuadratic {
		return floats.ScaleTo(make([]float64, in.Dim), in.Alpha, x)
	}
	return x
}

func (in Instance) loss(equilibrium []float64) plantedLoss {
	axes, smoothness := rotation(in.Dim, in.Axes), in.Constants().L
	if in.Family == NonQuadratic {
		bend, center := padded(in.Bend, in.Dim), make([]float64, in.Dim)
		floats.Add(bend, equilibrium)
		axes.Apply(center, bend)
		return plantedLoss{sim.NonQuadratic{
			Alpha: in.Alpha, L: smoothness, Sharpness: in.Sharpness,
			Rotation: axes.ToRows(), Center: center, Huber: in.Huber, Offset: in.Offset,
			Knots: in.Knots, Curvatures: in.Curvatures,
		}, dense.Scalar(in.Dim, 1)}
	}
	eigenvalues, reciprocals := filled(in.Dim, in.Alpha), filled(in.Dim, 1)
	for i, relative := range in.Spectrum {
		eigenvalues[i+1] *= relative
	}
	eigenvalues[in.Dim-1] = smoothness
	floats.Div(reciprocals, eigenvalues)
	loss := sim.Quadratic{Hessian: symmetric(axes, eigenvalues).ToRows(), Offset: in.Offset}
	if in.Family != General {
		return plantedLoss{loss, symmetric(axes, reciprocals)}
	}
	couplings := filled(in.Dim, 1)
	copy(couplings, in.Couplings)
	floats.Scale(in.Alpha, couplings)
	floats.DivTo(reciprocals, filled(in.Dim, 1), couplings)
	loss.Coupling = diagonal(couplings).ToRows()
	loss.OutcomeHessian = symmetric(rotation(in.Dim, in.OutcomeAxes), in.OutcomeSpectrum).Scaled(in.Alpha).ToRows()
	return plantedLoss{loss, diagonal(reciprocals)}
}

// tilted solves for the c that gives the loss its gradient in z at the equilibrium.
func (in Instance) tilted(loss sim.Quadratic, equilibrium, mean []float64) sim.Quadratic {
	slope := make([]float64, in.Dim)
	loss.OutcomeGradients()(slope, equilibrium, mean)
	floats.Scale(-1, slope)
	floats.AddScaled(slope, in.Alpha, padded(in.Tilt, in.Dim))
	loss.OutcomeSlope = slope
	return loss
}

// location returns the map z = μ + Ax + ξ with the given mean at the equilibrium.
func (in Instance) location(loss plantedLoss, equilibrium, mean []float64) (sim.Location, error) {
	gains := filled(in.Dim, 1)
	if largest(in.Gains) > 0 {
		gains = divided(in.Gains, largest(in.Gains))
	}
	floats.Scale(in.Constants().GammaBeta, gains)
	feedback := loss.toOutcome.Times(rotation(in.Dim, in.Turns).Times(diagonal(gains)))
	response := make([]float64, in.Dim)
	feedback.Apply(response, equilibrium)
	m := sim.Location{Mean: floats.SubTo(response, mean, response), Feedback: feedback.ToRows()}
	if in.Sigma2+in.NoiseGrowth == 0 {
		return m, nil
	}

	deviations := along(in.Spread, in.Dim, math.Sqrt(in.Sigma2))
	switch in.Noise {
	case Rademacher:
		m.Noise = sim.Rademacher{}
	case Uniform:
		m.Noise = sim.Uniform{}
	case Laplace:
		m.Noise = sim.Laplace{}
	case Student:
		m.Noise = sim.Student{Degrees: 5}
	case Discrete:
		weights := probabilities(in.Weights)
		variance := 0.0
		in.eachPair(func(i, j int, distance float64) { variance += weights[i] * weights[j] * distance * distance })
		if err := theory.Require(variance > 0, "two different atoms of positive weight"); err != nil {
			return m, err
		}
		m.Noise, deviations = sim.Discrete{Atoms: in.Atoms, Weights: weights}, filled(in.Dim, math.Sqrt(in.Sigma2/variance))
	}
	m.Scale = loss.toOutcome.Times(diagonal(deviations)).ToRows()
	return m, nil
}

// reweighted returns the map on fixed atoms with the given mean at the
// equilibrium. In the gradient's metric σ² is half the atoms' squared diameter,
// and γβ the ramp's steepness times the distance between the two laws.
func (in Instance) reweighted(loss plantedLoss, equilibrium, mean []float64) (sim.Reweighted, error) {
	m := sim.Reweighted{
		Atoms: in.Atoms, From: probabilities(in.Weights), To: probabilities(in.Reweights),
		Share: sim.Ramp{Slope: []float64{1}},
	}
	diameter, apart := 0.0, m.W1([]float64{0}, []float64{1})
	in.eachPair(func(_, _ int, distance float64) { diameter = max(diameter, distance) })
	if err := theory.Require(apart > 0, "weights and reweights that give different laws"); err != nil {
		return m, err
	}
	scale := math.Sqrt(2*in.Sigma2) / diameter
	slope := along(in.Slope, in.Dim, in.Constants().GammaBeta/(scale*apart))
	m.Atoms = dense.FromRows(in.Atoms).Times(loss.toOutcome).Scaled(scale).ToRows()
	m.Share = sim.Ramp{Offset: in.Share - floats.Dot(slope, equilibrium), Slope: slope}

	shift := make([]float64, in.Dim)
	m.MeanAt(shift, equilibrium)
	floats.SubTo(shift, mean, shift)
	for _, atom := range m.Atoms {
		floats.Add(atom, shift)
	}
	return m, nil
}

func (in Instance) eachPair(visit func(i, j int, distance float64)) {
	for i, a := range in.Atoms {
		for j, b := range in.Atoms[:i] {
			visit(i, j, floats.Distance(a, b, 2))
		}
	}
}

// logistic builds the strategic problem and solves for its equilibrium. On a ball
// of radius R it has γβ = s(1 + RB/4), where B = max|w_j| + sR.
func (in Instance) logistic(r sim.Penalty) (p sim.Problem, equilibrium []float64, err error) {
	c, bound, radius := in.Constants(), in.featureBound(), in.reach()*in.Ball
	shift, longest := c.GammaBeta/(1+radius*bound/4), 0.0
	for _, atom := range in.Atoms {
		longest = max(longest, norm(atom))
	}
	room := bound - shift*radius
	if err := theory.Require(room >= 0 && longest > 0, "an example that is not 0, and a ball small enough for this rho and kappa",
		theory.Is("ball", in.Ball), theory.Is("rho", in.Rho), theory.Is("kappa", in.Kappa)); err != nil {
		return p, nil, err
	}
	examples, err := sim.NewStrategic(dense.FromRows(in.Atoms).Scaled(room/longest).ToRows(), in.Labels, filled(in.Dim, shift))
	if err != nil {
		return p, nil, err
	}
	p = sim.Problem{Loss: sim.Logistic{Ridge: in.Alpha}, Map: examples, Regularizer: r}
	equilibrium, err = p.Equilibrium(context.Background(), nil) // a few dozen small steps
	if errors.Is(err, sim.ErrNoConvergence) && theory.UniqueEquilibrium(c) != nil {
		// No theory promises that a solver finds this one.
		err = fmt.Errorf("%w: %w", theory.Require(false, "an equilibrium that the solver finds"), err)
	}
	return p, equilibrium, err
}
