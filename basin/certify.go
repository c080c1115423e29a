package basin

import (
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/basin/internal/region"
	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// Certify proves a region of attraction for each attracting equilibrium of a
// flow, in the order of [System.Equilibria].
func (s *System) Certify(ctx context.Context, kind flow.Kind) ([]Attractor, error) {
	found, err := s.search(ctx, kind)
	if err != nil {
		return nil, err
	}
	c := &certifier{System: s, kind: kind, velocity: s.flows[kind].velocity(), found: found, roots: attracting(found)}
	c.attractors, c.ellipsoids = make([]Attractor, len(c.roots)), make([]*region.Ellipsoid, len(c.roots))
	if err := parallel.For(ctx, len(c.roots), 0, func(ctx context.Context, _, k int) error { return c.surround(ctx, k) }); err != nil {
		return nil, err
	}
	if s.Dim() == 2 && slices.ContainsFunc(c.attractors, func(a Attractor) bool { return a.Ellipsoid != nil }) {
		if err := c.grow(ctx); err != nil {
			return nil, err
		}
	}
	return c.attractors, nil
}

type certifier struct {
	*System
	kind     flow.Kind
	velocity *enclose.Formulas
	found    roots.Result

	// One of each for every attractor.
	roots      []roots.Root
	attractors []Attractor
	ellipsoids []*region.Ellipsoid
}

// surround certifies an interval or an ellipsoid about the k-th attractor.
func (c *certifier) surround(ctx context.Context, k int) error {
	root, a, field := c.roots[k], &c.attractors[k], c.velocity.NewField()
	*a = Attractor{
		Equilibrium: equilibriumOf(root), Evidence: c.Evidence(),
		Radius: number.Undefined(), Theorem1Radius: number.Undefined(), SharpRadius: number.Undefined(),
	}
	budget := 2 * c.budget(c.velocity) / max(len(c.roots), 2)
	// A quadrature is accurate only on the domain, so it says nothing of the whole space.
	a.Global = root.Doubt == "" && a.Evidence == Proved && region.Global(field, root.Box, c.domain)
	switch {
	case a.Global:
		a.Radius = number.Float(region.Reach(a.X, c.domain))
		if c.Dim() == 1 {
			a.Interval = &c.Domain()[0]
		}
	case c.Dim() == 1:
		if a.Evidence == Numeric {
			budget = 0
		}
		stretch, err := region.OnLine(ctx, field, c.found, root, c.domain, budget)
		if err != nil {
			return err
		}
		if stretch.Interval.Within(root.Box[0]) {
			a.Unknown = "it lies in a part of the domain that could not be decided"
			return nil
		}
		a.Interval, a.Radius = &[2]float64{stretch.Interval.Lo, stretch.Interval.Hi}, number.Float(stretch.Radius)
	default:
		e, err := region.Around(ctx, field, root.Box, c.domain, budget)
		if e == nil || err != nil {
			a.Unknown = "no neighborhood of it could be shown to contract"
			return err
		}
		axes := slices.Collect(slices.Chunk(e.Axes.RawMatrix().Data, c.Dim()))
		c.ellipsoids[k], a.Ellipsoid, a.Radius = e, &Ellipsoid{e.Center, axes, e.Level}, number.Float(e.Radius())
	}
	return nil
}

// grow adds cells to the ellipses of a planar system.
func (c *certifier) grow(ctx context.Context) error {
	simulation := c.newSimulation(c.kind, c.attractors, 1)
	simulation.Relative = 1e-4 // enough for a hint
	hint := func(starts [][]float64) ([]region.Hint, error) {
		ends, err := simulation.Ends(ctx, starts, simulation.horizon)
		hints := make([]region.Hint, len(ends))
		for i, end := range ends {
			hints[i] = region.Hint{Ellipsoid: simulation.fate(end.X), Time: end.Time}
			if k := hints[i].Ellipsoid; k >= 0 && c.ellipsoids[k] == nil {
				hints[i].Ellipsoid = -1
			}
		}
		return hints, err
	}
	grid, err := region.Grow(ctx, c.velocity.NewField(), c.ellipsoids, c.domain, hint, 2*c.budget(c.velocity))
	if err != nil {
		return err
	}
	for k, cells := range grid.Cells() {
		a := &c.attractors[k]
		for _, cell := range cells {
			a.Cells = append(a.Cells, boxOf(cell))
		}
		if len(cells) > 0 {
			a.Radius = max(a.Radius, number.Float(grid.Radius(k)))
		}
	}
	return nil
}
