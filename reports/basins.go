package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// Basins reports the basins of the named problem. What is certified, what is
// estimated and what is observed each have their own section.
func Basins(name string, r *basin.Result) Document {
	d := Document{Title: "Basins of " + name, Verdict: basinVerdict(r)}
	flows := map[string]string{"rgd": "repeated gradient descent, x′ = −F", "prm": "performative risk minimization, x′ = −(F + g)"}
	d.Add(Facts{{"Flow", flows[r.Flow]}, {"Domain", boxText(r.Domain)}})
	if len(r.Attractors) > 0 {
		d.Add(Figure{basinCaption(r), func() figures.Figure { return figures.Of(BasinPanel(r)) }}, regionSection(r))
	}
	d.Add(equilibriumSection(r), minimizerSection(r))
	if r.Observed != nil {
		d.Add(observedSection(r))
	}
	return d
}

// certifiedWord is what a result's regions may be called.
func certifiedWord(r *basin.Result) string {
	if r.Evidence == basin.Numeric {
		return "numeric"
	}
	return "certified"
}

func basinVerdict(r *basin.Result) Verdict {
	regions := 0
	for _, a := range r.Attractors {
		if a.Radius.Defined() {
			regions++
		}
	}
	v := Verdict{Good, fmt.Sprintf("%s, with %s.", Plural(len(r.Attractors), "attractor"), Plural(regions, certifiedWord(r)+" region"))}
	open := len(r.Undecided) > 0 || slices.ContainsFunc(r.Points, func(e basin.Equilibrium) bool { return e.Stability == basin.Undetermined })
	switch {
	case len(r.Attractors) == 0 && open:
		v = Verdict{Warning, "No attractor was found, but not all of the domain is decided."}
	case len(r.Attractors) == 0:
		v = Verdict{Noted, "No equilibrium in the domain attracts."}
	case r.Attractors[0].Global:
		v.Text = "From every start, the flow converges to " + Vector(r.Attractors[0].X) + "."
	case open:
		v = Verdict{Warning, v.Text + " There may be others: not all of the domain is decided."}
	case regions < len(r.Attractors):
		v.Status = Warning
	default:
		v.Text += " No other equilibrium in the domain attracts."
	}
	return v
}

// basinRows is the most rows that a table of these reports has; the JSON has all.
const basinRows = 40

func abridged(t Table) []Block {
	if extra := len(t.Rows) - basinRows; extra > 0 {
		t.Rows = t.Rows[:basinRows]
		return []Block{t, Note(Count(extra) + " more are in the JSON result.")}
	}
	return []Block{t}
}

func regionSection(r *basin.Result) Section {
	s := Section{Title: "Certified regions", Summary: "proved by interval arithmetic"}
	if r.Evidence == basin.Numeric {
		s = Section{Title: "Numeric regions", Summary: "not certified: the risk is a quadrature, whose error is only estimated"}
	}
	t := Table{Columns: []Column{
		{Title: "Attractor"}, {Title: "Radius", Kind: Numbers}, {Title: "Region"},
		{Title: "Theorem 1", Kind: Numbers}, {Title: "thm1-sharp", Kind: Numbers},
	}}
	for _, a := range r.Attractors {
		status, radius, region := Good, roundedToward(float64(a.Radius), 0), "an ellipsoid"
		switch {
		case a.Unknown != "":
			status, region = Warning, "unknown: "+a.Unknown
		case a.Global:
			radius, region = Number(math.Inf(1)), "the whole space"
		case a.Interval != nil:
			region = fmt.Sprintf("[%s, %s]", roundedToward(a.Interval[0], a.Interval[1]), roundedToward(a.Interval[1], a.Interval[0]))
		case len(a.Cells) > 0:
			region = "an ellipse and cells"
		case len(a.X) == 2:
			region = "an ellipse"
		}
		t.Add(status, pointText(a.X, float64(a.Radius)), radius, region, orNone(a.Theorem1Radius), orNone(a.SharpRadius))
	}
	s.Add(abridged(t)...)
	s.Add(Note("Every start in the region, or within the radius, flows to the attractor. " +
		"The radii under Theorem 1 and thm1-sharp are estimates of what those theorems give."))
	return s
}

