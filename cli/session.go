package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports"
)

// The files that every report consists of.
const (
	reportFile  = "report.html"
	summaryFile = "summary.md"
)

// A session is what a command runs with.
type session struct {
	ctx            context.Context
	claims         []check.Checker
	stdout, stderr io.Writer

	// markdown asks for Markdown in place of terminal text.
	markdown bool
	// status is the exit status if the command returns no error.
	status int
}

// jsonFlag is shared by the commands that print a document.
type jsonFlag struct {
	JSON bool `help:"Print one JSON document, and nothing else, on standard output."`
}

// reportFlags are shared by the commands that write a report.
type reportFlags struct {
	jsonFlag
	Out string `placeholder:"DIR" help:"Folder for the report and other output (default: out/COMMAND)."`
}

// prepare settles the output folder, and checks before any work is done that
// the report and the other named files can be written there.
func (f *reportFlags) prepare(command string, files ...string) error {
	f.Out = cmp.Or(f.Out, filepath.Join("out", command))
	return outdir.Prepare(f.Out, append(files, check.ResultFile, reportFile, summaryFile)...)
}

// publish stores a result with its report in the prepared folder, and shows it.
func publish[T any](s *session, f reportFlags, result T, document reports.Document) error {
	if _, err := outdir.WriteJSON(f.Out, check.ResultFile, result); err != nil {
		return err
	}
	return publishReport(s, f, result, document)
}

// publishReport is publish for a result that has been stored already.
func publishReport[T any](s *session, f reportFlags, result T, document reports.Document) error {
	if _, err := outdir.Write(f.Out, summaryFile, document.WriteMarkdown); err != nil {
		return err
	}
	page, err := outdir.Write(f.Out, reportFile, document.WriteHTML)
	if err != nil {
		return err
	}
	if !s.markdown {
		document.Add(reports.Note("Report: " + page))
	}
	return show(s, f.jsonFlag, result, document)
}

// show prints a result for a script or for a person.
func show[T any](s *session, f jsonFlag, result T, document reports.Document) error {
	if f.JSON {
		return outdir.EncodeJSON(s.stdout, result)
	}
	if s.markdown {
		return document.WriteMarkdown(s.stdout)
	}
	width, onTerminal := terminalWidth(s.stdout)
	color := onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return document.WriteText(s.stdout, reports.TextOptions{Color: color, Width: width})
}

func terminalWidth(w io.Writer) (width int, onTerminal bool) {
	f, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(f.Fd()))
	return max(width, 0), err == nil
}
