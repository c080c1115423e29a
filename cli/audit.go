package cli

import (
	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports"
)

type auditCommand struct {
	problemFlags
	Trace string `arg:"" help:"A CSV file with a row for each iterate: columns x1, x2, ..., and optionally t and run."`
	methodFlags

	Tolerance float64 `placeholder:"DIST" help:"Let each iterate be this far off, beyond rounding, as when a solver stops early on purpose."`
	reportFlags
}

var auditStatuses = map[analysis.Status]int{analysis.Held: exitOK, analysis.Violated: exitFinding, analysis.Inconclusive: exitNoVerdict}

func (c *auditCommand) Run(s *session) error {
	p, err := c.load(s)
	if err != nil {
		return err
	}
	trace, err := problem.LoadTrace(c.Trace, p.Dim())
	if err != nil {
		return err
	}
	result, err := analysis.Audit(s.ctx, p, trace, analysis.AuditOptions{Setup: c.setup(), Tolerance: c.Tolerance})
	if err != nil {
		return err
	}
	s.status = auditStatuses[result.Status]
	return publish(s, c.reportFlags, result, reports.Audit(result))
}
