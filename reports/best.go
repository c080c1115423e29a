package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
)

// best says where a claim stops holding, if that was asked.
func (v verification) best() []doc.Block {
	b := v.Best
	if b == nil {
		return nil
	}
	section := doc.Section{Title: "Least " + b.Name}
	if b.Greatest {
		section.Title = "Greatest " + b.Name
	}
	value := func(v number.Float) string {
		if !v.Defined() {
			return "no value that was tried"
		}
		return fmt.Sprint(float64(v))
	}
	facts := doc.Facts{{"Holds at", value(b.Holds)}, {"Fails at", value(b.Fails)}}
	if b.Failure != nil {
		facts = append(facts, failureFacts(b.Failure)...)
	}
	section.Add(facts)
	section.Add(v.replay(check.ClaimResult{Path: b.Path})...)
	return []doc.Block{section}
}
