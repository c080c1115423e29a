package conjecture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/theory"
)

// A plan describes the scalars of a family, from which the rest of an instance is drawn.
type plan struct {
	parameters []region.Parameter
	derived    []derivation
	conditions []string // that every instance meets
	// corners are conditions that deserve a share of the draws to themselves, as
	// far as the assumptions allow.
	corners []string
}

// A derivation gives a name that is not a parameter as a formula of those that are.
type derivation struct{ name, formula string }

// A space draws the scalars that a plan and a statement's assumptions allow.
type space struct {
	statement  *statement
	plan       plan
	parameters []region.Parameter
	regions    func() []*region.Region
}

func newSpace(s *statement, p plan) *space {
	sp := &space{statement: s, plan: p, parameters: slices.Concat(p.parameters, s.free)}
	sp.regions = sync.OnceValue(sp.explore) // it takes a moment, which a replay need not spend
	return sp
}

// explore returns the regions to draw from, each as often as it is listed: the
// whole, and then its corners.
func (s *space) explore() []*region.Region {
	scope := formula.Scope{}
	for _, parameter := range s.parameters {
		scope[parameter.Name] = formula.Variable(parameter.Name)
	}
	for _, d := range s.plan.derived {
		scope[d.name] = must(formula.Parse(d.formula, scope))
	}
	parse := func(texts []string) (conditions []*formula.Expr) {
		for _, text := range texts {
			conditions = append(conditions, must(formula.ParseCondition(text, scope)))
		}
		return conditions
	}
	conditions, corners := parse(s.plan.conditions), parse(s.plan.corners)
	for _, a := range s.statement.assumptions {
		if !s.statement.measures(a.condition) {
			conditions = append(conditions, a.condition.Substitute(scope))
		}
	}
	// Each piece of a piecewise bound gets its share, however narrow it is.
	for _, branch := range s.statement.branches() {
		if !slices.ContainsFunc(branch.Variables(), func(name string) bool { return scope[name] == nil || name == step }) {
			branch = branch.Substitute(scope)
			corners = append(corners, branch, formula.Apply(formula.Not, branch))
		}
	}
	whole := region.New(s.parameters, conditions)
	regions := []*region.Region{whole, whole}
	for i := 0; i < len(corners) && !whole.Empty(); i++ {
		if corner := region.New(s.parameters, append(slices.Clip(conditions), corners[i])); !corner.Empty() {
			regions = append(regions, corner)
		}
	}
	return regions
}

func must(e *formula.Expr, err error) *formula.Expr {
	if err != nil {
		panic(err)
	}
	return e
}

// draw returns the values of all parameters and, apart, of the statement's own.
func (s *space) draw(d *check.Draw) (values, free map[string]float64) {
	values, free = map[string]float64{}, map[string]float64{}
	for i, value := range check.Pick(d, "region", s.regions()...).Draw(d) {
		values[s.parameters[i].Name] = value
		if i >= len(s.plan.parameters) {
			free[s.parameters[i].Name] = value
		}
	}
	return values, free
}

// horizon returns where a run ends. If the assumptions select steps, that is the
// step drawn with the values, or the usual horizon if it is later and selected too.
func (s *space) horizon(d *check.Draw, values map[string]float64, usual float64) float64 {
	drawn, selected := values[step]
	if !selected {
		return usual
	}
	point := make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		if point[i] = values[p.Name]; p.Name == step {
			point[i] = usual
		}
	}
	if d.Bool("run on") && usual > drawn && s.regions()[0].Contains(point) {
		return usual
	}
	return drawn
}

// explain takes the reason why a case is outside the assumptions, and replaces
// it if all cases are.
func (s *space) explain(err error) error {
	if !errors.Is(err, theory.ErrHypothesis) || !s.regions()[0].Empty() {
		return err
	}
	const contradiction = "no instance was found that meets all the assumptions"
	if len(s.plan.conditions) == 0 {
		return fmt.Errorf("%w: %s", theory.ErrHypothesis, contradiction)
	}
	return fmt.Errorf("%w: %s and what the family or method needs: %s", theory.ErrHypothesis, contradiction, strings.Join(s.plan.conditions, ", "))
}

// positive returns a parameter that can be anything above zero.
func positive(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Min: region.Smallest, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}

// nonnegative returns a parameter that can also be zero.
func nonnegative(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}
