// Package gallery recomputes the figures of loopcheck's two sources, and a few
// of its own, from the simulator. Nothing is traced from the originals, and
// every seed is fixed.
package gallery

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// A Recipe says what a figure shows and how it is computed.
type Recipe struct {
	// Name selects the figure and names its files.
	Name   string `json:"name"`
	Title  string `json:"title"`
	Source string `json:"source"`
	// Caption says what to look for, and Setting gives every parameter. Both
	// may have scripts, as in [doc.Math].
	Caption string `json:"caption"`
	Setting string `json:"setting"`

	Compute func(context.Context) (figures.Figure, error) `json:"-"`
}

const (
	paper = "Dong, Zhang and Ratliff"
	talk  = "Drusvyatskiy and Xiao's talk"
	// ours follows the source of a figure whose parameters it does not give.
	ours = ", with loopcheck's parameters"
)

// Recipes returns the recipes with the given names, or all if none is given.
func Recipes(names ...string) ([]Recipe, error) {
	all := []Recipe{
		bernoulliExample(), adversarialExample(), curvature(),
		chasingFields(), chasingPaths(), proxPoint(), acceleration(), models(),
		basinMaps(), sampleCounts(),
	}
	known := make([]string, len(all))
	for i, recipe := range all {
		known[i] = recipe.Name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no figure %q; the figures are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(r Recipe) bool { return len(names) > 0 && !slices.Contains(names, r.Name) }), nil
}

// A Gallery is a set of computed figures, and the JSON document of loopcheck figures.
type Gallery struct {
	Format   int       `json:"format"`
	Pictures []Picture `json:"figures"`
}

// A Picture is a computed figure.
type Picture struct {
	Recipe
	Figure figures.Figure `json:"-"`
	// Files are the paths that [Gallery.Save] wrote.
	Files []string `json:"files"`
}

// Compute follows the recipes, on all cores.
func Compute(ctx context.Context, recipes []Recipe) (*Gallery, error) {
	g := &Gallery{Format: check.Format, Pictures: make([]Picture, len(recipes))}
	return g, g.each(ctx, func(ctx context.Context, i int) (err error) {
		g.Pictures[i].Recipe = recipes[i]
		g.Pictures[i].Figure, err = recipes[i].Compute(ctx)
		return err
	})
}

// Save writes each figure into a folder, in each format.
func (g *Gallery) Save(ctx context.Context, dir string, formats []figures.Format) error {
	return g.each(ctx, func(_ context.Context, i int) error {
		p := &g.Pictures[i]
		for _, format := range formats {
			path, err := outdir.Write(dir, p.FileName(format), func(w io.Writer) error { return p.Figure.Write(w, format) })
			if err != nil {
				return err
			}
			p.Files = append(p.Files, path)
		}
		return nil
	})
}

// FileName returns the name under which [Gallery.Save] writes the figure.
func (r Recipe) FileName(format figures.Format) string { return r.Name + "." + string(format) }

func (g *Gallery) each(ctx context.Context, work func(ctx context.Context, picture int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range g.Pictures {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := work(ctx, i); err != nil {
				return fmt.Errorf("figure %s: %w", g.Pictures[i].Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Document returns a report that shows each figure with its parameters.
func (g *Gallery) Document() doc.Document {
	index := doc.Table{Columns: []doc.Column{{Title: "figure", Kind: doc.Names}, {Title: "shows"}}}
	var sections doc.Detail
	for _, p := range g.Pictures {
		index.Rows = append(index.Rows, doc.Row{Cells: []string{p.Name, p.Title}, Link: p.Name})
		sections = append(sections, doc.Section{Title: p.Title, Anchor: p.Name, Blocks: []doc.Block{
			doc.Prose(p.Caption),
			doc.Figure{Draw: func() figures.Figure { return p.Figure }},
			doc.Prose(p.Setting),
			doc.Note("Source: " + p.Source + "."),
		}})
	}
	return doc.Document{
		Title:   "loopcheck figures",
		Verdict: doc.Verdict{Status: doc.Good, Text: "Computed " + doc.Plural(len(g.Pictures), "figure") + "."},
		Blocks:  []doc.Block{index, sections},
	}
}
