package cli

import "errors"

type listCommand struct {
	reportFlags
}

func (c *listCommand) Run(*session) error { return errors.ErrUnsupported }
