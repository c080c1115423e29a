package conjecture

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// provable lists the names whose meaning a proof knows. Any other, such as a
// population's memory, may change the very run that the claim is about.
var provable = []string{
	step, horizon, "dim", "eta", "alpha", "L", "kappa", "gamma_beta", "rho", "sigma2", "noise_growth", "ridge", "l1",
	"dist2", "dist2_prev", "dist2_0", "gap", "gap_prev", "gap_0", "grad2", "grad2_prev", "grad2_0",
}

// forProof returns the conjecture as package prove takes it.
func (it *iterates) forProof() prove.Claim {
	s := it.statement
	c := prove.Claim{
		ID: it.ID, Method: it.spec, Set: it.settable, Options: it.averaging(), Schedule: it.steps, Batch: it.batch,
		Ridge: it.allows("ridge"), Constrained: it.constrained(), GrowingNoise: s.mentions("noise_growth"), Parameters: it.Parameters, AtEnd: it.atEnd,
	}
	for _, a := range s.assumptions {
		c.Assumptions = append(c.Assumptions, a.condition)
	}
	for _, comparison := range s.comparisons {
		c.Comparisons = append(c.Comparisons, comparison.Comparison)
	}
	for _, sum := range s.sums {
		c.Sums = append(c.Sums, sum.typed)
	}
	for _, name := range slices.Sorted(maps.Keys(s.used)) {
		if s.mentions(name) && !slices.Contains(provable, name) {
			c.Obstacle = "no proof covers " + name
		}
	}
	if it.is(gen.Logistic) {
		c.Obstacle = "the constants of the logistic family hold only on a ball, and a proof needs them everywhere"
	}
	return c
}

func (it *iterates) averaging() sim.Options {
	if it.Average == plainMean {
		return sim.Options{Weight: sim.RunningMean{From: 1}}
	}
	return sim.Options{Average: it.Average == theoryAverage}
}

// Prove tries to prove the conjecture, with its right sides times 1 + slack. If it
// cannot, it searches for a counterexample as verify does.
func (c *Conjecture) Prove(ctx context.Context, slack *big.Rat, search check.Config) (*prove.Verdict, error) {
	claim := prove.Claim{ID: c.Claim().Describe().ID, Obstacle: "a claim about a flow is never proved"}
	if c.iterates != nil {
		claim = c.iterates.forProof()
	}
	v, err := claim.Prove(ctx, slack)
	if err != nil || v.Status == prove.Proved {
		return v, err
	}
	if slack.Sign() > 0 {
		search.Tighten = 1 + float64(v.Slack)
	}
	result, err := check.Verify(ctx, []check.Checker{c.Claim()}, search)
	if err != nil {
		return nil, err
	}
	if found := result.Claims[0]; found.Failure != nil && found.Failure.Violation != nil {
		v.Status, v.Scope, v.Counterexample = prove.Violated, found.Failure.Message, found.Failure
	} else {
		v.Scope += fmt.Sprintf(". A search for a counterexample ended as %s", found.Status)
	}
	return v, nil
}
