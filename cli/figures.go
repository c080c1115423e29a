package cli

import "errors"

type figuresCommand struct {
	reportFlags
}

func (c *figuresCommand) Run(*session) error { return errors.ErrUnsupported }
