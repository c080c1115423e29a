package cli

import (
	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/reports"
)

type analyzeCommand struct {
	problemFlags

	Target positive `placeholder:"EPS" help:"Plan for this expected error: the method, schedule, samples and deployments that theory guarantees."`
	Step   positive `placeholder:"ETA" help:"Step size at which methods are judged (default: 1/(2L))."`
	Start  point    `placeholder:"X1,X2" help:"Start of plans and trial runs (default: as for simulate)."`
	reportFlags
}

func (c *analyzeCommand) Run(s *session) error {
	p, err := c.load(s)
	if err != nil {
		return err
	}
	result, err := analysis.Analyze(s.ctx, p, analysis.AnalyzeOptions{Step: float64(c.Step), Target: float64(c.Target), Start: c.Start})
	if err != nil {
		return err
	}
	return publish(s, c.reportFlags, result, reports.Analysis(result))
}
