package prove

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A Hunter proposes the problem that is worst for a claim at given constants. A
// proposal proves nothing: it is one more case for the simulator to judge. It is
// safe for concurrent use.
type Hunter struct {
	claim     Claim
	scaleFree bool
	names     []string
	pinned    bool // the assumptions leave one question, so its cost hardly matters

	cache sync.Map // of func() *gen.Instance, by the question
	asked atomic.Int64
}

// Limits on a question that is asked anew for each case, and on one that is pinned.
const (
	// UsualSteps is the longest run that is worth solving for every case.
	UsualSteps  = 10
	pinnedSteps = 40
	usualDraws  = 2
)

// NewHunter returns a hunter, or nil if the claim's method is not linear.
func NewHunter(c Claim) *Hunter {
	if c.Method.Form() == nil {
		return nil
	}
	h := &Hunter{claim: c, scaleFree: c.methodScaleFree(), names: append(c.methodNames(), "alpha", "L", "gamma_beta", "ridge")}
	a := &attempt{Claim: c}
	if a.fixConstants() == nil && len(a.freeConstants()) == 0 {
		steps, finite, _ := a.selectedSteps()
		start := a.known.value("dist2_0") != nil || a.known.value("gap_0") != nil
		h.pinned = finite && len(steps) == 1 && (!a.noisy || start && a.known.value("sigma2") != nil)
	}
	return h
}

// MostSteps returns the longest run that the hunter takes on.
func (h *Hunter) MostSteps(noisy bool) int {
	steps, draws := UsualSteps, usualDraws
	if h.pinned {
		steps, draws = pinnedSteps, certificate.MaxTreeDraws
	}
	if each := h.claim.Method.Form().Draws(); noisy && each > 0 {
		return draws / each
	}
	return steps
}

// Worst returns a problem with the given scalars on which a weighted sum of the
// claim's quantities is about the largest at step t, or false. The values are
// those of the claim's names. If gap is positive, the start has that gap in place
// of the scalars' distance.
func (h *Hunter) Worst(scalars gen.Scalars, gap float64, t int, values, weights map[string]float64) (gen.Instance, bool) {
	// The question is put in units in which many cases ask the same one.
	loss, length := 1.0, scalars.Distance
	if h.scaleFree {
		loss = scalars.Alpha
	}
	if gap > 0 {
		length = sqrt(gap / scalars.Alpha)
	} else if length == 0 {
		length = sqrt(scalars.Sigma2) / scalars.Alpha
	}
	constants := map[string]float64{}
	for _, name := range h.names {
		constants[name] = numeric.Round(values[name]/math.Pow(loss, units[name]), 7)
	}
	horizon, ok := huntedHorizon(t, weights, loss)
	start := atMost(certificate.Dist2, decimal(scalars.Distance/length, 1))
	if gap > 0 {
		start = atMost(certificate.Gap, decimal(scalars.Alpha/loss, 7))
	}
	if !ok || length == 0 {
		return gen.Instance{}, false
	}
	if budget := horizon.Given[0]; gap > 0 || scalars.Distance == 0 || len(budget.Sum) == 0 {
		horizon.Given[0] = start
	} else if !slices.ContainsFunc(budget.Sum, func(m certificate.Measure) bool { return m.Step == 0 }) {
		horizon.Given = append(horizon.Given, atMost(certificate.Dist2, big.NewRat(100, 1)))
	}
	if scalars.Sigma2 > 0 && h.claim.Method.Form().Draws() > 0 {
		horizon.Given = append(horizon.Given, atMost(certificate.Variance, decimal(scalars.Sigma2/(loss*loss*length*length), 7)))
	}
	solve, _ := h.cache.LoadOrStore(fmt.Sprint(constants, horizon), sync.OnceValue(func() *gen.Instance { return h.solve(constants, horizon) }))
	found := solve.(func() *gen.Instance)()
	if !h.pinned && h.asked.Add(1)%maxCached == 0 { // a night's questions would fill the memory
		h.cache.Clear()
	}
	if found == nil {
		return gen.Instance{}, false
	}
	return fitted(*found, scalars, gap, length)
}

// huntedHorizon sets the quantities with a positive weight against those with a negative one.
func huntedHorizon(t int, weights map[string]float64, loss float64) (h certificate.Horizon, ok bool) {
	h.Given = []certificate.Limit{{AtMost: one}}
	for sign, sum := range map[float64]*[]certificate.Measure{1: &h.Of, -1: &h.Given[0].Sum} {
		scaled, largest := map[string]float64{}, 0.0
		for name, weight := range weights {
			if m, is := quantityOf(name, t); is && m.Quantity != certificate.Variance && sign*weight > 0 && numeric.Finite(weight) {
				scaled[name] = sign * weight * math.Pow(loss, units[name])
				largest = max(largest, scaled[name])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(scaled)) {
			m, _ := quantityOf(name, t)
			if m.Weight = decimal(scaled[name]/largest, 3); m.Weight == nil {
				return h, false
			}
			*sum, ok = append(*sum, m), ok || sign > 0 && isCurrent(name)
		}
	}
	return h, ok
}

const maxCached = 4096

func (h *Hunter) solve(constants map[string]float64, horizon certificate.Horizon) *gen.Instance {
	setting, err := h.claim.setting(func(name string) *big.Rat { return decimal(constants[name], 7) })
	if err != nil {
		return nil
	}
	m, err := setting.Compile()
	if err != nil {
		return nil
	}
	found, err := witnesses(context.Background(), m, horizon, 1e-7)
	if err != nil || len(found) == 0 {
		return nil
	}
	return &found[0]
}

// fitted returns a witness with other scalars, stretched to have their start.
func fitted(in gen.Instance, scalars gen.Scalars, gap, stretch float64) (gen.Instance, bool) {
	own := in.Distance
	in.Scalars = scalars
	if gap > 0 {
		in.Distance = own
		setup, err := in.Build()
		if err != nil {
			return in, false
		}
		stretch = sqrt(gap / setup.Initial().Gap)
		in.Distance = own * stretch
	} else if scalars.Distance > 0 {
		stretch = scalars.Distance / own
	}
	stretched := func(v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), stretch, v) }
	pieces := &gen.Interpolant{}
	for _, plane := range in.Interpolant.Loss {
		pieces.Loss = append(pieces.Loss, gen.Plane{Slope: stretched(plane.Slope), Depth: stretch * stretch * plane.Depth})
	}
	for _, move := range in.Interpolant.Shift {
		pieces.Shift = append(pieces.Shift, gen.Move{From: stretched(move.From), To: stretched(move.To)})
	}
	in.Interpolant = pieces
	return in, in.Validate() == nil
}
