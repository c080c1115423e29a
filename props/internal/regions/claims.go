// Package regions holds the claim that fuzzes the certifier of package basin.
package regions

import (
	"context"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// Claims returns this package's claims.
func Claims() []check.Checker { return []check.Checker{certificate} }

var certificate = &check.Claim[wells]{
	Info: check.Info{
		ID:        "roa-certificate",
		Title:     "every start in a certified region flows to its attractor",
		Statement: "x(0) ∈ region(x̄)  ⇒  x(t) → x̄\ncertified extent ≤ true extent, on the line",
		Hypotheses: []string{
			"the risk is a formula",
			"region(x̄) is what loopcheck basins certifies about x̄, its edge included",
		},
		Source: "loopcheck's certifier",
		Note: "On the line the equilibria are planted, among kinks, jumps, poles and flat spots, so each basin is known " +
			"exactly, and none of them may be missed. In two and three dimensions the flow is integrated from points " +
			"on the edge of each ball, ellipsoid and run of cells.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
		Tight:    []string{"extent"},
	},
	Family: drawWells,
	Run:    judge(func(*basin.Attractor, basin.Box) {}),
	Faults: []check.Fault[wells]{
		{
			Name: "skipped-shell", Kind: check.AlgorithmFault,
			Title: "trusts the core's quadratic form over the whole domain", Run: judge(skipShell),
		},
		{
			Name: "oversized-interval", Kind: check.AlgorithmFault,
			Title: "reports a region 2% too large on the line", Run: judge(enlarge),
		},
		{
			Name: "unfollowed-cells", Kind: check.AlgorithmFault,
			Title: "adds the neighbors of certified cells without following their flow", Run: judge(spread),
		},
	},
}

// judge returns the check of a certifier whose results pass through tamper.
func judge(tamper func(*basin.Attractor, basin.Box)) func(*check.Pass, wells) error {
	return func(p *check.Pass, w wells) error {
		if err := w.validate(); err != nil {
			return err
		}
		model, err := symbolic.New(w.definition())
		if err != nil {
			return err
		}
		system, err := basin.FromModel(model)
		if err != nil {
			return err
		}
		system.Effort = w.Effort
		ctx := context.Background() // a case takes milliseconds
		attractors, err := system.Certify(ctx, flow.RGD)
		if err != nil {
			return err
		}
		for k := range attractors {
			tamper(&attractors[k], system.Domain())
		}
		if w.Line == nil {
			return followEdges(ctx, p, w, model, attractors)
		}
		found, err := system.Equilibria(ctx, flow.RGD)
		if err != nil {
			return err
		}
		compareWithPlanted(p, w, found, attractors)
		checkDirections(p, model, attractors)
		return nil
	}
}

// skipShell leaves an ellipsoid at the level from which the shell test works down.
func skipShell(a *basin.Attractor, domain basin.Box) {
	if a.Ellipsoid == nil {
		return
	}
	corner := make([]float64, len(domain))
	for bits := range 1 << len(domain) {
		for i, side := range domain {
			corner[i] = side[bits>>i&1]
		}
		a.Ellipsoid.Level = max(a.Ellipsoid.Level, a.Ellipsoid.LevelAt(corner))
	}
}

func enlarge(a *basin.Attractor, _ basin.Box) {
	const factor = 1.02
	if a.Interval != nil {
		for i, end := range a.Interval {
			a.Interval[i] = a.X[0] + factor*(end-a.X[0])
		}
		a.Radius *= number.Float(factor)
	}
}

func spread(a *basin.Attractor, domain basin.Box) {
	for _, cell := range a.Cells {
		for i, side := range domain {
			margin := (side[1] - side[0]) / 16
			cell[i] = [2]float64{cell[i][0] - margin, cell[i][1] + margin}
		}
	}
}
