package cli

import "errors"

type verifyCommand struct {
	reportFlags
}

func (c *verifyCommand) Run(*session) error { return errors.ErrUnsupported }
