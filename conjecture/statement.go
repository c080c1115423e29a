package conjecture

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/prove"
)

const (
	step    = "t" // the iteration, or the time of a flow
	horizon = "T" // the length of a run
)

// A vocabulary holds the names that a family gives to formulas, besides step.
type vocabulary struct {
	constants []string
	measured  []string          // those that a run determines at each step
	initial   map[string]string // for a measured name, the constant that is its value at the start
	noise     string            // the constant that keeps a run from converging
	aliases   map[string]string // further names, as formulas of those
	// reserved are the names that a file may not give to a parameter or a let. It may
	// hide any other, so that a name can be added without changing what a file means.
	reserved []string
}

// A statement is the compiled assumptions and bound of a conjecture.
type statement struct {
	vocabulary
	language formula.Language
	inputs   []string       // of every program: step, then measured, constants, free and sums
	index    map[string]int // in inputs
	free     []region.Parameter
	fixed    map[string]float64

	assumptions []assumption
	operations  int // in all their programs
	comparisons []comparison
	sums        []sum
	jumps       bool            // the bound can jump from one step to the next
	used        map[string]bool // the inputs that some formula of the claim reads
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
	prove.Comparison
	name     string
	sides    *formula.Program
	excess   *formula.Expr // left less right
	schedule bool          // the right side is known in advance, for every step
	lower    bool          // the left side is, and the right is not
}

// newStatement declares the names. The caller may add defaults to the language,
// and then calls read.
func newStatement(parameters map[string][2]float64, v vocabulary) (*statement, error) {
	if len(parameters) > maxParameters {
		return nil, faultIn("parameters", "there are %d; the limit is %d", len(parameters), maxParameters)
	}
	hidden := func(name string) bool {
		_, declared := parameters[name]
		return declared && !slices.Contains(v.reserved, name)
	}
	v.measured, v.constants = slices.DeleteFunc(slices.Clone(v.measured), hidden), slices.DeleteFunc(slices.Clone(v.constants), hidden)
	s := &statement{
		vocabulary: v, inputs: slices.Concat([]string{step}, v.measured, v.constants),
		index: map[string]int{}, fixed: map[string]float64{}, used: map[string]bool{},
	}
	defaults := formula.NewScope(s.inputs...)
	for alias, meaning := range v.aliases {
		defaults[alias] = must(formula.Parse(meaning, defaults))
	}
	s.language = formula.Language{Scope: formula.Scope{}, Defaults: defaults}
	for _, name := range slices.Concat(v.reserved, []string{step}, slices.Collect(maps.Keys(v.aliases))) {
		s.language.Scope[name] = defaults[name]
		delete(defaults, name)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if err := s.declare(name, parameters[name]); err != nil {
			return nil, &fieldError{"parameters." + name, err}
		}
	}
	return s, nil
}

func (s *statement) declare(name string, bounds [2]float64) error {
	lo, hi, scope := bounds[0], bounds[1], s.language.Scope
	if err := formula.CheckName(name); err != nil {
		return err
	}
	switch {
	case scope[name] != nil:
		return errors.New("this name already has a meaning; to restrict it, use assume")
	case lo == hi && !math.IsInf(lo, 0):
		scope[name], s.fixed[name] = formula.Number(lo), lo
		return nil
	case !(0 <= lo && lo < hi && region.Smallest < hi && hi <= region.Largest):
		return fmt.Errorf("the range is [%g, %g]; want 0 <= low < high <= %g", lo, hi, region.Largest)
	}
	whole := [2]float64{max(lo, hi/1e6), hi}
	scope[name], s.inputs = formula.Variable(name), append(s.inputs, name)
	s.free = append(s.free, region.Parameter{Name: name, Min: lo, Max: hi, Usual: whole, Wide: whole})
	return nil
}

// read compiles the assumptions and the bound.
func (s *statement) read(d definition) error {
	for i, text := range d.Assume {
		if err := s.assume(text); err != nil {
			return faultIn("assume", "item %d: %w", i+1, err)
		}
	}
	if err := s.conclude(d.Bound); err != nil {
		return &fieldError{"bound", err}
	}
	for i, name := range s.inputs {
		s.index[name] = i
	}
	return nil
}

