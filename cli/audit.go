package cli

import (
	"github.com/loopcheck/loopcheck/internal/audit"
	"github.com/loopcheck/loopcheck/reports"
)

type auditCommand struct {
	problemFlags
	Trace string `arg:"" help:"A CSV file with a row for each iterate: columns x1, x2, ..., and optionally t, run and lr."`
	methodFlags

	Tolerance float64 `placeholder:"DIST" help:"Let each iterate be this far off, beyond rounding, as when a solver stops early on purpose."`
	reportFlags
}

var auditStatuses = map[audit.Status]int{audit.Held: exitOK, audit.Violated: exitFinding, audit.Inconclusive: exitNoVerdict}

func (c *auditCommand) Run(s *session) error {
	p, err := c.load(s)
	if err != nil {
		return err
	}
	result, err := audit.Run(s.ctx, p, c.Trace, audit.Options{Setup: c.setup(), Tolerance: c.Tolerance})
	if err != nil {
		return err
	}
	s.status = auditStatuses[result.Status]
	return publish(s, c.reportFlags, result, reports.Audit(result))
}
