package cli

import "errors"

type basinsCommand struct {
	reportFlags
}

func (c *basinsCommand) Run(*session) error { return errors.ErrUnsupported }
