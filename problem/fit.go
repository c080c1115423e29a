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
		return nil, fmt.Errorf("%s: %w; the separation rests chiefly on %s; set ridge above 0", p.Name, err, quoted(p.columnsIn(weights, chief)))
	} else if err != nil {
		return nil, fmt.Errorf("%s: fitting the unmoved data: %w", p.Name, err)
	}
	return fit, nil
}

// nameCollinear records the columns that leave the fit undetermined. It refuses
// those whose move would make the loop depend on which of the fits is taken.
func (p *Problem) nameCollinear() error {
	moving, err := p.WithSensitivity(1)
	if err != nil {
		return err
	}
	r, _ := p.Penalty()
	if loss, _ := p.Loss.(sim.Logistic); loss.Ridge+r.Ridge > 0 {
		return nil
	}
	flat := moving.Flat()
	for _, direction := range p.Map.(*sim.Strategic).Collinear() {
		columns := p.columnsIn(direction, 0)
		if r.Linear() && !slices.ContainsFunc(flat, func(d []float64) bool { return slices.Equal(d, direction) }) {
			return fmt.Errorf("the columns %s are collinear and only some of them move, so the loop depends on which of many equal fits the trainer returns; "+
				"remove one of them from features, or set ridge above 0", quoted(columns))
		}
		if !p.withinOneColumn(direction) {
			p.Data.Collinear = append(p.Data.Collinear, columns)
		}
	}
	return nil
}

// withinOneColumn reports whether weights involve only the indicators of one text
// column, which are always collinear.
func (p *Problem) withinOneColumn(weights []float64) bool {
	involved := map[int]bool{}
	for i, column := range p.response.sources {
		if weights[i] != 0 {
			involved[column] = true
		}
	}
	return len(involved) == 1 && weights[len(weights)-1] == 0
}

// columnsIn returns the names of the coordinates whose weights are larger than least.
func (p *Problem) columnsIn(weights []float64, least float64) []string {
	var names []string
	for i, name := range p.Coordinates()[:len(weights)] {
		if math.Abs(weights[i]) > least {
			names = append(names, name)
		}
	}
	return names
}

// quoted lists names for a message.
func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = strconv.Quote(name)
	}
	return strings.Join(list, ", ")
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
	for i, moves := range p.response.moves {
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
