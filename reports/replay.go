package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/check"
)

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
