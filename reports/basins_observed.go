package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
)

func observedSection(r *basin.Result) doc.Section {
	m := r.Observed
	s := doc.Section{Title: "Observed", Summary: doc.Plural(len(m.Fates), "simulated start") + ", which prove nothing"}
	if m.Through != nil {
		s.Add(doc.Paragraph("The starts lie in the plane of x1 and x2 through " + doc.Vector(m.Through) + "."))
	}
	t, shares := doc.Table{Columns: []doc.Column{{Title: "Fate"}, {Title: "Share", Kind: doc.Numbers}}}, m.Fates.Shares()
	for _, fate := range fateOrder(r) {
		if share := shares[fate]; share > 0 {
			t.Add(doc.Plain, fateText(r, fate), doc.Digits(100*share, 3)+"%")
		}
	}
	s.Add(abridged(t)...)
	if m.Overruled > 0 {
		s.Add(doc.Note("For " + doc.Plural(m.Overruled, "start") + ", the integrator stepped over a narrow well, so the proved fate is shown."))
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

func escapeSection(r *basin.Result) doc.Section {
	first := r.Escapes[0]
	noise := map[basin.Noise]string{
		basin.NoNoise:       "no noise (see --noise)",
		basin.NormalNoise:   "normal noise of deviation " + doc.Number(first.Deviation),
		basin.SamplingNoise: "one sampled outcome a step",
	}[first.Noise]
	t := doc.Table{Columns: []doc.Column{
		{Title: "Start"}, {Title: "Its flow"}, {Title: "Chance of leaving", Kind: doc.Numbers}, {Title: doc.Number(100*basin.Confidence) + "% interval"},
	}}
	for _, e := range r.Escapes {
		bounds := doc.Undefined
		if e.Probability.Defined() {
			bounds = fmt.Sprintf("[%s, %s]", doc.Digits(e.Interval[0], 3), doc.Digits(e.Interval[1], 3))
		}
		t.Add(doc.Plain, doc.Vector(e.Start), fateText(r, e.Attractor), doc.Digits(e.Probability, 3), bounds)
	}
	return doc.Section{Title: "The discrete update", Blocks: []doc.Block{
		doc.Paragraph(fmt.Sprintf("%s of %s of size %s, with %s; seed %d. A run has left if it ends outside its start's basin.",
			doc.Plural(first.Replicas, "run"), doc.Plural(first.Steps, "step"), doc.Number(first.Step), noise, first.Seed)),
		t,
	}}
}
