package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

// Replay returns the document of loopcheck replay for a stored counterexample.
func Replay(stored check.Counterexample, replayed check.Replayed) Document {
	d := Document{Title: replayed.Info.ID}
	facts := doc.Facts{{"Instance", instanceText(stored.Instance)}}
	switch failure := replayed.Failure; {
	case failure == nil:
		d.Verdict = doc.Verdict{Status: doc.Good, Text: "The claim holds on this instance."}
		if w := replayed.Witness; w != nil && w.Ratio.Defined() {
			facts = append(facts, doc.Fact{"Worst ratio", ratioText(w.Ratio, replayed.Info.Evidence)})
		}
	case failure.Violation == nil:
		d.Verdict, facts = doc.Verdict{Status: doc.Warning, Text: "The instance ends in an error."}, failureFacts(failure)
	default:
		d.Verdict, facts = doc.Verdict{Status: doc.Bad, Text: "The instance still violates the claim."}, failureFacts(failure)
	}
	if stored.Tighten != 0 && stored.Tighten != 1 {
		facts = append(facts, doc.Fact{"Bounds", fmt.Sprint("× ", stored.Tighten)})
	}
	d.Add(headline(replayed.Info)...)
	d.Add(statement(replayed.Info, nil)...)
	d.Add(facts)
	d.Add(witnessFigure(replayed.Witness, replayed.Failure)...)
	return d
}
