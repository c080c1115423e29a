package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

var (
	originWords = map[check.Origin]string{
		check.Printed:     "as the source prints it",
		check.Corrected:   "the source's statement, corrected by loopcheck",
		check.Derived:     "derived by loopcheck, and not refereed",
		check.Conjectured: "a conjecture",
	}
	evidenceWords = map[check.Evidence]string{
		check.Exact:   "exact: a closed form, moment recursion or finite sum",
		check.Numeric: "numeric: an integrator or iterative solver",
		check.Sampled: "sampled: a betting test, with a false-alarm rate of at most " + doc.Number(check.FalseAlarmRate) + " a run",
	}
)

// List returns the document of loopcheck list.
func List(claims []check.Checker) Document {
	table := doc.Table{Columns: []doc.Column{{Title: "claim", Kind: doc.Names}, {Title: "evidence"}, {Title: "says"}}}
	for _, info := range describe(claims) {
		table.Add(expectation(info), info.ID, string(info.Evidence), info.Title)
	}
	return Document{Title: doc.Plural(len(claims), "claim"), Blocks: append([]doc.Block{table}, falseNote(describe(claims))...)}
}

// Explain returns the document of loopcheck explain. It looks in catalog for
// the claim that corrects this one, or that this one corrects.
func Explain(claim check.Checker, catalog []check.Checker) Document {
	info := claim.Describe()
	d := Document{Title: info.ID}
	d.Add(explanation(claim, describe(catalog))...)
	if info.Definition != "" {
		d.Add(doc.Section{Title: "Definition", Blocks: []doc.Block{doc.Code(info.Definition)}})
	}
	return d
}

// Catalog returns a page that explains every claim.
func Catalog(claims []check.Checker) Document {
	infos := describe(claims)
	index := doc.Table{Columns: []doc.Column{{Title: "Claim", Kind: doc.Names}, {Title: "Says"}, {Title: "Origin"}, {Title: "Evidence"}}}
	var entries []doc.Block
	for i, info := range infos {
		index.Add(expectation(info), info.ID, info.Title, string(info.Origin), string(info.Evidence))
		entries = append(entries, doc.Section{Title: info.ID, Blocks: explanation(claims[i], infos)})
	}
	d := Document{Title: "Claims"}
	d.Add(doc.Paragraph("These are the "+doc.Plural(len(claims), "claim")+" that loopcheck verify checks. "+
		"This page is generated from their definitions."), index)
	d.Add(falseNote(infos)...)
	d.Add(entries...)
	return d
}

func describe(claims []check.Checker) []check.Info {
	infos := make([]check.Info, len(claims))
	for i, claim := range claims {
		infos[i] = claim.Describe()
	}
	return infos
}

func expectation(info check.Info) doc.Status {
	if info.False {
		return doc.Noted
	}
	return doc.Plain
}

func falseNote(infos []check.Info) []doc.Block {
	if !slices.ContainsFunc(infos, func(info check.Info) bool { return info.False }) {
		return nil
	}
	return []doc.Block{doc.Note(doc.Noted.Mark() + " marks a statement known to be false, which the search must refute.")}
}

func explanation(claim check.Checker, catalog []check.Info) []doc.Block {
	info := claim.Describe()
	facts := provenance(info, catalog)
	if !claim.Fuzzed() {
		facts = append(facts, doc.Fact{"Cases", "worked examples only"})
	}
	if len(info.Tight) > 0 {
		facts = append(facts, doc.Fact{"Tight", strings.Join(info.Tight, ", ")})
	}
	faults := doc.Table{Columns: []doc.Column{{Title: "planted fault", Kind: doc.Names}, {Title: "breaks"}, {Title: "how"}}}
	for _, fault := range claim.PlantedFaults() {
		faults.Add(doc.Plain, strings.TrimPrefix(fault.ID, info.ID+":"), string(fault.Kind), fault.Title)
	}
	return slices.Concat(headline(info), statement(info, catalog), []doc.Block{facts}, remark(info), []doc.Block{faults})
}

func headline(info check.Info) []doc.Block {
	if info.Title == "" {
		return nil
	}
	return []doc.Block{doc.Paragraph(info.Title)}
}

func remark(info check.Info) []doc.Block {
	if info.Note == "" {
		return nil
	}
	return []doc.Block{doc.Prose(info.Note)}
}

// statement sets out what a claim says and, if it is false, what holds instead.
func statement(info check.Info, catalog []check.Info) []doc.Block {
	if !info.False {
		return theorem("", info)
	}
	label := "False"
	if info.Origin == check.Printed {
		label = "As printed, and false"
	}
	blocks := theorem(label, info)
	if i := slices.IndexFunc(catalog, func(other check.Info) bool { return other.ID == info.CorrectedBy }); i >= 0 {
		blocks = append(blocks, theorem("Corrected", catalog[i])...)
	}
	return blocks
}

func theorem(label string, info check.Info) []doc.Block {
	if info.Statement == "" && len(info.Hypotheses) == 0 {
		return nil
	}
	return []doc.Block{doc.Math{Label: label, Given: info.Hypotheses, Text: cmp.Or(info.Statement, info.Title), Typed: info.Definition != ""}}
}

// provenance says where a claim comes from and how it is checked.
func provenance(info check.Info, catalog []check.Info) doc.Facts {
	var corrects []string
	for _, other := range catalog {
		if other.CorrectedBy == info.ID {
			corrects = append(corrects, other.ID)
		}
	}
	return slices.DeleteFunc(doc.Facts{
		{"Source", info.Source},
		{"Origin", originWords[info.Origin]},
		{"Corrected by", info.CorrectedBy},
		{"Corrects", strings.Join(corrects, ", ")},
		{"Evidence", evidenceWords[info.Evidence]},
	}, func(f doc.Fact) bool { return f.Value == "" })
}
