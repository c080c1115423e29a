package cli

import (
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/reports"
)

type analyzeCommand struct {
	problemFlags

	Target positive    `placeholder:"EPS" help:"Plan for this expected error: the method, schedule, samples and deployments that theory guarantees."`
	Step   positive    `placeholder:"ETA" help:"Step size at which methods are judged (default: 1/(2L))."`
	Start  point       `placeholder:"X1,X2" help:"Start of plans and trial runs (default: as for simulate)."`
	Window count       `placeholder:"K" help:"Retraining pools the data of the last K deployments (default: 1)."`
	Method string      `placeholder:"M" help:"Also judge and try this method: a method file, or a built-in name."`
	Set    assignments `placeholder:"NAME=VALUE,..." help:"Values for its parameters, as in beta=0.9."`
	Check  bool        `help:"Exit 1 unless retraining converges from every start, or converged in the trial. So must any --method."`
	reportFlags
}

func (c *analyzeCommand) Run(s *session) error {
	p, err := c.load(s)
	if err != nil {
		return err
	}
	result, err := analysis.Analyze(s.ctx, p, analysis.AnalyzeOptions{
		Step: float64(c.Step), Target: float64(c.Target), Start: c.Start, Window: int(c.Window), Method: c.Method, Set: c.Set,
	})
	if err != nil {
		return err
	}
	if c.Check && !result.Safe() {
		s.status = exitFinding
	}
	return publish(s, c.reportFlags, result, reports.Analysis(result))
}
