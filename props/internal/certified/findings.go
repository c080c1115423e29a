package certified

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/prove"
)

func gapContraction() check.Checker {
	return &check.Claim[point]{
		Info: check.Info{
			ID: "rgd-gap-contraction", Title: "the gap of the last iterate contracts for every ρ < 1",
			Statement: "gap(x⁺) ≤ (1 − ηα(1 − ρ))² gap(x)", Hypotheses: []string{"ρ < 1", "η ≤ 1/L"},
			Source: source, Origin: check.Derived, Evidence: check.Numeric, Tight: []string{"gap"},
			Note: "Proved by multipliers in closed form, which no one has refereed. For this method the talk bounds the gap only for an average, and for ρ < 1/2. " +
				"Each case is certified anew, over all problems with its constants and any regularizer.",
		},
		Family: func(d *check.Draw) point {
			return point{Method: "rgd", Kappa: d.Log("kappa", 1, 1e3), Rho: d.Range("rho", 0, 0.999), EtaL: d.Range("eta L", 0.01, 1), Regularized: true}
		},
		Run: func(p *check.Pass, at point) error {
			q, err := at.question()
			if err != nil {
				return err
			}
			upper, err := prove.Certify(context.Background(), q.Setting, certificate.Gap, 1, map[certificate.Quantity]float64{certificate.Gap: 1})
			if err != nil {
				return err
			}
			// Where the factor nears 0, the solver's gap is absolute.
			c := 1 - at.EtaL*(1-at.Rho)/at.Kappa
			p.Bound("gap", 1e-7).AtMost(1, upper, c*c)
			return nil
		},
	}
}

// rates returns the certified rate of dist2 at a point, which is NaN if there is
// none, and the rate on the worst quadratic.
func rates(at point) (upper, lower float64, err error) {
	q, err := at.question()
	if err != nil {
		return 0, 0, err
	}
	a, err := prove.Ask(context.Background(), q)
	if err != nil {
		return 0, 0, err
	}
	return float64(a.Upper), float64(a.Lower), nil
}

// A threshold lies between the ρ of a point and Unstable.
type threshold struct {
	point
	Unstable float64 `json:"unstable"`
}

func acceleratedStability() check.Checker {
	run := func(shift float64) func(*check.Pass, threshold) error {
		return func(p *check.Pass, c threshold) error {
			c.Rho += shift
			upper, _, err := rates(c.point)
			if err != nil {
				return err
			}
			p.Holds("stable", upper < 1, "no rate below 1 is certified")
			c.Rho = c.Unstable + shift
			_, lower, err := rates(c.point)
			p.Holds("unstable", lower > 1, "every quadratic converges")
			return err
		}
	}
	var worked []threshold
	for _, row := range [][3]float64{{1, 0.464, 0.4642}, {10, 0.4919, 0.492}, {100, 0.479, 0.4795}, {1e4, 0.47, 0.4716}} {
		worked = append(worked, threshold{point{Method: "asg", Kappa: row[0], Rho: row[1], EtaL: 1}, row[2]})
	}
	return &check.Claim[threshold]{
		Info: check.Info{
			ID: "asg-stability-threshold", Title: "with the step 1/L, the accelerated method loses stability just below ρ = 1/2",
			Statement:  "κ = 1: stable at ρ = 0.464, not at 0.4642\nκ = 10: 0.4919, 0.492\nκ = 100: 0.479, 0.4795\nκ = 10^4: 0.47, 0.4716",
			Hypotheses: []string{"η = 1/L"}, Source: source, Origin: check.Derived, Evidence: check.Numeric,
			Note: "Stability is certified at these points, with the momentum rounded to a rational; a quadratic in the plane diverges at the second value. " +
				"That the threshold is least at κ = 1, where it is 2√3 − 3, is only numerical. So ρ < 2/5 is safe but loose.",
		},
		Worked: worked, Run: run(0),
		Faults: []check.Fault[threshold]{
			{Name: "later", Kind: check.BoundFault, Title: "the thresholds are 0.002 higher", Run: run(0.002)},
			{Name: "earlier", Kind: check.BoundFault, Title: "the thresholds are 0.002 lower", Run: run(-0.002)},
		},
	}
}

func nesterovStability() check.Checker {
	run := func(p *check.Pass, at point) error {
		upper, _, err := rates(at)
		p.Holds("stable", upper < 1, "no rate below 1 is certified")
		// The larger root of z² = a((1 + b)z − b).
		a, b := 1-(1-at.Rho)/at.Kappa, (math.Sqrt(at.Kappa)-1)/(math.Sqrt(at.Kappa)+1)
		z := (a*(1+b) + math.Sqrt(a*a*(1+b)*(1+b)-4*a*b)) / 2
		p.Bound("rate", 1e-6).AtMost(0, upper, z*z)
		return err
	}
	return &check.Claim[point]{
		Info: check.Info{
			ID: "nesterov-strong-feedback", Title: "ordinary Nesterov momentum converges up to ρ = 0.99",
			Statement:  "the rate of dist² is at most z² < 1\nz is the larger root of z² = (1 − (1 − ρ)/κ)((1 + b)z − b)",
			Hypotheses: []string{"η = 1/L", "momentum b = (√κ − 1)/(√κ + 1)", "κ is 1, 2.25, 4, 9, 100 or 10^4", "ρ is 0.3, 0.45, 0.9 or 0.99"},
			Source:     source, Origin: check.Derived, Evidence: check.Numeric, Tight: []string{"rate"},
			Note: "Certified at these points only, with any regularizer; it is unproved in general. The talk's method needs ρ < 1/2 because it lowers the modulus to α(1 − 2ρ).",
		},
		Worked: spread("nesterov", 1, []float64{1, 2.25, 4, 9, 100, 1e4}, []float64{0.3, 0.45, 0.9, 0.99}, []float64{0}), Run: run,
	}
}
