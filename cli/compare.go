package cli

import "errors"

type compareCommand struct {
	reportFlags
}

func (c *compareCommand) Run(*session) error { return errors.ErrUnsupported }
