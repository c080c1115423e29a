package regions

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// compareWithPlanted holds what was found on the line against the crossings.
func compareWithPlanted(p *check.Pass, w wells, found basin.Equilibria, attractors []basin.Attractor) {
	floor := check.Rounding((math.Abs(w.Shift) + 10) * w.Scales[0])
	places := []float64{math.Inf(-1)}
	for _, u := range w.crossings() {
		places = append(places, w.place(0, u))
	}
	places = append(places, math.Inf(1))
	near := func(x float64, box basin.Box) bool { return box[0][0]-floor <= x && x <= box[0][1]+floor }

	for _, x := range places {
		if w.place(0, -w.Below)+floor < x && x < w.place(0, w.Above)-floor {
			reported := slices.ContainsFunc(found.Points, func(e basin.Equilibrium) bool { return near(x, e.Enclosure) }) ||
				slices.ContainsFunc(found.Undecided, func(u basin.Undecided) bool { return near(x, u.Box) })
			p.Holds("exhaustive", reported, "a planted equilibrium is neither found nor called undecided")
		}
	}
	for _, a := range attractors {
		k := slices.IndexFunc(places, func(x float64) bool { return near(x, a.Enclosure) })
		p.Holds("attracting", k%2 == 1, "an attractor was found where none is planted")
		if k%2 != 1 || a.Interval == nil {
			continue
		}
		for side, end := range []float64{places[k-1], places[k+1]} {
			if !math.IsInf(end, 0) {
				certified := max(math.Abs(a.Interval[side]-a.X[0]), float64(a.Radius))
				p.Bound("extent", floor).AtMost(check.NoStep, certified, math.Abs(end-a.X[0]))
			}
		}
	}
}

// checkDirections follows the flow on the line, where a start converges if the
// velocity points toward the attractor all the way there. An integrator would
// be a poor judge: it steps over narrow wells, and stalls beside flat spots.
func checkDirections(p *check.Pass, risk flow.Risk, attractors []basin.Attractor) {
	shares := []float64{1, 0.99, 0.9, 0.7, 0.5, 0.3, 0.1, 0.01}
	gradient := make([]float64, 1)
	for _, a := range attractors {
		if a.Interval == nil {
			continue
		}
		center, radius := a.X[0], float64(a.Radius)
		for _, edge := range []float64{a.Interval[0], a.Interval[1], center - radius, center + radius} {
			for _, share := range shares {
				x := []float64{edge + (1-share)*(center-edge)}
				if risk.Gradient(gradient, x); math.Abs(x[0]-center) > 1e-12*math.Abs(center) && !a.Enclosure.Contains(x) {
					p.Holds("convergence", gradient[0]*(x[0]-center) > 0, "the flow leads away from an attractor within its certified region")
				}
			}
		}
	}
}

// followEdges integrates the flow in space from the edge of every certified region.
func followEdges(ctx context.Context, p *check.Pass, w wells, risk flow.Risk, attractors []basin.Attractor) error {
	arrived := func(x []float64) int {
		return slices.IndexFunc(attractors, func(a basin.Attractor) bool {
			for i, v := range x {
				if !(math.Abs(v-a.X[i]) <= 1e-3*w.Scales[i]) {
					return false
				}
			}
			return true
		})
	}
	departed := func(x []float64) bool { return math.Abs(x[0]/w.Scales[0]) > 1e50 }
	simulation := flow.Flow{
		Risk: risk, Relative: 1e-12, Absolute: 1e-6, Scales: w.Scales, Workers: 1,
		Until: func(x []float64) bool { return arrived(x) >= 0 || departed(x) },
	}
	random := rand.New(rand.NewPCG(p.Seed(), 0))
	var starts [][]float64
	var owners []int
	for k, a := range attractors {
		// Next to a bifurcation, the approach takes more steps than a case can afford.
		if float64(a.Growth) < -0.01*w.Speed {
			edge := edgePoints(a, random)
			starts, owners = append(starts, edge...), append(owners, slices.Repeat([]int{k}, len(edge))...)
		}
	}
	ends, err := simulation.Ends(ctx, starts, 1e300)
	for i, end := range ends {
		account := ""
		if arrived(end.X) != owners[i] {
			account = fmt.Sprintf("the certified start %.6g ends at %.6g, not at %.6g", starts[i], end.X, attractors[owners[i]].X)
		}
		p.Holds("convergence", account == "", account)
	}
	return err
}

// edgePoints returns starts on the edge of each part of a certified region.
func edgePoints(a basin.Attractor, random *rand.Rand) (starts [][]float64) {
	if !a.Radius.Defined() {
		return nil
	}
	for range 8 {
		u := make([]float64, len(a.X))
		for i := range u {
			u[i] = random.NormFloat64()
		}
		floats.Scale(1/floats.Norm(u, 2), u)
		starts = append(starts, floats.AddScaledTo(slices.Clone(u), a.X, float64(a.Radius), u))
		if a.Ellipsoid != nil {
			starts = append(starts, a.Ellipsoid.Surface(u))
		}
		if len(a.Cells) > 0 {
			run := a.Cells[random.IntN(len(a.Cells))]
			starts = append(starts, []float64{run[0][0], run[1][random.IntN(2)]}, []float64{run[0][1], run[1][random.IntN(2)]})
		}
	}
	return starts
}
