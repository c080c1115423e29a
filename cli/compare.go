package cli

import (
	"fmt"
	"strings"

	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/reports"
)

type compareCommand struct {
	Old string `arg:"" help:"Output of go test -bench or loopcheck bench, before the change."`
	New string `arg:"" help:"The same, after it."`

	Alpha     float64 `default:"${alpha}" help:"Significance level for timings."`
	Threshold float64 `default:"${threshold}" help:"Relative change that a timing must pass as well."`
	Markdown  bool    `help:"Print the table as Markdown."`
	reportFlags
}

func (*compareCommand) Help() string {
	return `Exits 1 on a regression: any rise in an exact count, a timing that is both significantly and substantially worse, or a benchmark that went missing. Exits 2 if something could not be judged, as with too few runs or timings from another processor.

For timings, let the two builds take turns, so that a busy machine slows both alike:
    old() { go test -C ../base -run '^$' -bench . >> old.txt; }
    new() { go test -run '^$' -bench . >> new.txt; }
    for round in 1 2 3 4 5; do old; new; new; old; done
    loopcheck compare old.txt new.txt`
}

func (c *compareCommand) Run(s *session) error {
	before, err := gate.ReadFile(c.Old)
	if err != nil {
		return err
	}
	after, err := gate.ReadFile(c.New)
	if err != nil {
		return err
	}
	comparison, err := gate.Compare(before, after, gate.Limits{Alpha: c.Alpha, Threshold: c.Threshold})
	if err != nil {
		return err
	}
	if comparison.Verdict == gate.Fail {
		s.status = exitFinding
	}
	s.markdown = c.Markdown
	if err := publish(s, c.reportFlags, comparison, reports.Compare(comparison)); err != nil || comparison.Verdict != gate.Undecided {
		return err
	}
	return fmt.Errorf("no verdict on %s and %s: %s", c.Old, c.New, strings.Join(comparison.Reasons, "; "))
}
