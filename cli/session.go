package cli

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports"
)

// A session is what a command runs with.
type session struct {
	ctx            context.Context
	claims         []check.Checker
	stdout, stderr io.Writer
	// out is nil for a command that writes no report.
	out *outdir.Folder

	// markdown asks for Markdown in place of terminal text.
	markdown bool
	// status is the exit status if the command returns no error.
	status int
}

// jsonFlag is shared by the commands that print a document.
type jsonFlag struct {
	JSON bool `help:"Print one JSON document, and nothing else, on standard output."`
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
