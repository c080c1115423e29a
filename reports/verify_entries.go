package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

// briefEntry says what went wrong with a claim and how to see it again.
func (v verification) briefEntry(c check.ClaimResult) doc.Section {
	return doc.Section{
		Title: c.ID, Status: v.status(c), Summary: string(c.Status),
		Blocks: append([]doc.Block{outcome(c)}, v.replay(c)...),
	}
}

// fullEntry is all that there is to say about a claim.
func (v verification) fullEntry(c check.ClaimResult) doc.Section {
	entry := v.briefEntry(c)
	entry.Anchor = claimAnchor(c.ID)
	if c.Title != "" {
		entry.Summary += " · " + c.Title
	}
	facts := slices.Concat(outcome(c), measurements(c), provenance(c.Info, v.catalog))
	entry.Blocks = slices.Concat(
		statement(c.Info, v.catalog),
		[]doc.Block{doc.Beside(append([]doc.Block{facts}, witnessFigure(plotted(c), c.Failure)...))},
		v.replay(c),
		remark(c.Info),
	)
	return entry
}

func (v verification) foldedEntry(c check.ClaimResult) doc.Section {
	entry := v.fullEntry(c)
	entry.Folded, entry.Summary = len(v.Claims) > fewClaims, c.Title
	return entry
}

// outcome says why a claim did not simply hold.
func outcome(c check.ClaimResult) doc.Facts {
	switch {
	case c.Failure != nil:
		return failureFacts(c.Failure)
	case c.Status == check.Inconclusive:
		return doc.Facts{{"Why", c.WhyInconclusive()}}
	}
	return nil
}

func failureFacts(failure *check.Counterexample) doc.Facts {
	name := "Violation"
	if failure.Violation == nil {
		name = "Error"
	}
	return doc.Facts{{name, failure.Message}, {"Instance", instanceText(failure.Instance)}}
}

func measurements(c check.ClaimResult) doc.Facts {
	cases := doc.Count(c.Cases) + " valid"
	if !c.Fuzzed {
		cases = doc.Plural(c.Cases, "worked example")
	}
	if c.Discarded > 0 {
		cases += ", " + doc.Count(c.Discarded) + " discarded"
	}
	if c.Replayed > 0 {
		cases += ", " + doc.Count(c.Replayed) + " replayed from the corpus"
	}
	facts := doc.Facts{{"Cases", cases}}
	if c.Failure == nil && c.Reach.MostDimensions > 0 {
		facts = append(facts, doc.Fact{"Searched", reachText(c.Reach)})
	}
	if worst := shownRatio(c); worst.Defined() {
		ratio := ratioText(worst, c.Evidence)
		if c.Failure != nil {
			ratio += ", over all the steps of this instance"
		} else if len(c.Bounds) > 1 {
			ratio = boundRatios(c)
		}
		facts = append(facts, doc.Fact{"Worst ratio", ratio})
	}
	if c.Failure == nil && c.Worst != nil {
		facts = append(facts, doc.Fact{"Worst case", roundedInstanceText(c.Worst.Instance)})
	}
	if t := c.Trajectory; t != nil && (c.Worst == nil || !bytes.Equal(t.Instance, c.Worst.Instance)) {
		facts = append(facts, doc.Fact{"Plotted case", roundedInstanceText(t.Instance)})
	}
	return facts
}

// reachText says in one line what a search covered.
func reachText(r check.Reach) string {
	text := doc.Plural(r.MostDimensions, "dimension")
	if r.FewestDimensions < r.MostDimensions {
		text = fmt.Sprint(r.FewestDimensions, " to ", text)
	}
	if r.Steps > 0 {
		text += ", runs of up to " + doc.Plural(r.Steps, "step")
	}
	if len(r.Losses) > 0 {
		text += "; losses: " + strings.Join(r.Losses, ", ")
	}
	if len(r.Maps) > 0 {
		text += "; feedback: " + strings.Join(r.Maps, ", ")
	}
	return text
}

func boundRatios(c check.ClaimResult) string {
	var ratios []string
	for _, bound := range c.Bounds {
		if bound.WorstRatio.Defined() {
			ratios = append(ratios, fmt.Sprintf("%s (%s)", ratioText(bound.WorstRatio, c.Evidence), bound.Name))
		}
	}
	return strings.Join(ratios, ", ")
}

// replay returns the command that runs a claim's counterexample, if it was saved.
func (v verification) replay(c check.ClaimResult) []doc.Block {
	path := string(c.Path)
	if path == "" {
		return nil
	}
	if strings.HasPrefix(path, "-") { // would be read as a flag
		path = "./" + path
	}
	blocks := []doc.Block{slices.Concat(v.program, doc.Command{"replay", path})}
	if c.Definition != "" {
		blocks = append(blocks, doc.Note("Add --problem FILE to write the instance as a problem for simulate."))
	}
	return blocks
}
