package cli

import "errors"

type simulateCommand struct {
	reportFlags
}

func (c *simulateCommand) Run(*session) error { return errors.ErrUnsupported }