func equilibriumSection(r *basin.Result) Section {
	s := Section{Title: "Equilibria", Summary: "all in the domain"}
	t := Table{Columns: []Column{{Title: "Equilibrium"}, {Title: "Stability"}, {Title: "Growth rate", Kind: Numbers}}}
	var doubts []Block
	for i, e := range r.Points {
		t.Add(Plain, pointText(e.X, spacing(r.Points, i)), string(e.Stability), Digits(e.Growth, 4))
		if e.Doubt != "" && len(doubts) < basinRows {
			doubts = append(doubts, Note(fmt.Sprintf("At %s %s. The flow reverses within %s of it, which may hide several equilibria.",
				Vector(e.X), e.Doubt, Digits(e.Enclosure[0][1]-e.Enclosure[0][0], 2))))
		}
	}
	if len(r.Undecided) > 0 {
		s.Summary = "all in the domain, outside the undecided parts"
	} else if len(r.Points) == 0 {
		s.Add(Paragraph("There are none."))
	}
	s.Add(slices.Concat(abridged(t), doubts, undecidedTable(r.Undecided))...)
	return s
}

// spacing returns the distance from an equilibrium on the line to the next on either side.
func spacing(points []basin.Equilibrium, i int) float64 {
	nearest := math.Inf(1)
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(points) && len(points[i].X) == 1 {
			nearest = min(nearest, math.Abs(points[j].X[0]-points[i].X[0]))
		}
	}
	return nearest
}

func undecidedTable(parts []basin.Undecided) []Block {
	t := Table{Columns: []Column{{Title: "Undecided"}, {Title: "Why"}}}
	for _, part := range parts {
		t.Add(Warning, boxText(part.Box), part.Reason)
	}
	return abridged(t)
}

func minimizerSection(r *basin.Result) Section {
	s := Section{Title: "Minimizers of the performative risk", Summary: "the theorems' figures are estimates"}
	if len(r.Minimizers) == 0 {
		s.Add(Paragraph("None was found in the domain."))
	}
	const shown = 8
	byRisk := slices.SortedStableFunc(slices.Values(r.Minimizers), func(a, b basin.Minimizer) int {
		return cmp.Compare(a.Risk, b.Risk)
	})
	for _, m := range byRisk[:min(len(byRisk), shown)] {
		s.Add(minimizerEntry(m))
	}
	if extra := len(byRisk) - shown; extra > 0 {
		s.Add(Note(Count(extra) + " more, of greater risk, are in the JSON result."))
	}
	if r.Aligned != nil {
		stretches := []string{}
		for _, stretch := range r.Aligned[:min(len(r.Aligned), shown)] {
			stretches = append(stretches, boxText(basin.Box{stretch}))
		}
		if len(r.Aligned) > shown {
			stretches = append(stretches, "and more")
		} else if len(r.Aligned) == 0 {
			stretches = append(stretches, "no stretch of the domain")
		}
		s.Add(Paragraph("Theorem 2's alignment, ⟨F + g, g⟩ ≤ 0, holds on " + strings.Join(stretches, ", ") + "."))
	}
	if len(r.UndecidedRisk) > 0 {
		s.Add(Paragraph("There may be further minimizers here:"))
		s.Add(undecidedTable(r.UndecidedRisk)...)
	}
	return s
}

func minimizerEntry(m basin.Minimizer) Section {
	reach := math.Inf(1)
	if len(m.ByRadius) > 0 {
		reach = m.ByRadius[len(m.ByRadius)-1].Radius
	}
	s := Section{Title: "x* = " + pointText(m.X, reach), Summary: "risk " + Number(m.Risk)}
	facts := Facts{{"Theorem 1", guaranteeText(m.Theorem1)}, {"thm1-sharp", guaranteeText(m.Sharp)}}
	if m.AlignedRadius > 0 {
		facts = append(facts, Fact{"Theorem 2", "aligned within radius " + Digits(m.AlignedRadius, 4)})
	} else if m.AlignedRadius == 0 {
		facts = append(facts, Fact{"Theorem 2", "not aligned on any ball"})
	}
	s.Add(facts)
	if len(m.ByRadius) == 0 {
		return s
	}
	t := Table{}
	for _, title := range []string{"r", "c1", "c2", "c3", "c4", "ε", "δ"} {
		t.Columns = append(t.Columns, Column{Title: title, Kind: Numbers})
	}
	for _, c := range m.ByRadius {
		row := []string{Digits(c.Radius, 4)}
		for _, v := range []number.Float{c.C1, c.C2, c.C3, c.C4, c.Epsilon, c.Delta} {
			row = append(row, Digits(v, 4))
		}
		t.Add(Plain, row...)
	}
	figure := Figure{"The tightest constants on the ball of radius r.", func() figures.Figure { return constantPanels(m.ByRadius) }}
	s.Add(Detail{Section{Title: "Constants by radius", Folded: true, Blocks: []Block{figure, t}}})
	return s
}

func guaranteeText(g basin.Guarantee) string {
	if !g.Applies {
		return g.Why
	}
	return fmt.Sprintf("at best: radius %s, rate %s, ultimate bound %s", Digits(g.Radius, 4), Digits(g.Rate, 4), Digits(g.UltimateBound, 4))
}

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
