package cli

import "errors"

type benchCommand struct {
	reportFlags
}

func (c *benchCommand) Run(*session) error { return errors.ErrUnsupported }
