package cli

import (
	"slices"

	"github.com/loopcheck/loopcheck/cli/internal/gallery"
	"github.com/loopcheck/loopcheck/reports/figures"
)

type figuresCommand struct {
	Names  []string         `arg:"" optional:"" name:"name" help:"Figures to compute (default: all)."`
	Format []figures.Format `enum:"svg,pdf,png,csv" default:"svg" help:"File formats, separated by commas: svg, pdf, png, csv."`
	reportFlags
}

func (c *figuresCommand) Run(s *session) error {
	recipes, err := gallery.Recipes(c.Names...)
	if err != nil {
		return err
	}
	formats := slices.Compact(slices.Sorted(slices.Values(append(c.Format, c.Figures...))))
	c.Figures = nil // these figures are saved whole, under their own names
	computed, err := gallery.Compute(s.ctx, recipes)
	if err != nil {
		return err
	}
	if err := computed.Save(s.ctx, s.out.Dir, formats); err != nil {
		return err
	}
	return publish(s, c.reportFlags, computed, computed.Document())
}
