package certified

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/theory"
)

// horizons are the steps at which a rate is certified.
var horizons = []int{1, 2, 4, 8}

// spread lists a method at each κ, ρ and σ².
func spread(method string, etaL float64, kappas, rhos, sigma2s []float64) (points []point) {
	for _, kappa := range kappas {
		for _, rho := range rhos {
			for _, sigma2 := range sigma2s {
				points = append(points, point{method, kappa, rho, etaL, sigma2, true})
			}
		}
	}
	return points
}

func catalogRates() []check.Checker {
	kappas, rhos, quiet, noisy := []float64{1, 10, 100}, []float64{0, 0.5, 0.9}, []float64{0}, []float64{0, 100}
	return []check.Checker{
		catalogRate("repeated-minimization-rate", "retraining", true, spread("repeated-minimization", 1, kappas, rhos[1:], quiet)),
		catalogRate("prox-point-rate", "the proximal point method", true, spread("prox-point", 2, kappas, rhos, quiet)),
		catalogRate("sg-contraction", "gradient descent, with and without noise,", true,
			slices.Concat(spread("rgd", 1, kappas[1:], rhos, quiet), spread("sg", 0.5, kappas[:2], rhos[1:], noisy[1:]))),
		catalogRate("sg-distance-rate", "stochastic gradient", false, spread("sg", 0.5, kappas[:2], rhos[:2], noisy)),
		// At these constants the momentum is rational.
		catalogRate("asg-gap-rate", "accelerated stochastic gradient", false,
			slices.Concat(spread("asg", 0.25, []float64{1, 9}, []float64{0, 0.375}, noisy), spread("asg", 0.25, []float64{100}, []float64{0.18}, quiet))),
	}
}

// catalogRate holds a guarantee of theory's table against the certified worst case.
func catalogRate(id, subject string, tight bool, points []point) check.Checker {
	note := "Certified at the listed constants only, after 1, 2, 4 and 8 steps. The left side is an upper bound over all problems with those constants, " +
		"in any dimension and with any regularizer, so the ratio shows how loose the theorem is."
	claim := &check.Claim[point]{
		Info: check.Info{
			ID: id + "/certified", Title: "the rate of " + subject + " holds over the whole class",
			Statement: "the certified worst case ≤ the bound of " + id, Hypotheses: []string{"those of " + id},
			Source: source, Note: note, Origin: check.Derived, Evidence: check.Numeric,
		},
		Worked: points,
		Run:    func(p *check.Pass, at point) error { return compareRate(p, id, at, 1) },
	}
	if tight {
		claim.Tight = []string{id}
		claim.Note += " The bound is attained, and so certified only to within the tolerance."
	} else {
		claim.Faults = []check.Fault[point]{{
			Name: "steeper-loss", Kind: check.BoundFault, Title: "the bound is applied to a class whose L is ten times as large",
			Run: func(p *check.Pass, at point) error { return compareRate(p, id, at, 10) },
		}}
	}
	return claim
}

func compareRate(p *check.Pass, id string, at point, steeper int64) error {
	q, err := at.question()
	if err != nil {
		return err
	}
	c := theory.Constants{Alpha: 1, L: at.Kappa, GammaBeta: at.Rho, Sigma2: at.Sigma2}
	setting := theory.Setting{Facts: theory.ExactFacts(c), Method: at.Method, Step: at.EtaL / c.L, Start: theory.Start{Distance2: 1, Gap: (1 + c.L) / 4}}
	setting.Everywhere = true
	guarantees := setting.Guarantees()
	i := slices.IndexFunc(guarantees, func(g theory.Guarantee) bool { return g.ID == id })
	if i < 0 {
		return fmt.Errorf("%s is not about %s", id, at.Method)
	}
	curve, err := guarantees[i].Curve(setting)
	if err != nil {
		return err
	}
	of, limits := certificate.Dist2, map[certificate.Quantity]float64{certificate.Dist2: 1, certificate.Variance: c.Sigma2}
	if guarantees[i].Of == theory.Gap {
		of, limits[certificate.Gap] = certificate.Gap, setting.Start.Gap
	}
	q.Values["L"] = new(big.Rat).Mul(q.Values["L"], big.NewRat(steeper, 1))
	bound := p.Bound(id, 0)
	for _, t := range horizons {
		upper, err := prove.Certify(context.Background(), q.Setting, of, t, limits)
		if err != nil {
			return err
		}
		bound.AtMost(float64(t), upper, curve(t))
	}
	return nil
}
