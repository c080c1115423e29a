package cli

import "errors"

type analyzeCommand struct {
	reportFlags
}

func (c *analyzeCommand) Run(*session) error { return errors.ErrUnsupported }
