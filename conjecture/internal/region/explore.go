package region

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

const (
	ordersTried   = 16
	drawsPerOrder = 48
	descents      = 16
)

// explore picks the order of the parameters in which blind draws meet the
// fewest dead ends, and returns its stages with the points that it found. The
// result depends on nothing but the arguments.
func explore(parameters []Parameter, conditions []*formula.Expr) (best []stage, anchors [][]float64) {
	var parts []*formula.Expr
	for _, condition := range conditions {
		parts = append(parts, Conjuncts(condition)...)
	}
	order := make([]int, len(parameters))
	for i := range order {
		order[i] = i
	}
	random := rand.New(rand.NewPCG(1, 1))
	for n := 0; n < ordersTried && len(anchors) < drawsPerOrder; n++ {
		stages := newStages(parameters, order, parts)
		if found := newSolver(stages).drawBlindly(parameters); best == nil || len(found) > len(anchors) {
			best, anchors = stages, found
		}
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	if len(anchors) == 0 {
		anchors = newSolver(best).descend(parameters, parts, random)
	}
	solver := newSolver(best)
	for _, anchor := range anchors {
		solver.shorten(anchor)
	}
	return best, anchors
}

// shorten rounds a point's values as far as the conditions allow. Where equations
// tie parameters together, a draw keeps some of them, and a counterexample shows them.
func (s solver) shorten(point []float64) {
	for k := range s {
		for digits := 1; digits <= 3; digits++ {
			moved, i := slices.Clone(point), s[k].index
			moved[i] = numeric.Round(point[i], digits)
			if s[k].holds(moved) && s[k+1:].settle(moved) {
				copy(point, moved)
				break
			}
		}
	}
}

// drawBlindly draws points without looking ahead, and returns those that could be completed.
func (s solver) drawBlindly(parameters []Parameter) [][]float64 {
	family := check.Family[[]float64](func(d *check.Draw) []float64 {
		point := usualPoint(parameters)
		for k := range s {
			spans := s[k].allowed(point)
			if len(spans) == 0 {
				return nil
			}
			point[s[k].index] = s[k].draw(d, check.Pick(d, "branch", spans...), point, false, nil)
		}
		return point
	})
	var points [][]float64
	for seed := range uint64(drawsPerOrder) {
		if point := family.Example(seed); point != nil && s.settle(point) {
			points = append(points, point)
		}
	}
	return points
}

// descend looks for a region too small to hit, by minimizing how far the
// conditions are from holding over the logarithms of the parameters.
func (s solver) descend(parameters []Parameter, conditions []*formula.Expr, random *rand.Rand) [][]float64 {
	total := formula.Number(0)
	for _, condition := range conditions {
		total = formula.Apply(formula.Add, total, shortfall(condition))
	}
	evaluator, point := formula.Compile(names(parameters), total).NewEvaluator(), make([]float64, len(parameters))
	moveTo := func(logarithms []float64) float64 {
		for i, p := range parameters {
			point[i] = p.round(span{p.Min, p.Max}.nearest(math.Exp(logarithms[i])))
		}
		var distance [1]float64
		if evaluator.At(distance[:], point); !(distance[0] < math.MaxFloat64) {
			return math.MaxFloat64
		}
		return distance[0]
	}
	var points [][]float64
	for range descents {
		start := make([]float64, len(parameters))
		for i, p := range parameters {
			start[i] = math.Log(p.Usual[0]) + random.Float64()*math.Log(p.Usual[1]/p.Usual[0])
		}
		settings := &optimize.Settings{FuncEvaluations: 2000, Converger: &optimize.FunctionConverge{Iterations: 100}}
		result, err := optimize.Minimize(optimize.Problem{Func: moveTo}, start, settings, &optimize.NelderMead{SimplexSize: 1})
		if err != nil {
			continue
		}
		if moveTo(result.X); s.settle(point) {
			points = append(points, slices.Clone(point))
		}
	}
	return points
}
