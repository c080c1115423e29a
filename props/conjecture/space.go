package conjecture

import (
	"fmt"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/props/conjecture/internal/region"
)

// A plan describes the scalars of a family, from which the rest of an instance is drawn.
type plan struct {
	parameters []region.Parameter
	derived    [][2]string // names of the vocabulary that are not parameters, with their formulas
	conditions []string    // that every instance meets
	// corners are conditions that deserve a share of the draws to themselves, as
	// far as the assumptions allow.
	corners []string
}

// A space draws the scalars that a plan and a statement's assumptions allow.
type space struct {
	statement  *statement
	parameters []region.Parameter
	regions    func() []*region.Region
}

func newSpace(s *statement, p plan) *space {
	parameters := slices.Concat(p.parameters, s.free)
	// Exploring takes a moment, which a replay need not spend.
	return &space{s, parameters, sync.OnceValue(func() []*region.Region {
		scope := formula.Scope{}
		for _, parameter := range parameters {
			scope[parameter.Name] = formula.Variable(parameter.Name)
		}
		for _, d := range p.derived {
			scope[d[0]] = must(formula.Parse(d[1], scope))
		}
		var conditions []*formula.Expr
		for _, text := range p.conditions {
			conditions = append(conditions, must(formula.ParseCondition(text, scope)))
		}
		for _, a := range s.assumptions {
			if !s.measures(a.condition) {
				conditions = append(conditions, a.condition.Substitute(scope))
			}
		}
		whole := region.New(parameters, conditions)
		regions := []*region.Region{whole, whole}
		for i := 0; i < len(p.corners) && !whole.Empty(); i++ {
			corner := region.New(parameters, append(slices.Clip(conditions), must(formula.ParseCondition(p.corners[i], scope))))
			if !corner.Empty() {
				regions = append(regions, corner)
			}
		}
		return regions
	})}
}

func must(e *formula.Expr, err error) *formula.Expr {
	if err != nil {
		panic(err)
	}
	return e
}

// draw returns the values of the plan's parameters and, apart, of the statement's.
func (s *space) draw(d *check.Draw) (planned, free map[string]float64) {
	planned, free = map[string]float64{}, map[string]float64{}
	for i, value := range check.Pick(d, "region", s.regions()...).Draw(d) {
		if i < len(s.parameters)-len(s.statement.free) {
			planned[s.parameters[i].Name] = value
		} else {
			free[s.parameters[i].Name] = value
		}
	}
	return planned, free
}

// explain takes the reason why a case is outside the assumptions, and adds that
// all cases are, if that is so.
func (s *space) explain(err error) error {
	if err != nil && s.regions()[0].Empty() {
		return fmt.Errorf("the assumptions seem to contradict each other, the family or the method: %w", err)
	}
	return err
}

// positive returns a parameter that can be anything above zero.
func positive(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Min: region.Smallest, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}

// nonnegative returns a parameter that can also be zero.
func nonnegative(name string, usual, wide [2]float64, unit func(point []float64) float64) region.Parameter {
	return region.Parameter{Name: name, Max: region.Largest, Usual: usual, Wide: wide, Unit: unit}
}
