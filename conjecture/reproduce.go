package conjecture

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A Reproduction shows a conjecture's failure through loopcheck simulate, at the
// last step of the run.
type Reproduction struct {
	Problem []byte // a problem file
	// Method is the name of a built-in method, unless MethodFile has the text of the user's own.
	Method, MethodFile string
	Arguments          []string // those that follow the method
}

// Reproduce writes out a counterexample to a claim file about iterates. For any
// other, the error matches [errors.ErrUnsupported].
func Reproduce(stored check.Counterexample) (*Reproduction, error) {
	if stored.Definition == "" {
		return nil, fmt.Errorf("%w: %q was not read from a claim file", errors.ErrUnsupported, stored.Claim)
	}
	conjecture, err := Restore("the counterexample's definition", stored)
	if err != nil {
		return nil, err
	}
	it := conjecture.iterates
	if it == nil {
		return nil, fmt.Errorf("%w: it has no problem file, since simulate does not run flows", errors.ErrUnsupported)
	}
	c, err := check.DecodeInstance[iterateCase](stored.Instance)
	if err != nil {
		return nil, fmt.Errorf("the instance does not fit claim %q: %w", it.ID, err)
	}
	tr, err := it.newTrial(&check.Pass{}, c.plain())
	if err != nil {
		return nil, err
	}
	steps := c.Steps
	if v := stored.Violation; v != nil && v.Step.Defined() {
		steps = max(int(v.Step), 1)
	}
	r := &Reproduction{Method: it.Method, Arguments: tr.arguments(steps)}
	if it.Form != nil {
		r.MethodFile = tr.methodFile()
	}
	r.Problem, err = tr.problemFile()
	return r, err
}

// problemFile prefers matrices, which a reader can follow, wherever they give the same run.
func (tr *trial) problemFile() ([]byte, error) {
	c := tr.instance
	sameNoise := tr.conjecture.route(c) != expect.Sampled || c.Noise == gen.Gaussian
	if (c.Family == gen.Quadratic || c.Family == gen.General) && c.NoiseGrowth+c.Memory == 0 && sameNoise {
		return problem.Format(tr.setup.Problem)
	}
	return instanceToTOML(c.Instance)
}

// methodFile makes the claim's values the defaults of the method's parameters.
func (tr *trial) methodFile() string {
	d := tr.conjecture.Form.Definition
	d.Parameters = maps.Collect(maps.All(d.Parameters))
	for name, value := range tr.conjecture.settings(tr.names) {
		d.Parameters[name] = fmt.Sprint(value)
	}
	return d.String()
}

func (tr *trial) arguments(steps int) []string {
	it := tr.conjecture
	start := make([]string, len(tr.setup.Start))
	for i, v := range tr.setup.Start {
		start[i] = fmt.Sprint(v)
	}
	arguments := []string{"--steps", strconv.Itoa(steps), "--start", strings.Join(start, ",")}
	if it.traits.UsesStepSize && it.steps == nil {
		arguments = append(arguments, "--step", fmt.Sprint(tr.instance.Eta))
	}
	for _, flag := range [][2]string{{"--schedule", it.Schedule}, {"--batch", it.Batch}, {"--inner-steps", it.InnerSteps}} {
		if flag[1] != "" {
			arguments = append(arguments, flag[0], tr.standalone(flag[1]))
		}
	}
	for _, name := range it.settable {
		if it.Form == nil {
			arguments = append(arguments, "--set", fmt.Sprint(name, "=", tr.names[name]))
		}
	}
	if it.Average != "" {
		arguments = append(arguments, strings.TrimSuffix("--average="+it.Average, "="+theoryAverage))
	}
	switch it.route(tr.instance) {
	case expect.Exact:
		arguments = append(arguments, "--exact")
	case expect.Sampled:
		arguments = append(arguments, "--replicas", strconv.Itoa(expect.MostReplicas))
	case expect.Noiseless:
	}
	return arguments
}

var namePattern = regexp.MustCompile(`(\blet\s+)?(\pL[\pL\p{Nd}_]*)`)

// standalone returns a formula of the claim with a let for each name that simulate lacks.
func (tr *trial) standalone(text string) string {
	known := slices.Concat(linear.Constants, []string{step, innerStep})
	var lets strings.Builder
	for _, match := range namePattern.FindAllStringSubmatch(text, -1) {
		name := match[2]
		if e, err := tr.language.Parse(name); err == nil && match[1] == "" && !slices.Contains(known, name) {
			fmt.Fprintf(&lets, "let %s = %v; ", name, e.At(tr.names))
		}
		known = append(known, name)
	}
	return lets.String() + text
}
