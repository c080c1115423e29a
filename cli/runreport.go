package cli

import (
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports"
)

const junitFile = "junit.xml"

// runReportFlags are shared by verify and merge, which report alike.
type runReportFlags struct {
	reportFlags
	History string `placeholder:"DIR" help:"Add a trend over the earlier runs in this folder's subfolders, in order of name."`

	earlier []reports.Night
}

// prepare also reads the history, so that a fault in it shows before a long run.
func (f *runReportFlags) prepare(command string) (err error) {
	if err = f.reportFlags.prepare(command, junitFile); err != nil || f.History == "" {
		return err
	}
	f.earlier, err = reports.LoadNights(f.History, f.Out)
	return err
}

func (f *runReportFlags) publish(s *session, result *check.Result) error {
	if err := result.Save(f.Out); err != nil {
		return err
	}
	if _, err := outdir.Write(f.Out, junitFile, func(w io.Writer) error { return reports.WriteJUnit(w, result, program()) }); err != nil {
		return err
	}
	document := reports.Verify(result, program())
	if f.History != "" {
		tonight, err := reports.LoadNight(f.Out)
		if err != nil {
			return err
		}
		document.Add(reports.Trend(append(f.earlier, tonight)))
	}
	s.status = map[check.Verdict]int{
		check.AllWell:     exitOK,
		check.Finding:     exitFinding,
		check.NoVerdict:   exitNoVerdict,
		check.Interrupted: exitNoVerdict, // a merge of interrupted shards; Run reports an interruption of its own
	}[result.Verdict()]
	return publishReport(s, f.reportFlags, result, document)
}

// program is how the user started this binary, for the commands that it prints.
// One that go run or go tool built is soon deleted or stale, so it is built anew.
func program() reports.Command {
	if info, ok := debug.ReadBuildInfo(); ok && strings.Contains(os.Args[0], "go-build") {
		return reports.Command{"go", "run", info.Path}
	}
	return reports.Command{os.Args[0]}
}
