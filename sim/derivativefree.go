package sim

import (
	"cmp"
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// DerivativeFree is the method of Flaxman, Kalai and McMahan, as Miller, Perdomo
// and Zrnic use it. With u uniform on the unit sphere in n dimensions,
//
//	y  = x + δu,  z ~ D(y)
//	x⁺ = prox_{ηr}(x − η(n/δ)·ℓ(y, z)·u).
//
// The step is unbiased where the performative risk is quadratic. Its noise grows
// with the loss, so the method needs a box or ball.
type DerivativeFree probing

// Steps implements [Seeker]. Step t = 1, 2, … has the size 1/(least·(t + 1)).
func (DerivativeFree) Steps(least, _ float64) Schedule { return Decaying{Scale: 1 / least, Offset: 2} }

// Probe implements [Seeker].
func (m DerivativeFree) Probe() float64 { return m.Delta }

// Start implements [Method].
func (m DerivativeFree) Start(p Problem, s *State) (Stepper, error) {
	r, isPenalty := p.Penalty()
	err := cmp.Or(theory.RequirePositive("delta", m.Delta), theory.Require(!isPenalty || numeric.Finite(r.Reach(p.Dim())), "a bounded box or a ball"))
	d := &onePoint{
		deployment: deployment{state: s}, delta: m.Delta, values: p.values(s.Width), prox: p.proxes(s.Width),
		deltas: slices.Repeat([]float64{m.Delta}, s.Width),
		probe:  make([]float64, len(s.X)), losses: make([]float64, s.Width), scratch: make([]float64, s.Width),
	}
	if d.deployed = d.probe; m.Inside {
		d.deployed, d.confine = make([]float64, len(s.X)), p.confinement(0).Proxes(s.Width)
	}
	return d, err
}

type onePoint struct {
	deployment

	delta         float64
	values        func(values, x, z []float64)
	prox, confine func(x []float64, eta float64)

	probe, deployed         []float64 // x + δu, and its projection if there is one
	deltas, losses, scratch []float64 // one value a replica
}

func (d *onePoint) Query(float64) []float64 {
	if s := d.state; d.rows == 0 && s.Random != nil {
		s.Random.Normals(d.probe)
		vec.ColumnDots(d.scratch, d.probe, d.probe)
		if len(d.probe) == s.Width { // a single draw can be 0
			vec.Linear(d.scratch, 1, d.scratch, 0x1p-1000)
		}
		vec.Sqrt(d.scratch, d.scratch)
		vec.Div(d.scratch, d.deltas, d.scratch)
		vec.CombineColumns(d.probe, d.scratch, d.probe, 1, s.X)
		if d.confine != nil {
			copy(d.deployed, d.probe)
			d.confine(d.deployed, 1)
		}
	}
	return d.deployed
}

func (d *onePoint) Update(_ context.Context, z []float64, eta float64) error {
	s := d.state
	if s.Random == nil {
		return theory.Require(false, "a random stream, from which the method draws its directions")
	}
	d.accumulate(d.losses, d.scratch, d.values, d.deployed, z)
	if rows := d.add(); rows > 0 {
		vec.Scale(d.losses, -eta*float64(len(s.X)/s.Width)/(d.delta*d.delta*rows), d.losses)
		vec.Sub(d.probe, d.probe, s.X)
		vec.CombineColumns(s.X, d.losses, d.probe, 1, s.X)
		d.prox(s.X, eta)
	}
	return nil
}
