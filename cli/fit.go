package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/loopcheck/loopcheck/internal/fit"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports"
)

const fittedFile = "problem.toml"

type fitCommand struct {
	Log        string   `arg:"" help:"A CSV file with a row for each observation, and the decision that was deployed at the time."`
	Decisions  []string `required:"" placeholder:"P1,P2" help:"The columns of the deployed decision."`
	Outcomes   []string `required:"" placeholder:"Q1,Q2" help:"The columns of what was observed."`
	Deployment string   `placeholder:"COLUMN" help:"The column that labels deployments (default: neighboring rows with equal decisions are one)."`
	Pair       string   `placeholder:"COLUMN" help:"The column that labels pairs of deployments, each made in random order."`
	Trainer    string   `placeholder:"PROBLEM" help:"A [quadratic] problem file with the loss and ridge of retraining (default: it forecasts the mean)."`
	Check      bool     `help:"Exit 1 unless retraining converges."`
	reportFlags
}

func (*fitCommand) files() []string { return []string{fittedFile} }

func (c *fitCommand) Run(s *session) (err error) {
	// The name is one that people give to their own problems.
	fitted := filepath.Join(s.out.Dir, fittedFile)
	if earlier, err := os.ReadFile(fitted); err == nil && !bytes.HasPrefix(earlier, []byte(fit.Heading)) {
		return fmt.Errorf("will not replace %s, which fit did not write: choose another place for the output", fitted)
	}
	var trainer *problem.Problem
	if c.Trainer != "" {
		if trainer, err = problem.Load(c.Trainer); err != nil {
			return err
		}
	}
	log, err := fit.Load(c.Log, fit.Columns{Decisions: c.Decisions, Outcomes: c.Outcomes, Deployment: c.Deployment, Pair: c.Pair})
	if err != nil {
		return err
	}
	result, err := fit.Fit(log, trainer)
	if err != nil {
		return err
	}
	if result.Feedback != nil {
		result.ProblemFile, err = s.out.Write(fittedFile, result.WriteProblem)
	} else if err = os.Remove(fitted); errors.Is(err, fs.ErrNotExist) {
		err = nil // there was no earlier log's problem to withdraw
	}
	if err != nil {
		return err
	}
	if c.Check && result.Verdict != fit.Converges {
		s.status = exitFinding
	}
	return publish(s, c.reportFlags, result, reports.Fit(result))
}
