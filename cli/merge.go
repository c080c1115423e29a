package cli

import "errors"

type mergeCommand struct {
	reportFlags
}

func (c *mergeCommand) Run(*session) error { return errors.ErrUnsupported }
