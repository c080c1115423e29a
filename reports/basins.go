package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// Basins reports the basins of the named problem. What is certified, what is
// estimated and what is observed each have their own section.
func Basins(name string, r *basin.Result) Document {
	d := Document{Title: "Basins of " + name, Verdict: basinVerdict(r)}
	flows := map[string]string{"rgd": "repeated gradient descent, x′ = −F", "prm": "performative risk minimization, x′ = −(F + g)"}
	d.Add(doc.Facts{{"Flow", flows[r.Flow]}, {"Domain", boxText(r.Domain)}})
	if len(r.Attractors) > 0 {
		d.Add(doc.Figure{Caption: basinCaption(r), Draw: func() figures.Figure { return figures.Of(BasinPanel(r)) }}, regionSection(r))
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

func basinVerdict(r *basin.Result) doc.Verdict {
	regions := 0
	for _, a := range r.Attractors {
		if a.Radius.Defined() {
			regions++
		}
	}
	v := doc.Verdict{Status: doc.Good, Text: fmt.Sprintf("The flow has %s, with %s.", doc.Plural(len(r.Attractors), "attractor"), doc.Plural(regions, certifiedWord(r)+" region"))}
	open := len(r.Undecided) > 0 || slices.ContainsFunc(r.Points, func(e basin.Equilibrium) bool { return e.Stability == basin.Undetermined })
	switch {
	case len(r.Attractors) == 0 && open:
		v = doc.Verdict{Status: doc.Warning, Text: "No attractor was found, but not all of the domain is decided."}
	case len(r.Attractors) == 0:
		v = doc.Verdict{Status: doc.Bad, Text: "No equilibrium in the domain attracts."}
	case r.Attractors[0].Global:
		v.Text = "From every start, the flow converges to " + doc.Vector(r.Attractors[0].X) + "."
	case open:
		v = doc.Verdict{Status: doc.Warning, Text: v.Text + " There may be others: not all of the domain is decided."}
	case regions < len(r.Attractors):
		v.Status = doc.Warning
	case slices.ContainsFunc(r.Points, func(e basin.Equilibrium) bool { return e.Doubt != "" }):
		v.Text += " There may be others within the short intervals noted below."
	default:
		v.Text += " No other equilibrium in the domain attracts."
	}
	if m := r.Observed; m != nil && slices.Contains(m.Fates, basin.Departed) {
		if v.Text += " From " + doc.Digits(100*m.Fates.Shares()[basin.Departed], 3) + "% of the starts observed, it goes far away."; v.Status == doc.Good {
			v.Status = doc.Noted
		}
	}
	return v
}

// basinRows is the most rows that a table of these reports has; the JSON has all.
const basinRows = 40

func abridged(t doc.Table) []doc.Block {
	if extra := len(t.Rows) - basinRows; extra > 0 {
		t.Rows = t.Rows[:basinRows]
		return []doc.Block{t, doc.Note(doc.Count(extra) + " more are in the JSON result.")}
	}
	return []doc.Block{t}
}

func regionSection(r *basin.Result) doc.Section {
	s := doc.Section{Title: "Certified regions", Summary: "proved by interval arithmetic"}
	if r.Evidence == basin.Numeric {
		s = doc.Section{Title: "Numeric regions", Summary: "not certified: the risk is a quadrature, whose error is only estimated"}
	}
	t := doc.Table{Columns: []doc.Column{
		{Title: "Attractor"}, {Title: "Radius", Kind: doc.Numbers}, {Title: "Region"},
		{Title: "Theorem 1", Kind: doc.Numbers}, {Title: "thm1-sharp", Kind: doc.Numbers},
	}}
	t.Marks = map[doc.Status]string{doc.Good: "has a region", doc.Warning: "attracts, but no region was found"}
	for _, a := range r.Attractors {
		status, radius, region := doc.Good, roundedToward(float64(a.Radius), 0), "an ellipsoid"
		switch {
		case a.Unknown != "":
			status, region = doc.Warning, "unknown: "+a.Unknown
		case a.Global:
			radius, region = doc.Number(math.Inf(1)), "the whole space"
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
	s.Add(doc.Note("Every start in the region, or within the radius, flows to the attractor. " +
		"The radii under Theorem 1 and thm1-sharp are estimates of what those theorems give."))
	return s
}

func equilibriumSection(r *basin.Result) doc.Section {
	s := doc.Section{Title: "Equilibria", Summary: "all in the domain"}
	t := doc.Table{Columns: []doc.Column{{Title: "Equilibrium"}, {Title: "Stability"}, {Title: "Growth rate", Kind: doc.Numbers}}}
	var doubts []doc.Block
	for i, e := range r.Points {
		t.Add(doc.Plain, pointText(e.X, spacing(r.Points, i)), string(e.Stability), doc.Digits(e.Growth, 4))
		if e.Doubt != "" && len(doubts) < basinRows {
			doubts = append(doubts, doc.Note(fmt.Sprintf("At %s %s. The flow reverses within %s of it, which may hide several equilibria.",
				doc.Vector(e.X), e.Doubt, doc.Digits(e.Enclosure[0][1]-e.Enclosure[0][0], 2))))
		}
	}
	if len(r.Undecided) > 0 {
		s.Summary = "all in the domain, outside the undecided parts"
	} else if len(r.Points) == 0 {
		s.Add(doc.Paragraph("There are none."))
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

func undecidedTable(parts []basin.Undecided) []doc.Block {
	t := doc.Table{Columns: []doc.Column{{Title: "Undecided"}, {Title: "Why"}}}
	for _, part := range parts {
		t.Add(doc.Warning, boxText(part.Box), part.Reason)
	}
	return abridged(t)
}
