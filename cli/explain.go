package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/reports"
	"github.com/loopcheck/loopcheck/sim"
)

type explainCommand struct {
	ID string `arg:"" help:"A claim's id (see loopcheck list), or a method, which is printed as a file to start from."`
	jsonFlag
}

func (c *explainCommand) Run(s *session) error {
	claim, err := check.Find(s.claims, c.ID)
	if err != nil && (slices.Contains(sim.MethodNames(), c.ID) || strings.EqualFold(filepath.Ext(c.ID), ".toml")) {
		return c.explainMethod(s)
	} else if err != nil {
		return err
	}
	return show(s, c.jsonFlag, describe(claim), reports.Explain(claim, s.claims))
}

func (c *explainCommand) explainMethod(s *session) error {
	spec, err := sim.FindMethod(c.ID)
	if err != nil {
		return err
	}
	form := spec.Form()
	if c.JSON {
		described := struct {
			Name   string             `json:"name"`
			Doc    string             `json:"doc,omitempty"`
			Method *linear.Definition `json:"method,omitempty"`
		}{Name: spec.Name, Doc: spec.Doc}
		if form != nil {
			described.Method = &form.Definition
		}
		return outdir.JSON(described)(s.stdout)
	}
	file := "# No method file can state it.\n"
	if form != nil {
		file = form.String()
	}
	if spec.Doc != "" {
		file = "# " + spec.Doc + "\n" + file
	}
	_, err = fmt.Fprint(s.stdout, file)
	return err
}
