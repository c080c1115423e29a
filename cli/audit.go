package cli

import "errors"

type auditCommand struct {
	reportFlags
}

func (c *auditCommand) Run(*session) error { return errors.ErrUnsupported }
