package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
)

// briefEntry says what went wrong with a claim and how to see it again.
func (v verification) briefEntry(c check.ClaimResult) Section {
	return Section{
		Title: c.ID, Status: v.status(c), Summary: string(c.Status),
		Blocks: append([]Block{outcome(c)}, v.replay(c)...),
	}
}

// fullEntry is all that there is to say about a claim.
func (v verification) fullEntry(c check.ClaimResult) Section {
	entry := v.briefEntry(c)
	entry.Anchor = claimAnchor(c.ID)
	if c.Title != "" {
		entry.Summary += " · " + c.Title
	}
	facts := slices.Concat(outcome(c), measurements(c), provenance(c.Info, v.catalog))
	entry.Blocks = slices.Concat(
		statement(c.Info, v.catalog),
		[]Block{Beside(append([]Block{facts}, witnessFigure(plotted(c), c.Failure)...))},
		v.replay(c),
		remark(c.Info),
	)
	return entry
}

func (v verification) foldedEntry(c check.ClaimResult) Section {
	entry := v.fullEntry(c)
	entry.Folded, entry.Summary = len(v.Claims) > 3, c.Title
	return entry
}

// outcome says why a claim did not simply hold.
func outcome(c check.ClaimResult) Facts {
	switch {
	case c.Failure != nil:
		return failureFacts(c.Failure)
	case c.Status == check.Inconclusive:
		return Facts{{"Why", c.WhyInconclusive()}}
	}
	return nil
}

func failureFacts(failure *check.Counterexample) Facts {
	name := "Violation"
	if failure.Violation == nil {
		name = "Error"
	}
	return Facts{{name, failure.Message}, {"Instance", instanceText(failure.Instance)}}
}

func measurements(c check.ClaimResult) Facts {
	cases := Count(c.Cases) + " valid"
	if !c.Fuzzed {
		cases = Plural(c.Cases, "worked example")
	}
	if c.Discarded > 0 {
		cases += ", " + Count(c.Discarded) + " discarded"
	}
	if c.Replayed > 0 {
		cases += ", " + Count(c.Replayed) + " replayed from the corpus"
	}
	facts := Facts{{"Cases", cases}}
	if c.WorstRatio.Defined() {
		ratio := ratioText(c.WorstRatio, c.Evidence)
		if len(c.Bounds) > 1 {
			ratio = boundRatios(c)
		}
		facts = append(facts, Fact{"Worst ratio", ratio})
	}
	if c.Failure == nil && c.Worst != nil {
		facts = append(facts, Fact{"Worst case", instanceText(c.Worst.Instance)})
	}
	if t := c.Trajectory; t != nil && (c.Worst == nil || !bytes.Equal(t.Instance, c.Worst.Instance)) {
		facts = append(facts, Fact{"Plotted case", instanceText(t.Instance)})
	}
	return facts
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
func (v verification) replay(c check.ClaimResult) []Block {
	path := string(c.Path)
	if path == "" {
		return nil
	}
	if strings.HasPrefix(path, "-") { // would be read as a flag
		path = "./" + path
	}
	blocks := []Block{slices.Concat(v.program, Command{"replay", path})}
	if c.Definition != "" {
		blocks = append(blocks, Note("Add --problem FILE to write the instance as a problem for simulate."))
	}
	return blocks
}

func (v verification) survivingFaults() []check.FaultResult {
	return slices.DeleteFunc(slices.Clone(v.Faults), func(f check.FaultResult) bool { return f.CaughtBy != "" })
}

func (v verification) survivors() []Block {
	survivors := v.survivingFaults()
	if len(survivors) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{Title: "fault", Kind: Names}, {Title: "cases", Kind: Numbers}, {Title: "what was broken"}}}
	for _, f := range survivors {
		table.Add(Bad, f.ID, Count(f.Cases), f.Title)
	}
	return []Block{Section{Title: Plural(len(survivors), "planted fault") + " survived", Status: Bad, Blocks: []Block{
		Paragraph("A claim that holds despite a planted mistake could miss a real one."), table,
	}}}
}

// faults counts the planted faults by kind. A page also lists them.
func (v verification) faults() []Block {
	if len(v.Faults) == 0 {
		return nil
	}
	var kinds []check.FaultKind
	planted, caught := map[check.FaultKind]int{}, map[check.FaultKind]int{}
	all := Table{Columns: []Column{
		{Title: "fault", Kind: Names}, {Title: "what was broken"}, {Title: "cases", Kind: Numbers}, {Title: "how it showed"},
	}}
	for _, f := range v.Faults {
		if planted[f.Kind]++; planted[f.Kind] == 1 {
			kinds = append(kinds, f.Kind)
		}
		row := Row{Status: Bad, Cells: []string{f.ID, f.Title, Count(f.Cases), f.Message}, Link: claimAnchor(f.Claim)}
		if f.CaughtBy != "" {
			row.Status = Good
			caught[f.Kind]++
		}
		all.Rows = append(all.Rows, row)
	}
	slices.Sort(kinds)
	summary := Table{Columns: []Column{{Title: "broken"}, {Title: "planted", Kind: Numbers}, {Title: "caught", Kind: Numbers}}}
	for _, kind := range kinds {
		status := Good
		if caught[kind] < planted[kind] {
			status = Bad
		}
		summary.Add(status, string(kind), Count(planted[kind]), Count(caught[kind]))
	}
	return []Block{Section{Title: "Planted faults", Blocks: []Block{
		summary, Detail{Section{Title: "Each fault", Folded: true, Blocks: []Block{all}}},
	}}}
}

// Replay returns the document of loopcheck replay for a stored counterexample.
func Replay(stored check.Counterexample, replayed check.Replayed) Document {
	d := Document{Title: replayed.Info.ID}
	facts := Facts{{"Instance", instanceText(stored.Instance)}}
	switch failure := replayed.Failure; {
	case failure == nil:
		d.Verdict = Verdict{Good, "The claim holds on this instance."}
		if w := replayed.Witness; w != nil && w.Ratio.Defined() {
			facts = append(facts, Fact{"Worst ratio", ratioText(w.Ratio, replayed.Info.Evidence)})
		}
	case failure.Violation == nil:
		d.Verdict, facts = Verdict{Warning, "The instance ends in an error."}, failureFacts(failure)
	default:
		d.Verdict, facts = Verdict{Bad, "The instance still violates the claim."}, failureFacts(failure)
	}
	if stored.Tighten != 0 && stored.Tighten != 1 {
		facts = append(facts, Fact{"Bounds", fmt.Sprint("× ", stored.Tighten)})
	}
	d.Add(headline(replayed.Info)...)
	d.Add(statement(replayed.Info, nil)...)
	d.Add(facts)
	d.Add(witnessFigure(replayed.Witness, replayed.Failure)...)
	return d
}
