package region

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// These bound the work of solving one parameter's conditions. Beyond them, a
// very thin part may be missed.
const (
	maxLandmarks = 48  // of more, only the last ones are used
	maxGrid      = 160 // an oscillating condition would multiply the points at every landmark
)

// A stage is a parameter with the conditions that are solved for it.
type stage struct {
	Parameter
	index int // in a point

	truth     *formula.Program // the conditions, exactly and within rounding; nil if there are none
	landmarks []*formula.Program
	grid      []float64
}

// newStages gives each condition to the last parameter, in the given order, that it mentions.
func newStages(parameters []Parameter, order []int, conditions []*formula.Expr) []stage {
	stages, owned := make([]stage, len(order)), make([]*formula.Expr, len(order))
	for _, condition := range conditions {
		variables, last := condition.Variables(), 0
		for k, i := range order {
			if slices.Contains(variables, parameters[i].Name) {
				last = k
			}
		}
		if owned[last] != nil {
			condition = formula.Apply(formula.And, owned[last], condition)
		}
		owned[last] = condition
	}
	inputs := names(parameters)
	for k, i := range order {
		s := &stages[k]
		s.Parameter, s.index = parameters[i], i
		if owned[k] == nil {
			continue
		}
		exact := adjusted(owned[k], clearance, 0)
		s.truth, s.grid = formula.Compile(inputs, exact, adjusted(owned[k], clearance, tolerance)), s.coarseGrid()
		marks := slices.DeleteFunc(landmarks(exact, s.Name), func(e *formula.Expr) bool { return !slices.Contains(e.Variables(), s.Name) })
		for _, mark := range marks[max(len(marks)-maxLandmarks, 0):] {
			s.landmarks = append(s.landmarks, formula.Compile(inputs, mark))
		}
	}
	return stages
}

func names(parameters []Parameter) []string {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = p.Name
	}
	return list
}

// coarseGrid returns the parameter's limits and the powers of ten between them.
func (p *Parameter) coarseGrid() []float64 {
	grid := []float64{p.Min}
	for exponent := -18; math.Pow10(exponent) < p.Max; exponent++ {
		if math.Pow10(exponent) > p.Min {
			grid = append(grid, math.Pow10(exponent))
		}
	}
	return append(grid, p.Max)
}

// A solver is a sequence of stages, ready for one goroutine.
type solver []stageSolver

type stageSolver struct {
	*stage
	truth     *formula.Evaluator
	landmarks []*formula.Evaluator
}

func newSolver(stages []stage) solver {
	s := make(solver, len(stages))
	for k := range stages {
		s[k].stage = &stages[k]
		if stages[k].truth != nil {
			s[k].truth = stages[k].truth.NewEvaluator()
		}
		for _, mark := range stages[k].landmarks {
			s[k].landmarks = append(s[k].landmarks, mark.NewEvaluator())
		}
	}
	return s
}

// settle moves each parameter in turn to the nearest value that its conditions
// allow, and reports whether there always was one.
func (s solver) settle(point []float64) bool {
	for k := range s {
		if s[k].holds(point) {
			continue
		}
		spans, target := s[k].allowed(point), point[s[k].index]
		if len(spans) == 0 {
			return false
		}
		i := max(slices.IndexFunc(spans, func(s span) bool { return s.hi >= target }), 0)
		point[s[k].index] = spans[i].nearest(target)
	}
	return true
}

func (s *stageSolver) holds(point []float64) bool {
	_, nearly := s.test(point)
	return nearly && s.Min <= point[s.index] && point[s.index] <= s.Max
}

func (s *stageSolver) test(point []float64) (exactly, nearly bool) {
	truth := [2]float64{1, 1}
	if s.truth != nil {
		s.truth.At(truth[:], point)
	}
	return truth[0] == 1, truth[1] == 1
}

// allowed returns the values that the stage's conditions leave to its
// parameter, given the others.
func (s *stageSolver) allowed(point []float64) []span {
	if s.truth == nil {
		return []span{{s.Min, s.Max}}
	}
	point = slices.Clone(point)
	grid := s.grid
	for _, mark := range s.landmarks {
		if len(grid) > maxGrid {
			break
		}
		grid = refine(grid, func(value float64) int {
			var result [1]float64
			point[s.index] = value
			mark.At(result[:], point)
			return signOf(result[0])
		})
	}
	// A run of values where the conditions nearly hold shrinks to those where they
	// hold exactly, or to one value if, as for an equation, there may be none.
	var spans []span
	inRun, exact := false, false
	for _, value := range grid {
		point[s.index] = value
		exactly, nearly := s.test(point)
		switch {
		case nearly && !inRun:
			spans, exact = append(spans, span{value, value}), exactly
		case exactly && !exact:
			spans[len(spans)-1], exact = span{value, value}, true
		case exactly:
			spans[len(spans)-1].hi = value
		}
		inRun = nearly
	}
	if s.Whole {
		for i, span := range spans {
			spans[i].lo, spans[i].hi = math.Ceil(span.lo), math.Floor(span.hi)
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool { return s.lo > s.hi })
}

// refine adds to a grid the two numbers on either side of each change of sign.
func refine(grid []float64, sign func(float64) int) []float64 {
	const maxChanges = 3 // in one cell: from negative to zero to positive to undefined
	refined := append(make([]float64, 0, len(grid)+2*maxChanges), grid[0])
	before := sign(grid[0])
	for i, to := range grid[1:] {
		from, after := grid[i], sign(to)
		for n := 0; before != after && from > 0 && n < maxChanges; n++ {
			var last float64
			last, from = Bisect(from, to, func(value float64) bool { return sign(value) == before })
			refined, before = append(refined, last, from), sign(from)
		}
		refined, before = append(refined, to), after
	}
	return slices.Compact(refined)
}

func signOf(v float64) int {
	const undefined = 2
	switch {
	case v < 0:
		return -1
	case v > 0:
		return 1
	case v == 0:
		return 0
	}
	return undefined
}
