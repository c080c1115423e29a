package basin

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/basin/internal/curvature"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A Guarantee is the most that a theorem promises about a minimizer. Each of its
// three figures is the best over all balls, and over θ; no one choice need give
// them together. They are undefined unless the theorem applies.
type Guarantee struct {
	Applies bool   `json:"applies"`
	Why     string `json:"why,omitempty"` // the hypothesis that fails
	Need    string `json:"-"`             // the same, as [theory.Need] puts it

	Radius        number.Float `json:"radius"`      // of the starts that are covered
	BallRadius    number.Float `json:"ball_radius"` // the r that gives that radius
	Rate          number.Float `json:"rate"`        // at which the distance to x* falls
	UltimateBound number.Float `json:"ultimate_bound"`
}

func refusal(err error) Guarantee {
	none := number.Undefined()
	return Guarantee{Why: err.Error(), Need: theory.Need(err), Radius: none, BallRadius: none, Rate: none, UltimateBound: none}
}

// A theorem returns the best rate and ultimate bound that it gives on one ball.
type theorem func(attraction.Constants) (rate, ultimate float64, err error)

// sliver keeps rounding from deciding a strict inequality that is really an
// equality, such as ε < c3 at the Bernoulli example's second minimizer.
const sliver = 1e-9

// theorem1 takes the rate at the largest θ that δ allows, and the ultimate bound as θ → 0.
func theorem1(c attraction.Constants) (rate, ultimate float64, err error) {
	slow, err := attraction.Theorem1(c, sliver, 0)
	if err != nil {
		return 0, 0, err
	}
	limit, err := attraction.DeltaLimit(c, sliver)
	if err != nil {
		return 0, 0, err
	}
	fast, err := attraction.Theorem1(c, max(1-c.Delta()/limit-sliver, sliver), 0)
	return fast.Rate, slow.Ultimate, err
}

func sharpTheorem1(c attraction.Constants) (rate, ultimate float64, err error) {
	relaxation, err := attraction.SharpTheorem1(c, 0)
	return relaxation.Rate, relaxation.Ultimate, err
}

// best tries a theorem on a table of balls, and then closes in on the one that
// covers the most starts.
func best(ctx context.Context, apply theorem, profile *curvature.Profile, table []attraction.Constants) Guarantee {
	g := Guarantee{UltimateBound: number.Float(math.Inf(1))}
	var refused error
	var refusedAsSmall bool
	try := func(c attraction.Constants) (improved bool) {
		c.C2, c.C3 = c.C2*(1+sliver), c.C3*(1-sliver)
		rate, ultimate, err := apply(c)
		if err != nil {
			// A ball too small for δ says little until it is the largest that is otherwise fit.
			if small := tooSmall(apply, c); refused == nil || refusedAsSmall && small {
				refused, refusedAsSmall = err, small
			}
			return false
		}
		g.Applies, g.Rate, g.UltimateBound = true, max(g.Rate, number.Float(rate)), min(g.UltimateBound, number.Float(ultimate))
		if improved = c.AdmissibleStart() > float64(g.Radius); improved {
			g.Radius, g.BallRadius = number.Float(c.AdmissibleStart()), number.Float(c.Radius)
		}
		return improved
	}
	for _, c := range table {
		try(c)
	}
	if !g.Applies {
		return refusal(refused)
	}
	reach := table[len(table)-1].Radius
	for step := float64(g.BallRadius); step > sliver*float64(g.BallRadius) && ctx.Err() == nil; step /= 2 {
		radius := float64(g.BallRadius)
		if (radius+step > reach || !try(profile.Constants(radius+step))) && step < radius {
			try(profile.Constants(radius - step))
		}
	}
	return g
}

// tooSmall reports whether a theorem fails only because the ball does not hold its ultimate bound.
func tooSmall(apply theorem, c attraction.Constants) bool {
	c.Radius = 1e300
	_, _, err := apply(c)
	return err == nil
}
