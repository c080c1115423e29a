package cli

import (
	"cmp"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports"
)

// runReportFlags are shared by verify and merge, which report alike.
type runReportFlags struct {
	reportFlags
	History string `placeholder:"DIR" help:"Add a trend over the earlier runs in this folder's subfolders, in order of name."`

	earlier []reports.Night
}

func (runReportFlags) files() []string { return []string{outdir.JUnit} }

// readHistory is called before a long run, so that a fault in the history shows at once.
func (f *runReportFlags) readHistory(s *session) (err error) {
	if f.History != "" {
		f.earlier, err = reports.LoadNights(f.History, s.out.Dir)
	}
	return err
}

// publish stores and shows all that it can: a long run is worth more than any one file.
func (f *runReportFlags) publish(s *session, result *check.Result) error {
	errSave := result.SaveCounterexamples(s.out.Dir)
	_, errJUnit := s.out.Write(outdir.JUnit, func(w io.Writer) error { return reports.WriteJUnit(w, result, program()) })
	document := reports.Verify(result, program())
	var errTrend error
	if f.History != "" {
		var tonight reports.Night
		tonight, errTrend = reports.LoadNight(s.out.Dir)
		tonight.Result = result
		document.Add(reports.Trend(append(f.earlier, tonight)))
	}
	s.status = map[check.Verdict]int{
		check.AllWell:     exitOK,
		check.Finding:     exitFinding,
		check.NoVerdict:   exitNoVerdict,
		check.Interrupted: exitNoVerdict, // a merge of interrupted shards; Run reports an interruption of its own
	}[result.Verdict()]
	return cmp.Or(errSave, errJUnit, errTrend, publish(s, f.reportFlags, result, document))
}

// program is how the user started this binary, for the commands that it prints.
// One that go run or go tool built is soon deleted or stale, so it is built anew.
func program() doc.Command {
	if info, ok := debug.ReadBuildInfo(); ok && strings.Contains(os.Args[0], "go-build") {
		return doc.Command{"go", "run", info.Path}
	}
	return doc.Command{os.Args[0]}
}
