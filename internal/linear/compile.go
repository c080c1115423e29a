package linear

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// Limits on a method.
const (
	maxRegisters    = 32
	maxParameters   = 64
	maxInstructions = 500
)

// start is the name of the first iterate.
const start = "x0"

var (
	usesStart = regexp.MustCompile(`\b` + start + `\b`)
	one       = formula.Number(1)
)

// A Definition is a method as its file states it.
type Definition struct {
	Name       string            `json:"name"`
	State      map[string]string `json:"state"`                // each starts at "x0" or at "0"
	Update     []string          `json:"update"`               // assignments, run in order in each pass
	Output     string            `json:"output,omitempty"`     // "" means x
	Parameters map[string]string `json:"parameters,omitempty"` // formulas
}

// An Error is a mistake in a [Definition].
type Error struct {
	Key  string // "update", "output", "state", "state.NAME", "parameters" or "parameters.NAME"
	Line int    // within the update, from 1; otherwise 0
	Err  error  // a [*formula.Error] if it has a column
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s, line %d: %v", e.Key, e.Line, e.Err)
	}
	return fmt.Sprintf("%s: %v", e.Key, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func mistake(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

// Compile checks the definition and returns its form. Its formulas may also use
// the further names, such as a claim's parameters. A mistake is an [*Error].
func (d Definition) Compile(further ...string) (*Form, error) {
	d.Output = cmp.Or(d.Output, "x")
	c := &compiler{
		Form: &Form{Definition: d, Further: further}, numbers: formula.NewScope(slices.Concat([]string{"t", "eta"}, Constants, further)...),
	}
	c.space = formula.Space{Vectors: map[string]int{}, Sum: c.sum, Calls: c.calls()}
	for _, stage := range []func() error{c.readParameters, c.readState, c.readUpdate} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	c.separate()
	c.Layout = newLayout(c.Form)
	return c.Form, nil
}

type compiler struct {
	*Form

	numbers formula.Scope
	space   formula.Space
}

// checkNew refuses a name that is malformed or taken.
func (c *compiler) checkNew(name string) error {
	if c.numbers[name] != nil || name == start || c.space.Calls[name] != nil {
		return fmt.Errorf("%s already has a meaning; choose another name", name)
	}
	return formula.CheckName(name)
}

func (c *compiler) readParameters() error {
	if len(c.Parameters) > maxParameters {
		return mistake("parameters", "there are %d, but the limit is %d", len(c.Parameters), maxParameters)
	}
	names := slices.Sorted(maps.Keys(c.Parameters))
	for _, name := range names {
		if err := c.checkNew(name); err != nil {
			return &Error{Key: "parameters." + name, Err: err}
		}
		c.numbers[name] = formula.Variable(name)
	}
	waiting := map[string]*formula.Expr{}
	for _, name := range names {
		var err error
		if waiting[name], err = formula.Parse(c.Parameters[name], c.numbers); err != nil {
			return &Error{Key: "parameters." + name, Err: err}
		}
	}
	for len(names) > 0 {
		i := slices.IndexFunc(names, func(name string) bool {
			return !slices.ContainsFunc(waiting[name].Variables(), func(used string) bool { return slices.Contains(names, used) })
		})
		if i < 0 {
			return mistake("parameters."+names[0], "the formulas of %s depend on themselves", strings.Join(names, ", "))
		}
		c.parameters = append(c.parameters, parameter{names[i], waiting[names[i]]})
		names = slices.Delete(names, i, i+1)
	}
	return nil
}

func (c *compiler) readState() error {
	names := slices.Sorted(maps.Keys(c.State))
	switch {
	case len(names) == 0:
		return mistake("state", `name the vectors that the method keeps, as in { x = "x0" }`)
	case len(names) > maxRegisters:
		return mistake("state", "there are %d vectors, but the limit is %d", len(names), maxRegisters)
	}
	c.Registers = []Register{{Name: c.Output}}
	for _, name := range names {
		first := strings.TrimSpace(c.State[name])
		switch err := c.checkNew(name); {
		case err != nil:
			return &Error{Key: "state." + name, Err: err}
		case first != start && first != "0":
			return mistake("state."+name, `a state is a vector that starts at "x0" or at "0", not at %q; write a number that changes as a formula in t`, first)
		case name == c.Output && first != start:
			return mistake("state."+name, `the output must start at "x0"`)
		case name == c.Output:
			c.space.Vectors[name] = 0
		default:
			c.space.Vectors[name] = len(c.Registers)
			c.Registers = append(c.Registers, Register{name, first == "0"})
		}
	}
	// The start is kept only for a method that returns to it.
	if slices.ContainsFunc(c.Update, usesStart.MatchString) {
		c.space.Vectors[start] = len(c.Registers)
		c.Registers = append(c.Registers, Register{Name: start})
	}
	return nil
}

func (c *compiler) readUpdate() error {
	set := map[string]bool{start: true}
	for i, line := range c.Update {
		name, value, err := formula.ParseAssignment(line, c.numbers, c.space)
		if err == nil {
			if err = c.assign(name, value); err != nil {
				err = &formula.Error{Text: line, Column: 1, Message: err.Error()}
			}
		}
		if err == nil && max(i, len(c.Code)) > maxInstructions {
			err = fmt.Errorf("a pass has more than the limit of %d operations", maxInstructions)
		}
		if err != nil {
			return &Error{"update", i + 1, err}
		}
		set[name] = true
	}
	for _, register := range c.Registers {
		vector, exists := c.space.Vectors[register.Name]
		if !exists {
			return mistake("output", "the method has no vector %q; set output to one of %s", register.Name, strings.Join(slices.Sorted(maps.Keys(c.space.Vectors)), ", "))
		} else if !set[register.Name] {
			return mistake("state."+register.Name, "no line of the update sets %s; a line that needs the start can name x0", register.Name)
		}
		c.Next = append(c.Next, vector)
	}
	return nil
}

func (c *compiler) assign(name string, value formula.Operand) error {
	if _, isVector := c.space.Vectors[name]; !isVector || name == start {
		if err := c.checkNew(name); err != nil {
			return err
		}
		if value.Number != nil {
			c.numbers[name] = value.Number
			return nil
		}
	}
	if !isVector(value) {
		return fmt.Errorf("%s is a vector, but the right side is a number", name)
	}
	c.space.Vectors[name] = c.sum(value.Terms)
	return nil
}

// isVector also accepts the number 0.
func isVector(value formula.Operand) bool { return value.Number == nil || value.Number.IsZero() }

func (c *compiler) emit(in Instruction) int {
	c.Code = append(c.Code, in)
	return len(c.Registers) + len(c.Code) - 1
}

func (c *compiler) coefficient(e *formula.Expr) int {
	c.Coefficients = append(c.Coefficients, e)
	return len(c.Coefficients) - 1
}

func (c *compiler) sum(terms []formula.Term) int {
	if len(terms) == 1 && terms[0].Weight.IsOne() {
		return terms[0].Vector
	}
	in := Instruction{Op: Sum, At: None, Deployed: None, Step: None}
	for _, term := range terms {
		in.Terms = append(in.Terms, Term{c.coefficient(term.Weight), term.Vector})
	}
	return c.emit(in)
}

// calls returns what a method may call. In a signature, y is the deployed
// decision, e a number, and any other letter the point.
func (c *compiler) calls() map[string]func([]formula.Operand) (int, error) {
	calls := map[string]func([]formula.Operand) (int, error){}
	define := func(name string, op Op, sampled bool, signatures ...string) {
		calls[name] = func(arguments []formula.Operand) (int, error) {
			for _, signature := range signatures {
				if roles := strings.Split(signature, ", "); len(roles) == len(arguments) {
					return c.call(Instruction{Op: op, At: None, Deployed: None, Step: None, Sampled: sampled}, roles, arguments)
				}
			}
			return 0, fmt.Errorf("write %s(%s)", name, strings.Join(signatures, ") or "+name+"("))
		}
	}
	define("grad", Gradient, true, "x", "x, y")
	define("mean_grad", Gradient, false, "x", "x, y")
	define("prox", Prox, false, "v, e")
	define("retrain", Retrain, false, "y", "y, v, e")
	define("refit", Retrain, true, "y", "y, v, e")
	define("leader", Leader, false, "g")
	return calls
}

func (c *compiler) call(in Instruction, roles []string, arguments []formula.Operand) (int, error) {
	for i, argument := range arguments {
		switch {
		case roles[i] == "e" && argument.Number == nil:
			return 0, errors.New("the last argument is a step size, and must be a number")
		case roles[i] == "e":
			in.Step = c.coefficient(argument.Number)
			c.steps = append(c.steps, in.Step)
		case !isVector(argument):
			return 0, fmt.Errorf("argument %d is a number, but must be a vector", i+1)
		case roles[i] == "y":
			in.Deployed = c.sum(argument.Terms)
		default:
			in.At = c.sum(argument.Terms)
		}
	}
	if in.Op == Gradient && in.Deployed == None {
		in.Deployed = in.At
	}
	return c.emit(in), nil
}
