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
	conditions, scope := s.conditions()
	corners := parseConditions(s.plan.corners, scope)
	// Each piece of a piecewise bound gets its share, however narrow it is.
	for _, branch := range s.statement.branches() {
		if covers(scope, branch) && !slices.Contains(branch.Variables(), step) {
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

// conditions returns those that can be solved, and what each name is in the parameters.
func (s *space) conditions() ([]*formula.Expr, formula.Scope) {
	scope := formula.Scope{}
	for _, parameter := range s.parameters {
		scope[parameter.Name] = formula.Variable(parameter.Name)
	}
	for _, d := range s.plan.derived {
		scope[d.name] = must(formula.Parse(d.formula, scope))
	}
	conditions := parseConditions(s.plan.conditions, scope)
	for _, a := range s.statement.assumptions {
		if covers(scope, a.condition) {
			conditions = append(conditions, a.condition.Substitute(scope))
		}
	}
	return conditions, scope
}

func covers(scope formula.Scope, e *formula.Expr) bool {
	return !slices.ContainsFunc(e.Variables(), func(name string) bool { return scope[name] == nil })
}

func parseConditions(texts []string, scope formula.Scope) (conditions []*formula.Expr) {
	for _, text := range texts {
		conditions = append(conditions, must(formula.ParseCondition(text, scope)))
	}
	return conditions
}

func must(e *formula.Expr, err error) *formula.Expr {
	if err != nil {
		panic(err)
	}
	return e
}

// draw returns the values of all parameters.
func (s *space) draw(d *check.Draw) map[string]float64 {
	values := make(map[string]float64, len(s.parameters))
	for i, value := range check.Pick(d, "region", s.regions()...).Draw(d) {
		values[s.parameters[i].Name] = value
	}
	return values
}

// own splits values into those of the plan's parameters and of the statement's.
func (s *space) own(all map[string]float64) (values, free map[string]float64) {
	values, free = make(map[string]float64, len(all)), map[string]float64{}
	for i, p := range s.parameters {
		if i < len(s.plan.parameters) {
			values[p.Name] = all[p.Name]
		} else {
			free[p.Name] = all[p.Name]
		}
	}
	return values, free
}

func (s *space) point(values map[string]float64) []float64 {
	point := make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		point[i] = values[p.Name]
	}
	return point
}

// pinned returns the part of the space where one of the statement's parameters has the given value.
func (s *space) pinned(name string, value float64) *space {
	pinned := newSpace(s.statement, s.plan)
	for i, p := range pinned.parameters {
		if p.Name == name {
			pinned.parameters[i].Min, pinned.parameters[i].Max = value, value
		}
	}
	return pinned
}

// settle moves values, all but the one named, as little as the conditions allow.
// Where that is not enough, it leaves values that a judge will refuse.
func (s *space) settle(values map[string]float64, kept string) {
	conditions, _ := s.conditions()
	point := s.point(values)
	region.Settle(s.parameters, conditions, point, kept)
	for i, p := range s.parameters {
		values[p.Name] = point[i]
	}
}

// horizon returns where a run ends. If the assumptions select steps, that is the
// step drawn with the values or, if the run may go on, the usual horizon if it is
// later and selected too.
func (s *space) horizon(values map[string]float64, usual float64, goOn bool) float64 {
	drawn, selected := values[step]
	if !selected {
		return usual
	}
	point := s.point(values)
	point[slices.IndexFunc(s.parameters, func(p region.Parameter) bool { return p.Name == step })] = usual
	if goOn && usual > drawn && s.regions()[0].Contains(point) {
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
	if slices.ContainsFunc(s.statement.assumptions, assumption.deniesCurvature) {
		return fmt.Errorf("%w: every instance has alpha > 0; for a convex loss, leave alpha and kappa free", theory.ErrHypothesis)
	}
	if len(s.plan.conditions) == 0 {
		return fmt.Errorf("%w: %s", theory.ErrHypothesis, contradiction)
	}
	return fmt.Errorf("%w: %s and what the family or method needs: %s", theory.ErrHypothesis, contradiction, strings.Join(s.plan.conditions, ", "))
}

// deniesCurvature reports whether the assumption is alpha == 0.
func (a assumption) deniesCurvature() bool {
	return a.condition.Op() == formula.Equal && slices.Equal(a.variables, []string{"alpha"}) && slices.ContainsFunc(a.condition.Operands(), (*formula.Expr).IsZero)
}

// positive returns a parameter that can be anything above zero.
func positive(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Min: region.Smallest, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}

// nonnegative returns a parameter that can also be zero.
func nonnegative(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}
