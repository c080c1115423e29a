package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/alecthomas/kong"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// reportFlags are embedded by the commands that write a report. Such a command
// finds its folder open in [session.out], and ends by calling [publish].
type reportFlags struct {
	jsonFlag
	Out     string           `placeholder:"DIR" help:"Folder for the report and other output (default: out/COMMAND)."`
	Figures []figures.Format `enum:"pdf,svg,png,csv" placeholder:"pdf,svg,png,csv" help:"Also write each plot as a file in these formats; csv holds its numbers."`
}

// A reporter is a command that writes a report.
type reporter interface {
	// files names what it writes besides the result, the page and the summary.
	files() []string
}

func (reportFlags) files() []string { return nil }

// openOutput opens the folder of the selected command, or returns nil if it has
// none. It reads the arguments itself, since kong stops at the first mistake, and
// a mistyped run must not leave the earlier verdict standing either.
func openOutput(parsed *kong.Context) (*outdir.Folder, error) {
	selected := parsed.Selected()
	if selected == nil {
		return nil, nil
	}
	command, ok := reflect.TypeAssert[reporter](selected.Target.Addr())
	if !ok {
		return nil, nil
	}
	_, readsFolders := command.(*mergeCommand)
	dir, flag := filepath.Join("out", selected.Name), ""
	var inputs []string
	for _, word := range parsed.Args[1:] {
		if strings.HasPrefix(word, "--") {
			if flag, word, ok = strings.Cut(word, "="); !ok {
				continue
			}
		}
		switch {
		case flag == "--out" && word != "":
			dir = word
		case readsFolders && flag != "--history":
			inputs = append(inputs, word, filepath.Join(word, outdir.Result))
		default:
			inputs = append(inputs, word) // any word may name a file
		}
		flag = ""
	}
	folder := outdir.NewFolder(dir, command.files()...)
	if err := folder.Protect(inputs...); err != nil {
		return nil, err
	}
	return folder, folder.Open()
}

// publish stores a result with its report, and shows it even if that fails.
func publish[T any](s *session, f reportFlags, result T, document doc.Document) error {
	progress.Stage(s.ctx, "writing the report")
	document.MadeBy = doc.Facts{{"Command", s.commandLine.String()}, {"Version", "loopcheck " + version()}}
	_, errResult := s.out.Write(outdir.Result, outdir.JSON(result))
	_, errSummary := s.out.Write(outdir.Summary, document.WriteMarkdown)
	page, errPage := s.out.Write(outdir.Page, document.WriteHTML)
	plots, errPlots := writePlots(s, document, f.Figures)
	s.out.Close()
	if errPage == nil {
		document.Files = doc.Note("Report: " + page + plots)
	}
	return cmp.Or(errResult, errSummary, errPage, errPlots, show(s, f.jsonFlag, result, document))
}

// writePlots stores each plot in each format, and returns a line that says where.
func writePlots(s *session, document doc.Document, formats []figures.Format) (note string, _ error) {
	if len(formats) == 0 {
		return "", nil
	}
	const prefix = "figure-"
	plots := document.Plots()
	if len(plots) == 0 {
		return "\nFigures: this report has no plots.", nil
	}
	var begun atomic.Int64
	err := cmp.Or(s.out.Hold(), parallel.For(s.ctx, len(plots), 0, func(ctx context.Context, _, i int) error {
		progress.Report(ctx, "writing figures", float64(begun.Add(1)-1)/float64(len(plots)))
		for _, format := range formats {
			name := prefix + plots[i].Name + "." + string(format)
			if _, err := s.out.Write(name, func(w io.Writer) error { return plots[i].Figure.Write(w, format) }); err != nil {
				return err
			}
		}
		return nil
	}))
	if err != nil {
		return "", err
	}
	return "\nFigures: " + doc.Plural(len(plots), "plot") + ", as " + filepath.Join(s.out.Dir, prefix+"*"), nil
}
