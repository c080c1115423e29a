package cli

import "errors"

type replayCommand struct {
	reportFlags
}

func (c *replayCommand) Run(*session) error { return errors.ErrUnsupported }
