package sim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// TwoStage fits a model of the response and minimizes its risk, after Miller,
// Perdomo and Zrnic. A round deploys the start plus δe₁, …, δeₙ, and then minus
// them. The iterate is a local minimizer of the risk under z = μ̂ + Âx + noise,
// fitted by least squares to the whole rounds so far.
//
// It refits after each of the first 64 rounds, and then whenever their number has
// grown by a 64th. Where the fitted risk has no minimizer, the iterate stays.
type TwoStage probing

// Steps implements [Seeker]. The method has no step size.
func (TwoStage) Steps(_, _ float64) Schedule { return Constant(1) }

// Probe implements [Seeker].
func (m TwoStage) Probe() float64 { return m.Delta }

// Start implements [Method].
func (m TwoStage) Start(p Problem, s *State) (Stepper, error) {
	decision, outcome := p.Map.Dims()
	model, err := newFittedRisk(p, s)
	if err = cmp.Or(err, theory.RequirePositive("delta", m.Delta)); err != nil {
		return nil, err
	}
	d := &designed{
		deployment: deployment{state: s}, delta: m.Delta, model: model, solver: newMinimizer(model, p.Regularizer, decision),
		center: slices.Clone(s.X), probe: make([]float64, len(s.X)), due: 1,
		means: dense.New(2*decision, outcome*s.Width), counts: make([]float64, 2*decision),
		change: make([]float64, outcome*s.Width), squares: make([]float64, outcome*s.Width),
	}
	if m.Inside {
		p.confinement(m.Delta).Proxes(s.Width)(d.center, 1)
	}
	return d, nil
}

type designed struct {
	deployment

	delta  float64
	model  *fittedRisk
	solver *minimizer

	center, probe []float64
	next          int // the probe to deploy
	rounds, due   int // done, and before the next fit

	means           dense.Matrix // a block of outcomes for each probe
	counts          []float64
	change, squares []float64 // the latter about the probes' means
}

func (d *designed) Query(float64) []float64 {
	n := d.means.Rows / 2
	copy(d.probe, d.center)
	axis := row(d.probe, d.state.Width, d.next%n)
	vec.Linear(axis, 1, axis, math.Copysign(d.delta, float64(n-d.next)-0.5))
	return d.probe
}

func (d *designed) Update(ctx context.Context, z []float64, _ float64) error {
	d.counts[d.next]++
	mean, share := d.means.Row(d.next), 1/d.counts[d.next]
	vec.Sub(d.change, z, mean)
	vec.AddScaled(mean, mean, share, d.change)
	vec.Mul(d.change, d.change, d.change)
	vec.AddScaled(d.squares, d.squares, 1-share, d.change)
	if d.add() == 0 {
		return nil
	}
	if d.next = (d.next + 1) % d.means.Rows; d.next > 0 {
		return nil
	}
	if d.rounds++; d.rounds < d.due {
		return nil
	}
	d.due = d.rounds + max(d.rounds/64, 1)
	return d.refit(ctx)
}

// refit needs no solve for the model, since the probes are orthogonal.
func (d *designed) refit(ctx context.Context) error {
	s, model, n := d.state, d.model, d.means.Rows/2
	x, spare := newLane(n, s.Width), max(vec.Sum(d.counts)-float64(2*n), 1)
	for k := range s.Width {
		lane{model.center, s.Width}.read(d.center, k)
		for j := range model.mean {
			model.mean[j] = 0
			for i := range n {
				plus, minus := d.means.Row(i)[j*s.Width+k], d.means.Row(n + i)[j*s.Width+k]
				model.mean[j] += (plus + minus) / float64(2*n)
				model.feedback.Row(j)[i] = (plus - minus) / (2 * d.delta)
			}
		}
		model.deviation = math.Sqrt(d.squares[k] / spare)
		// Down an unbounded risk the solver fails, or runs until it overflows.
		if err := d.solver.minimize(ctx, x.read(s.X, k), nil, math.Inf(1)); err == nil && !beyondLimit(distance2(x.vector, model.center)) {
			x.write(s.X, k)
		} else if math.IsNaN(vec.Sum(model.mean)) { // a probe had no outcome, which must not pass for a run that stays
			vec.Fill(x.vector, math.NaN())
			x.write(s.X, k)
		}
	}
	return ctx.Err()
}

// A fittedRisk is the performative risk under z = mean + feedback·(x − center) +
// noise, as a loss that ignores its outcome.
type fittedRisk struct {
	Loss // only its gradients are used

	center, mean []float64
	feedback     dense.Matrix
	deviation    float64 // of a scalar outcome

	nodes    []node // of the noise
	inX, inZ func(g, x, z []float64)

	term, z, slope []float64
}

type node struct{ position, weight float64 }

func newFittedRisk(p Problem, s *State) (*fittedRisk, error) {
	decision, outcome := p.Map.Dims()
	f := &fittedRisk{
		Loss: p.Loss, center: make([]float64, decision), mean: make([]float64, outcome), feedback: dense.New(outcome, decision),
		nodes: []node{{0, 1}}, term: make([]float64, decision), z: make([]float64, outcome), slope: make([]float64, outcome),
	}
	// Noise moves the minimizer only where the loss's gradient is not affine in z.
	_, affine := asAffineLoss(p.Loss)
	if _, binary := p.Map.(Bernoulli); !affine && !binary && outcome == 1 {
		f.nodes = []node{{-math.Sqrt(3), 1.0 / 6}, {0, 2.0 / 3}, {math.Sqrt(3), 1.0 / 6}} // Gauss–Hermite
	}
	var err error
	f.inX, f.inZ, err = p.modelGradients(s, 1)
	return f, err
}

func (f *fittedRisk) Gradient(g, x, _ []float64) {
	clear(g)
	for _, node := range f.nodes {
		for j := range f.z {
			f.z[j] = f.mean[j] + dotDifference(f.feedback.Row(j), x, f.center) + float64(node.position*f.deviation)
		}
		f.inX(f.term, x, f.z)
		f.inZ(f.slope, x, f.z)
		for j, slope := range f.slope {
			vec.AddScaled(f.term, f.term, slope, f.feedback.Row(j))
		}
		vec.AddScaled(g, g, node.weight, f.term)
	}
}
