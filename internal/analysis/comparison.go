package analysis

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// A Comparison holds the runs of several methods on one problem, from one start.
type Comparison struct {
	Methods []*Simulation
}

// Close closes each run.
func (c *Comparison) Close() {
	for _, run := range c.Methods {
		run.Close()
	}
}

// WriteJSON writes the document, whose "methods" are those of the single runs.
func (c *Comparison) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	separator := fmt.Sprintf("{\"format\": %d, \"methods\": [\n", format)
	for _, run := range c.Methods {
		_, _ = out.WriteString(separator)
		if err := run.WriteJSON(out); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

// Compare simulates each method. A method gets those of the options that it can
// take, and an option that none can take is an error.
func Compare(ctx context.Context, p *problem.Problem, methods []string, options SimulateOptions) (*Comparison, error) {
	setups, err := options.share(methods)
	if err != nil {
		return nil, err
	}
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	start, err := s.chooseStart(options.Start)
	if err != nil {
		return nil, err
	}
	for _, options.Setup = range setups { // so that the last method's mistake does not wait for the others' runs
		if err := options.Validate(); err != nil {
			return nil, err
		}
		if _, err := s.newProcedure(options.Setup, start); err != nil {
			return nil, err
		}
	}
	c := &Comparison{}
	for _, options.Setup = range setups {
		run, err := s.simulate(ctx, options, true)
		if err != nil {
			c.Close()
			return nil, err
		}
		c.Methods = append(c.Methods, run)
	}
	return c, nil
}

// share returns the setup of each method. What no method takes stays with all,
// so that it is refused as it would be for one.
func (u Setup) share(methods []string) ([]Setup, error) {
	specs := make([]sim.Spec, len(methods))
	for i, name := range methods {
		var err error
		if specs[i], err = sim.FindMethod(name); err != nil {
			return nil, err
		}
		if slices.Contains(methods[:i], name) {
			return nil, fmt.Errorf("the method %s is named twice", name)
		}
	}
	setups := make([]Setup, len(methods))
	for i, spec := range specs {
		leftToOthers := func(takes func(sim.Spec) bool) bool { return !takes(spec) && slices.ContainsFunc(specs, takes) }
		own := u
		own.Method, own.Set = methods[i], maps.Clone(u.Set)
		maps.DeleteFunc(own.Set, func(name, _ string) bool {
			return leftToOthers(func(s sim.Spec) bool {
				if s.HasInner() {
					s, _ = sim.FindMethod(cmp.Or(u.Inner, stochasticGradient))
				}
				return slices.Contains(s.Parameters(), name)
			})
		})
		if leftToOthers(sim.Spec.HasInner) {
			own.Inner, own.InnerSteps = "", ""
		}
		if leftToOthers(func(s sim.Spec) bool { return s.HasInner() || s.Traits().Batches }) {
			own.Batch = ""
		}
		if leftToOthers(func(s sim.Spec) bool { return s.Traits().Solves && s.Traits().Deterministic }) {
			own.Window = 0
		}
		setups[i] = own
	}
	return setups, nil
}
