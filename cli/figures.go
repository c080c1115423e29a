package cli

import (
	"slices"

	"github.com/loopcheck/loopcheck/cli/internal/gallery"
	"github.com/loopcheck/loopcheck/reports/figures"
)

type figuresCommand struct {
	Names  []string         `arg:"" optional:"" name:"name" help:"Figures to compute (default: all)."`
	Format []figures.Format `enum:"svg,pdf,png" default:"svg" help:"File formats, separated by commas: svg, pdf, png."`
	reportFlags
}

func (c *figuresCommand) Run(s *session) error {
	recipes, err := gallery.Recipes(c.Names...)
	if err != nil {
		return err
	}
	formats := slices.Compact(slices.Sorted(slices.Values(c.Format)))
	computed, err := gallery.Compute(s.ctx, recipes)
	if err != nil {
		return err
	}
	if err := computed.Save(s.ctx, s.out.Dir, formats); err != nil {
		return err
	}
	return publish(s, c.reportFlags, computed, computed.Document())
}
