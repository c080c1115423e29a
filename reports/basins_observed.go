package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/basin"
)

func observedSection(r *basin.Result) Section {
	m := r.Observed
	s := Section{Title: "Observed", Summary: Plural(len(m.Fates), "simulated start") + ", which prove nothing"}
	if m.Through != nil {
		s.Add(Paragraph("The starts lie in the plane of x1 and x2 through " + Vector(m.Through) + "."))
	}
	t, shares := Table{Columns: []Column{{Title: "Fate"}, {Title: "Share", Kind: Numbers}}}, m.Fates.Shares()
	for _, fate := range fateOrder(r) {
		if share := shares[fate]; share > 0 {
			t.Add(Plain, fateText(r, fate), Digits(100*share, 3)+"%")
		}
	}
	s.Add(abridged(t)...)
	if m.Overruled > 0 {
		s.Add(Note("For " + Plural(m.Overruled, "start") + ", the integrator stepped over a narrow well, so the proved fate is shown."))
	}
	if len(r.Escapes) > 0 {
		s.Add(escapeSection(r))
	}
	return s
}

func fateOrder(r *basin.Result) []int {
	var fates []int
	for k := range r.Attractors {
		fates = append(fates, k)
	}
	return append(fates, basin.Departed, basin.Unsettled)
}

func fateText(r *basin.Result, fate int) string {
	switch fate {
	case basin.Departed:
		return "goes far away"
	case basin.Unsettled:
		return "reaches no attractor found"
	}
	return "reaches " + pointText(r.Attractors[fate].X, float64(r.Attractors[fate].Radius))
}

func escapeSection(r *basin.Result) Section {
	first := r.Escapes[0]
	noise := map[basin.Noise]string{
		basin.NoNoise:       "no noise (see --noise)",
		basin.NormalNoise:   "normal noise of deviation " + Number(first.Deviation),
		basin.SamplingNoise: "one sampled outcome a step",
	}[first.Noise]
	t := Table{Columns: []Column{
		{Title: "Start"}, {Title: "Its flow"}, {Title: "Chance of leaving", Kind: Numbers}, {Title: Number(100*basin.Confidence) + "% interval"},
	}}
	for _, e := range r.Escapes {
		bounds := undefined
		if e.Probability.Defined() {
			bounds = fmt.Sprintf("[%s, %s]", Digits(e.Interval[0], 3), Digits(e.Interval[1], 3))
		}
		t.Add(Plain, Vector(e.Start), fateText(r, e.Attractor), Digits(e.Probability, 3), bounds)
	}
	return Section{Title: "The discrete update", Blocks: []Block{
		Paragraph(fmt.Sprintf("%s of %s of size %s, with %s; seed %d. A run has left if it ends outside its start's basin.",
			Plural(first.Replicas, "run"), Plural(first.Steps, "step"), Number(first.Step), noise, first.Seed)),
		t,
	}}
}
