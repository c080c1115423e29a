package cli

import "errors"

type explainCommand struct {
	reportFlags
}

func (c *explainCommand) Run(*session) error { return errors.ErrUnsupported }
