package basin

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin/internal/curvature"
	"github.com/loopcheck/loopcheck/basin/internal/region"
	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// MaxAnalyzed is how many minimizers, those of least risk, get the paper's analysis.
const MaxAnalyzed = 32

// A Minimizer is a local minimizer x* of the performative risk, with what the
// theorems of Dong, Zhang and Ratliff say about the flow near it.
type Minimizer struct {
	X    []float64    `json:"x"`
	Risk number.Float `json:"risk"`

	ByRadius []Constants `json:"by_radius"`
	Theorem1 Guarantee   `json:"theorem1"` // with the corrected condition on δ
	Sharp    Guarantee   `json:"sharp"`    // see [attraction.SharpTheorem1]
	// AlignedRadius is that of the largest ball about X, up to the last of
	// ByRadius, on which Theorem 2's alignment holds. The theorem applies if it is positive.
	AlignedRadius number.Float `json:"aligned_radius"`
}

// Constants are the tightest ones of [attraction.Constants] on one ball, with
// δ1 = 0 and δ2 = |g(x*)|. Assumption 1 fails there unless C1 and C3 are positive.
type Constants struct {
	Radius  float64      `json:"r"`
	C1      number.Float `json:"c1"`
	C2      number.Float `json:"c2"`
	C3      number.Float `json:"c3"`
	C4      number.Float `json:"c4"`
	Epsilon number.Float `json:"eps"`
	Delta   number.Float `json:"delta"`
}

func constantsOf(c attraction.Constants) Constants {
	v := number.Floats([]float64{c.C1, c.C2, c.C3, c.C4, c.Epsilon, c.Delta2})
	return Constants{c.Radius, v[0], v[1], v[2], v[3], v[4], v[5]}
}

// Minimizers finds the local minimizers at which the performative risk is
// stationary, and analyzes the given flow near each. They are the attractors of
// [flow.PRM], so [System.Equilibria] of that flow says whether any may be missing.
func (s *System) Minimizers(ctx context.Context, kind flow.Kind) ([]Minimizer, error) {
	rests, err := s.search(ctx, kind)
	if err != nil {
		return nil, err
	}
	critical, err := s.search(ctx, flow.PRM)
	if err != nil {
		return nil, err
	}
	found := attracting(critical)
	minimizers, byRisk := make([]Minimizer, len(found)), make([]int, len(found))
	for k, root := range found {
		x := root.Box.Simplest()
		minimizers[k], byRisk[k] = Minimizer{X: x, Risk: number.Float(s.risk.Value(x, x)), AlignedRadius: number.Undefined()}, k
	}
	slices.SortStableFunc(byRisk, func(a, b int) int { return cmp.Compare(minimizers[a].Risk, minimizers[b].Risk) })
	err = parallel.For(ctx, len(found), 0, func(ctx context.Context, _, rank int) error {
		m, doubt := &minimizers[byRisk[rank]], found[byRisk[rank]].Doubt
		switch {
		case doubt != "":
			m.Theorem1 = refusal(fmt.Errorf("%w: %s", theory.Require(false, "c1 s^2 <= V <= c2 s^2"), doubt))
		case rank >= MaxAnalyzed:
			m.Theorem1 = refusal(fmt.Errorf("only the %d minimizers of least risk are analyzed", MaxAnalyzed))
		default:
			return s.examine(ctx, kind, m, landmarks(m.X, critical, rests))
		}
		m.Sharp = m.Theorem1
		return nil
	})
	return minimizers, err
}

// examine fills in the paper's analysis of a minimizer. It looks somewhat past
// the nearest other critical point, beyond which no theorem can apply.
func (s *System) examine(ctx context.Context, kind flow.Kind, m *Minimizer, marks curvature.Landmarks) error {
	reach := region.Reach(m.X, s.domain)
	if marks.Critical > 0 {
		reach = min(reach, 1.25*marks.Critical)
	}
	profile, err := curvature.NewProfile(ctx, s.flows[kind].landscape(), m.X, reach, marks)
	if err != nil {
		return err
	}
	const small, regular = 6, 32
	radii := floats.LogSpan(make([]float64, small), reach/4096, reach/64)
	radii = append(radii, floats.Span(make([]float64, regular), reach/regular, reach)...)
	table := make([]attraction.Constants, len(radii))
	for i, radius := range radii {
		if err := ctx.Err(); err != nil {
			return err
		}
		table[i] = profile.Constants(radius)
		m.ByRadius = append(m.ByRadius, constantsOf(table[i]))
	}
	m.Theorem1, m.Sharp = best(ctx, theorem1, profile, table), best(ctx, sharpTheorem1, profile, table)
	m.AlignedRadius = number.Float(s.alignedRadius(ctx, m.X, radii))
	return ctx.Err()
}

// landmarks passes on what the exhaustive searches know, so that the constants
// cannot overlook a narrow feature that holds an equilibrium.
func landmarks(center []float64, critical, rests roots.Result) curvature.Landmarks {
	marks := curvature.Landmarks{Critical: math.Inf(1)}
	distance := func(box interval.Box) float64 { return box.Offset(center).Norm().Lo }
	for _, root := range critical.Roots {
		if d := distance(root.Box); d > 0 {
			marks.Critical = min(marks.Critical, d)
		}
	}
	for _, part := range critical.Undecided {
		if part.Reason != roots.Exhausted { // about which nothing is known either way
			marks.Points = append(marks.Points, part.Box.Mid())
			if d := distance(part.Box); d > 0 {
				marks.Critical = min(marks.Critical, d)
			}
		}
	}
	for _, root := range rests.Roots {
		marks.Points = append(marks.Points, root.Box.Mid())
	}
	return marks
}

// Constants returns the tightest constants for the RGD flow on balls of the
// given radii about a minimizer, as in Figure 3 of the paper.
func (s *System) Constants(ctx context.Context, minimizer, radii []float64) ([]Constants, error) {
	if err := s.checkPoint("minimizer", minimizer); err != nil {
		return nil, err
	}
	if len(radii) == 0 || !numeric.AllFinite(radii...) || slices.Min(radii) <= 0 {
		return nil, fmt.Errorf("the radii must be finite and positive, but are %v", radii)
	}
	critical, err := s.search(ctx, flow.PRM)
	if err != nil {
		return nil, err
	}
	// Center on the minimizer itself, which the caller may know only to some digits.
	for _, root := range attracting(critical) {
		if x := root.Box.Simplest(); floats.Distance(x, minimizer, 2) <= 1e-3*slices.Min(radii) {
			minimizer = x
		}
	}
	profile, err := curvature.NewProfile(ctx, s.flows[flow.RGD].landscape(), minimizer, slices.Max(radii), landmarks(minimizer, critical, roots.Result{}))
	if err != nil {
		return nil, err
	}
	table := make([]Constants, len(radii))
	for i := 0; i < len(radii) && ctx.Err() == nil; i++ {
		table[i] = constantsOf(profile.Constants(radii[i]))
	}
	return table, ctx.Err()
}
