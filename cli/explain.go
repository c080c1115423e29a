package cli

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/reports"
)

type explainCommand struct {
	ID string `arg:"" help:"The claim's id; see loopcheck list."`
	jsonFlag
}

func (c *explainCommand) Run(s *session) error {
	claim, err := check.Find(s.claims, c.ID)
	if err != nil {
		return err
	}
	return show(s, c.jsonFlag, describe(claim), reports.Explain(claim, s.claims))
}