// note records the names that a formula reads, and returns them.
func (s *statement) note(e *formula.Expr) []string {
	variables := e.Variables()
	for _, name := range variables {
		s.used[name] = true
	}
	return variables
}

func (s *statement) assume(text string) error {
	condition, err := s.language.ParseCondition(text)
	if err != nil {
		return err
	}
	for _, part := range region.Conjuncts(condition) {
		if len(s.assumptions) == maxAssumptions {
			return fmt.Errorf("there are more than %d conditions in all", maxAssumptions)
		}
		program := formula.Compile(s.inputs, region.Tolerant(part))
		if s.operations += len(program.Code); s.operations > maxOperations {
			return fmt.Errorf("the conditions up to here take more than %d operations, too many to solve", maxOperations)
		}
		variables := s.note(part)
		s.assumptions = append(s.assumptions, assumption{
			text, part, variables, program, s.measures(part) || slices.Contains(variables, step),
		})
	}
	return nil
}

// maxOperations keeps the solving of the assumptions quick.
const maxOperations = 1500

func (s *statement) conclude(text string) error {
	var sums []formula.Sum
	language := s.language
	language.Sums = &sums
	condition, err := language.ParseCondition(text)
	if err != nil {
		return err
	}
	if err := s.addSums(sums); err != nil {
		return err
	}
	s.note(condition)
	for _, part := range region.Conjuncts(condition) {
		switch sides := part.Operands(); part.Op() {
		case formula.Equal:
			s.compare(sides[1], sides[0], false)
			fallthrough
		case formula.Less, formula.LessEq:
			s.compare(sides[0], sides[1], part.Op() == formula.Less)
		default:
			return errors.New(`want comparisons with <=, >= or ==, joined by "and"; put alternatives in one side, with max or c ? a : b`)
		}
		if len(s.comparisons) > maxComparisons {
			return fmt.Errorf("there are more than %d comparisons", maxComparisons)
		}
	}
	return nil
}

func (s *statement) compare(left, right *formula.Expr, strict bool) {
	// Against zero there would be no ratio to climb or tighten.
	switch {
	case right.IsZero() && left.Op() == formula.Sub:
		left, right = left.Operands()[0], left.Operands()[1]
	case left.IsZero() && right.Op() == formula.Sub:
		left, right = right.Operands()[1], right.Operands()[0]
	}
	s.jumps = s.jumps || region.Jumps(left, step) || region.Jumps(right, step)
	name, lower := "bound", s.measures(right) && !s.measures(left)
	if left.Op() == formula.Var && s.measures(left) {
		name = left.Variables()[0]
	} else if right.Op() == formula.Var && s.measures(right) {
		name, lower = right.Variables()[0], true
	}
	if slices.ContainsFunc(s.comparisons, func(c comparison) bool { return c.name == name }) {
		name = fmt.Sprintf("%s (comparison %d)", name, len(s.comparisons)+1)
	}
	s.comparisons = append(s.comparisons, comparison{
		prove.Comparison{Left: left, Right: right, Strict: strict}, name, formula.Compile(s.inputs, left, right), formula.Apply(formula.Sub, left, right), !s.measures(right), lower,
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
	return slices.ContainsFunc(e.Variables(), s.isMeasured)
}

func (s *statement) isMeasured(name string) bool { return slices.Contains(s.measured, name) }

// means reports whether a name has the vocabulary's meaning, which no parameter hides.
func (s *statement) means(name string) bool {
	return name == step || s.isMeasured(name) || slices.Contains(s.constants, name)
}

// assumes reports whether an assumption mentions a name of the vocabulary.
func (s *statement) assumes(name string) bool {
	return s.means(name) && slices.ContainsFunc(s.assumptions, func(a assumption) bool { return slices.Contains(a.variables, name) })
}

// mentions reports whether any formula of the claim mentions a name of the vocabulary.
func (s *statement) mentions(name string) bool { return s.used[name] && s.means(name) }
