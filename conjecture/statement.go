package conjecture

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
)

// step names the iteration, or the time of a flow.
const step = "t"

// A vocabulary holds the names that a family gives to formulas, besides step.
type vocabulary struct {
	constants []string
	measured  []string          // those that a run determines at each step
	aliases   map[string]string // further names, as formulas of those
}

// A statement is the compiled assumptions and bound of a conjecture.
type statement struct {
	vocabulary
	inputs []string       // of every program: step, then measured, constants and free
	index  map[string]int // in inputs
	free   []region.Parameter

	assumptions []assumption
	operations  int // in all their programs
	comparisons []comparison
	jumps       bool // the bound can jump from one step to the next
}

type assumption struct {
	text      string
	condition *formula.Expr
	variables []string
	program   *formula.Program
	stepwise  bool // it selects steps, not instances
}

// A comparison says that one formula is at most another.
type comparison struct {
	name     string
	sides    *formula.Program
	excess   *formula.Expr // left less right
	schedule bool          // the right side is known in advance, for every step
}

func newStatement(d Definition, v vocabulary) (*statement, error) {
	s := &statement{vocabulary: v, inputs: slices.Concat([]string{step}, v.measured, v.constants), index: map[string]int{}}
	scope := formula.NewScope(s.inputs...)
	for alias, meaning := range v.aliases {
		scope[alias] = must(formula.Parse(meaning, scope))
	}
	if len(d.Parameters) > MaxParameters {
		return nil, &FieldError{"parameters", fmt.Errorf("there are %d; the limit is %d", len(d.Parameters), MaxParameters)}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Parameters)) {
		if err := s.declare(scope, name, d.Parameters[name]); err != nil {
			return nil, &FieldError{"parameters." + name, err}
		}
	}
	for i, name := range s.inputs {
		s.index[name] = i
	}
	for i, text := range d.Assume {
		if err := s.assume(text, scope); err != nil {
			return nil, &FieldError{"assume", fmt.Errorf("item %d: %w", i+1, err)}
		}
	}
	if err := s.conclude(d.Bound, scope); err != nil {
		return nil, &FieldError{"bound", err}
	}
	return s, nil
}

func (s *statement) declare(scope formula.Scope, name string, bounds [2]float64) error {
	lo, hi := bounds[0], bounds[1]
	if err := formula.CheckName(name); err != nil {
		return err
	}
	switch {
	case scope[name] != nil:
		return errors.New("this name already has a meaning; to restrict it, use assume")
	case lo == hi && !math.IsInf(lo, 0):
		scope[name] = formula.Number(lo)
		return nil
	case !(0 <= lo && lo < hi && region.Smallest < hi && hi <= region.Largest):
		return fmt.Errorf("the range is [%g, %g]; want 0 <= low < high <= %g", lo, hi, region.Largest)
	}
	whole := [2]float64{max(lo, hi/1e6), hi}
	scope[name], s.inputs = formula.Variable(name), append(s.inputs, name)
	s.free = append(s.free, region.Parameter{Name: name, Min: lo, Max: hi, Usual: whole, Wide: whole})
	return nil
}

func (s *statement) assume(text string, scope formula.Scope) error {
	condition, err := formula.ParseCondition(text, scope)
	if err != nil {
		return err
	}
	for _, part := range region.Conjuncts(condition) {
		if len(s.assumptions) == MaxAssumptions {
			return fmt.Errorf("there are more than %d conditions in all", MaxAssumptions)
		}
		program := formula.Compile(s.inputs, region.Tolerant(part))
		if s.operations += len(program.Code); s.operations > maxOperations {
			return fmt.Errorf("the conditions up to here take more than %d operations, too many to solve", maxOperations)
		}
		variables := part.Variables()
		s.assumptions = append(s.assumptions, assumption{
			text, part, variables, program, s.measures(part) || slices.Contains(variables, step),
		})
	}
	return nil
}

// maxOperations keeps the solving of the assumptions quick.
const maxOperations = 1500

func (s *statement) conclude(text string, scope formula.Scope) error {
	condition, err := formula.ParseCondition(text, scope)
	if err != nil {
		return err
	}
	for _, part := range region.Conjuncts(condition) {
		switch sides := part.Operands(); part.Op() {
		case formula.Equal:
			s.compare(sides[1], sides[0])
			fallthrough
		case formula.Less, formula.LessEq:
			s.compare(sides[0], sides[1])
		default:
			return errors.New(`want comparisons with <=, >= or ==, joined by "and"; put alternatives in one side, with max or c ? a : b`)
		}
		if len(s.comparisons) > MaxComparisons {
			return fmt.Errorf("there are more than %d comparisons", MaxComparisons)
		}
	}
	return nil
}

func (s *statement) compare(left, right *formula.Expr) {
	// Against zero there would be no ratio to climb or tighten.
	switch {
	case right.IsZero() && left.Op() == formula.Sub:
		left, right = left.Operands()[0], left.Operands()[1]
	case left.IsZero() && right.Op() == formula.Sub:
		left, right = right.Operands()[1], right.Operands()[0]
	}
	s.jumps = s.jumps || region.Jumps(left, step) || region.Jumps(right, step)
	name := "bound"
	if left.Op() == formula.Var && s.measures(left) {
		name = left.Variables()[0]
	} else if right.Op() == formula.Var && s.measures(right) {
		name = "lower bound on " + right.Variables()[0]
	}
	if slices.ContainsFunc(s.comparisons, func(c comparison) bool { return c.name == name }) {
		name = fmt.Sprintf("%s (comparison %d)", name, len(s.comparisons)+1)
	}
	s.comparisons = append(s.comparisons, comparison{
		name, formula.Compile(s.inputs, left, right), formula.Apply(formula.Sub, left, right), !s.measures(right),
	})
}

// branches returns the first few conditions, of those short enough to solve,
// that choose among the pieces of the bound.
func (s *statement) branches() (conditions []*formula.Expr) {
	const most = 3
	for _, c := range s.comparisons {
		for _, branch := range region.Branches(c.excess) {
			if len(conditions) < most && len(formula.Compile(s.inputs, region.Tolerant(branch)).Code) <= maxOperations {
				conditions = append(conditions, branch)
			}
		}
	}
	return conditions
}

// measures reports whether a formula depends on the run.
func (s *statement) measures(e *formula.Expr) bool {
	return slices.ContainsFunc(e.Variables(), func(name string) bool { return slices.Contains(s.measured, name) })
}

// assumes reports whether an assumption mentions the name.
func (s *statement) assumes(name string) bool {
	return slices.ContainsFunc(s.assumptions, func(a assumption) bool { return slices.Contains(a.variables, name) })
}

// mentions reports whether an assumption or the bound mentions the name.
func (s *statement) mentions(name string) bool {
	return s.assumes(name) ||
		slices.ContainsFunc(s.comparisons, func(c comparison) bool { return slices.Contains(c.excess.Variables(), name) })
}
