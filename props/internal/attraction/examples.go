package attraction

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A trip is a journey along one of the flows of an example.
type trip struct {
	PRM     bool `json:"prm"`               // in place of RGD
	Flipped bool `json:"flipped,omitempty"` // for the adversarial example
	journey
}

// arrive records that the trip along a risk's flow ends where the basins say.
func (t trip) arrive(p *check.Pass, risk flow.Risk, rgd, prm attraction.Basins) error {
	kind, basins := flow.RGD, rgd
	if t.PRM {
		kind, basins = flow.PRM, prm
	}
	end, err := t.end(risk, kind)
	if err != nil {
		return err
	}
	p.Bound("end of the flow", drift).Equal(t.Time, end, basins.Attractor(t.Start))
	return nil
}

// nearest is how close to a boundary the trips start.
const nearest = 1e-8

// bernoulliTime is long enough to leave the boundary from nearest and then settle.
const bernoulliTime = 40

var bernoulliBasins = &check.Claim[trip]{
	Info: check.Info{
		ID:         "example-bernoulli",
		Title:      "the Bernoulli example has two attractors, and its two flows divide the line differently",
		Statement:  "x(t) → 0 from below the boundary, and x(t) → 1 from above it\nRGD boundary = 0.227360015\nPRM boundary = 0.398965932",
		Hypotheses: []string{"R = (x² + p(y)(1 − 2x))/2, with p(y) = e^{1 − 1/(y(2 − y))} between 0 and 1"},
		Source:     paper + "section 3.1.1",
		Note:       "The starts come within 1e-8 of the boundary.",
		Origin:     check.Printed, Evidence: check.Numeric,
	},
	Family: func(d *check.Draw) trip {
		t := trip{PRM: d.Bool("prm"), journey: journey{Time: bernoulliTime}}
		basins, prm := attraction.BernoulliBasins()
		if t.PRM {
			basins = prm
		}
		t.Start = basins.Boundaries[0] + check.Pick(d, "side", -1., 1)*d.Log("gap", nearest, 3)
		return t
	},
	Run: func(p *check.Pass, t trip) error {
		rgd, prm := attraction.BernoulliBasins()
		return t.arrive(p, flow.Bernoulli{}, rgd, prm)
	},
	Faults: []check.Fault[trip]{
		boundFault("moved-boundary", "the RGD boundary is rounded to 0.22736", func(p *check.Pass, t trip) error {
			rgd, prm := attraction.BernoulliBasins()
			rgd.Boundaries[0] = 0.22736
			return t.arrive(p, flow.Bernoulli{}, rgd, prm)
		}),
	},
}

var adversarialBasins = &check.Claim[trip]{
	Info: check.Info{
		ID:    "example-adversarial",
		Title: "adversarial agents give two stable points as printed, and one with the sign flipped",
		Statement: "sign +1: RGD attractors −0.893927 and 2.001563; minimizers −0.972915 and 1.082435\n" +
			"sign −1: RGD attractor 0.340299; minimizers −4.021355, 0.183851 and 5.589298",
		Hypotheses: []string{"R = (1 − w) E softplus(−xU) + w E softplus(−x(U + sign·y/0.4)), with U ~ N(1, 1) and w = e^{−y²/4}"},
		Source:     paper + "section 3.1.2",
		Note: "The story suggests the sign −1, but only the printed +1 gives the several stable points that the text " +
			"announces. The values are loopcheck's. The worked cases start 1e-8 either side of each boundary.",
		Origin: check.Derived, Evidence: check.Numeric,
	},
	Worked: adversarialTrips(),
	Run:    runAdversarial(false),
	Faults: []check.Fault[trip]{algorithmFault("wrong-sign", "the agents move the other way", runAdversarial(true))},
}

func adversarialTrips() (trips []trip) {
	const time = 500 // the slowest attractor has a rate near 0.04
	for _, flipped := range []bool{false, true} {
		rgd, prm := attraction.AdversarialBasins(flipped)
		for i, basins := range []attraction.Basins{rgd, prm} {
			var starts []float64
			for _, boundary := range basins.Boundaries {
				starts = append(starts, boundary-nearest, boundary+nearest)
			}
			if starts == nil {
				starts = []float64{-4, 4}
			}
			for _, start := range starts {
				trips = append(trips, trip{i == 1, flipped, journey{start, time}})
			}
		}
	}
	return trips
}

func runAdversarial(reversed bool) run[trip] {
	return func(p *check.Pass, t trip) error {
		rgd, prm := attraction.AdversarialBasins(t.Flipped)
		return t.arrive(p, flow.Adversarial{Flipped: t.Flipped != reversed}, rgd, prm)
	}
}
