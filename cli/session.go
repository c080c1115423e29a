package cli

import (
	"context"
	"io"
	"os"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/outdir"
)

// A session is what a command runs with.
type session struct {
	ctx         context.Context
	claims      []check.Checker
	commandLine doc.Command
	stdout      io.Writer
	text        doc.TextOptions // for stdout
	// out is nil for a command that writes no report.
	out *outdir.Folder

	// markdown asks for Markdown in place of terminal text.
	markdown bool
	// status is the exit status if the command returns no error.
	status int
}

// runCommand opens the selected command's folder and runs it, showing its progress.
func runCommand(ctx context.Context, command *kong.Context, claims []check.Checker) (status int, _ error) {
	out, err := openOutput(command)
	if err != nil {
		return 0, err
	}
	if out != nil {
		defer out.Close()
	}
	ctx, stop := watch(ctx, command.Stderr, command.Selected().Name)
	defer stop()
	width, onTerminal := terminalWidth(command.Stdout)
	s := &session{
		ctx: ctx, claims: claims, out: out, commandLine: append(doc.Command{"loopcheck"}, command.Args...),
		stdout: afterProgress{command.Stdout, stop},
		text:   doc.TextOptions{Width: width, Color: onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"},
	}
	err = command.Run(s)
	return s.status, err
}

// jsonFlag is shared by the commands that print a document.
type jsonFlag struct {
	JSON bool `help:"Print one JSON document, and nothing else, on standard output."`
}

// show prints a result for a script or for a person.
func show[T any](s *session, f jsonFlag, result T, document doc.Document) error {
	if f.JSON {
		return outdir.EncodeJSON(s.stdout, result)
	}
	if s.markdown {
		return document.WriteMarkdown(s.stdout)
	}
	return document.WriteText(s.stdout, s.text)
}

func terminalWidth(w io.Writer) (width int, onTerminal bool) {
	f, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(f.Fd()))
	return max(width, 0), err == nil
}
