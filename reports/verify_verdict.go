package reports

import (
	"fmt"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

func (v verification) verdict() doc.Verdict {
	var counts tally
	survivors := len(v.survivingFaults())
	counts.add(len(v.withStatus(doc.Bad)), "claim", "were violated")
	counts.add(survivors, "planted fault", "survived")
	counts.add(len(v.withStatus(doc.Warning)), "claim", "are undecided")
	counts.add(len(v.withStatus(doc.Good)), "claim", "held")
	counts.add(len(v.withStatus(doc.Noted)), "claim", "were refuted as expected")
	counts.add(len(v.withStatus(doc.Plain)), "claim", "are still open")
	if survivors == 0 {
		counts.add(len(v.Faults), "fault", "were caught")
	}
	if len(v.Claims) == 0 {
		counts.clauses = []string{"there were no claims"}
	}

	verdict := map[check.Verdict]doc.Verdict{
		check.AllWell:     {Status: doc.Good, Text: "All is well"},
		check.NoVerdict:   {Status: doc.Warning, Text: "There is no verdict"},
		check.Finding:     {Status: doc.Bad, Text: "The run failed"},
		check.Interrupted: {Status: doc.Warning, Text: "The run is incomplete"},
	}[v.Verdict()]
	if v.Incomplete && v.Verdict() == check.Finding {
		verdict.Text = "The run is incomplete, and failed"
	}
	if v.Shard.Count > 1 {
		verdict.Text += " in shard " + v.Shard.String()
	}
	run := fmt.Sprint("seed ", v.Seed)
	if v.tightened() {
		run = fmt.Sprintf("bounds × %v, %s", v.Tighten, run)
	}
	verdict.Text += fmt.Sprintf(": %s (%s).", &counts, run)
	return verdict
}
