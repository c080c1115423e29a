package problem

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

func (p *Problem) freeIntercept() bool {
	loss, _ := p.Loss.(sim.Logistic)
	return loss.FreeIntercept
}

// fitUnmoved returns the fit to a strategic problem's data as it is in the file.
func (p *Problem) fitUnmoved(ctx context.Context) ([]float64, error) {
	fit, err := p.Retrain(ctx, make([]float64, p.Dim()))
	if separation, ok := errors.AsType[*sim.SeparationError](err); ok {
		weights := separation.Direction[:p.Dim()-1]
		chief := max(slices.Max(weights), -slices.Min(weights)) / 3
		return nil, fmt.Errorf("%s: %w; the separation rests chiefly on %s; set ridge above 0", p.Name, err, p.columnsIn(weights, chief))
	} else if err != nil {
		return nil, fmt.Errorf("%s: fitting the unmoved data: %w", p.Name, err)
	}
	return fit, nil
}

// columnsIn lists, in quotes, the coordinates whose weights are larger than least.
func (p *Problem) columnsIn(weights []float64, least float64) string {
	var quoted []string
	for i, name := range p.Coordinates()[:len(weights)] {
		if math.Abs(weights[i]) > least {
			quoted = append(quoted, strconv.Quote(name))
		}
	}
	return strings.Join(quoted, ", ")
}

// DistantStart returns a start for the search for an equilibrium that Newton's
// method would miss from x, or nil if the problem suggests none.
//
// Where positives are rare, the rows' move can stand in for a penalized intercept.
// Retraining then leaves the fit to the unmoved data for a distant equilibrium,
// beside a minimizer of the performative risk, and passes a saddle on its way.
func (p *Problem) DistantStart(ctx context.Context, x []float64) ([]float64, error) {
	if p.Data == nil || p.freeIntercept() {
		return nil, nil
	}
	risk, err := p.Population()
	if err != nil {
		return nil, err
	}
	optimum, err := p.Optimum(ctx, p.Project(p.absorbIntercept(risk, x)))
	if errors.Is(err, sim.ErrNoConvergence) {
		return nil, nil
	}
	return optimum, err
}

// absorbIntercept returns x with its strategic weights scaled until their move
// does the work of its intercept, if that lowers the risk. At a high sensitivity
// it saves most of the way to the optimum.
func (p *Problem) absorbIntercept(risk sim.Risk, x []float64) []float64 {
	last, scaled, move := len(x)-1, slices.Clone(x), p.shift()
	vec.Mul(move, move, x)
	factor := math.Sqrt(1 - x[last]/dense.Dot(move, x))
	for i, moves := range p.strategic {
		if moves {
			scaled[i] *= factor
		}
	}
	scaled[last] = 0
	if numeric.AllFinite(scaled...) && risk.Value(scaled, scaled) < risk.Value(x, x) {
		return scaled
	}
	return x
}
