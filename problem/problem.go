package problem

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// maxDimension limits the length of a decision. Formulas have a lower limit of their own.
const maxDimension = 200

// maxMagnitude limits the numbers in matrices and data, so that their products stay finite.
const maxMagnitude = 1e50

// minCurvature limits a Hessian's diagonal from below, so that its products keep their digits.
const minCurvature = 1e-100

// A Kind is the table that defines a problem.
type Kind string

// The kinds of problem.
const (
	Quadratic Kind = "quadratic"
	Formula   Kind = "formula"
	Strategic Kind = "strategic"
)

// A Problem is the contents of a problem file, ready to run.
type Problem struct {
	sim.Problem

	Name string // the file's path, or example:NAME
	Kind Kind
	// Estimated says that the map was fitted to a log, so that every constant
	// which depends on it is an estimate.
	Estimated bool

	Construction *Construction   // of an instance
	Model        *symbolic.Model // of a formula problem

	Data        *Dataset // of a strategic problem
	Sensitivity float64
	response    response
}

// Load reads a problem file or, given example:NAME, one of the [Examples].
func Load(path string) (*Problem, error) {
	if name, ok := strings.CutPrefix(path, examplePrefix); ok {
		return loadExample(name)
	}
	top, err := tomlfile.Read(path, problemTables...)
	if err != nil {
		return nil, err
	}
	return readProblem(top)
}

// Parse reads a problem from UTF-8 text. The path names it in errors, and data
// files are found relative to it.
func Parse(path string, source []byte) (*Problem, error) {
	top, err := tomlfile.Parse(path, source, problemTables...)
	if err != nil {
		return nil, err
	}
	return readProblem(top)
}

// A kind holds what differs between the kinds of problem.
type kind struct {
	name  Kind
	read  func(*Problem, tomlfile.Section) error
	facts func(*Problem, sim.Penalty) Facts
}

var kinds = []kind{
	{Quadratic, (*Problem).readQuadratic, (*Problem).quadraticFacts},
	{Formula, (*Problem).readFormula, (*Problem).formulaFacts},
	{Strategic, (*Problem).readStrategic, (*Problem).strategicFacts},
}

func kindNamed(name Kind) (kind, bool) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })
	return kinds[max(i, 0)], i >= 0
}

var problemTables = []string{string(Quadratic), string(Formula), string(Strategic), "regularizer", "population"}

func readProblem(top tomlfile.Section) (*Problem, error) {
	p := &Problem{Name: top.Path()}
	for _, k := range kinds {
		if top.Has(string(k.name)) {
			top.Check(p.Kind == "", string(k.name), "the file also has [%s], and may define only one problem", p.Kind)
			p.Kind = k.name
		}
	}
	if top.Err() != nil {
		return nil, top.Err()
	}
	k, ok := kindNamed(p.Kind)
	if !ok {
		return nil, fmt.Errorf("%s: expected a [quadratic], [formula] or [strategic] table", top.Path())
	}
	if err := k.read(p, top); err != nil {
		return nil, err
	}
	if err := p.readRegularizer(top); err != nil {
		return nil, err
	}
	if err := p.readPopulation(top); err != nil {
		return nil, err
	}
	if err := p.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", top.Path(), err)
	}
	if p.Data != nil {
		p.Data.Loop = p.describeLoop()
		if err := p.nameCollinear(); err != nil {
			return nil, fmt.Errorf("%s: %w", top.Path(), err)
		}
	}
	return p, nil
}

func (p *Problem) readPopulation(top tomlfile.Section) error {
	s := top.Table("population", "memory")
	p.Memory = s.Number("memory", 0)
	s.Check(0 <= p.Memory && p.Memory < 1, "memory", "must be at least 0 and below 1, but is %g", p.Memory)
	return s.Err()
}

// Coordinates returns the names of a decision's coordinates: those of a data set's
// columns and "intercept", or else x1, x2, ….
func (p *Problem) Coordinates() []string {
	if p.Data != nil {
		return p.Data.Coordinates()
	}
	names := make([]string, p.Dim())
	for i := range names {
		names[i] = "x" + strconv.Itoa(i+1)
	}
	return names
}

// DefaultStart returns where a run starts unless told otherwise: the fit to the
// unmoved data, the middle of a formula's domain, or else the origin, in each
// case within the regularizer's box and ball.
func (p *Problem) DefaultStart(ctx context.Context) ([]float64, error) {
	if p.Construction != nil {
		return slices.Clone(p.Construction.Start), nil
	}
	start := make([]float64, p.Dim())
	if p.Data != nil {
		return p.fitUnmoved(ctx)
	}
	for i, side := range p.Domain() {
		start[i] = float64(side[0]/2) + float64(side[1]/2)
	}
	return p.Project(start), nil
}

// Project returns the nearest point in the regularizer's box and ball. If there
// is neither, that is x itself.
func (p *Problem) Project(x []float64) []float64 {
	r, _ := p.Penalty()
	if !r.Constrained() {
		return x
	}
	r.L1, r.Ridge, x = 0, 0, slices.Clone(x)
	r.Prox(x, 1)
	return x
}
