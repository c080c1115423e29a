package fit

import (
	"bytes"
	"fmt"
	"io"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// Heading begins each file that [Result.WriteProblem] writes.
const Heading = "# Fitted to"

// WriteProblem writes the trainer with the fitted map, as a problem file that
// calls its constants estimates. The result must have a Feedback.
func (r *Result) WriteProblem(w io.Writer) error {
	covariance := r.estimate.covariance().ToRows()
	for i, row := range covariance {
		for j := range row {
			if min(row[i], covariance[j][j]) < leastVariance {
				row[j] = 0
			}
		}
	}
	scale, err := sim.Root(covariance)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Log, err)
	}
	outcomes := sim.Location{Mean: r.estimate.latestMean(), Feedback: r.Feedback, Scale: scale}
	source, err := problem.Format(sim.Problem{Loss: r.trainer.loss, Map: outcomes, Regularizer: r.trainer.penalty})
	if err != nil {
		return err
	}
	const table = "[quadratic]\n"
	source = bytes.Replace(source, []byte(table), []byte(table+"estimated = true\n"), 1)
	_, err = fmt.Fprintf(w, Heading+" %q: outcomes %q against decisions %q.\n# The fit's verdict is %q: %s.\n# It assumes that %s.\n%s",
		r.Log, r.Outcomes, r.Decisions, r.Verdict, r.Why, r.Assumes, source)
	return err
}

// latestMean returns μ at the last deployment, on the line that it follows in time.
func (e *estimate) latestMean() []float64 {
	count, feedback := e.log.decisions.Rows, e.feedback()
	times, levels, mean := floats.Span(make([]float64, count), -1, 0), make([]float64, count), make([]float64, feedback.Rows)
	for i := range mean {
		for t := range levels {
			levels[t] = e.log.means.Row(t)[i] - dense.Dot(feedback.Row(i), e.log.decisions.Row(t))
		}
		mean[i], _ = stat.LinearRegression(times, levels, e.weights, false)
	}
	return mean
}

// covariance estimates that of one row.
func (e *estimate) covariance() dense.Matrix {
	if e.spare() > 0 {
		return e.log.scatter.Scaled(1 / float64(e.spare()))
	}
	rows := max(e.x.Rows-e.rank, 1)
	if e.unit == Pairs { // a difference holds the noise of two rows
		rows *= 2
	}
	return e.scatter().Scaled(1 / float64(rows))
}
