package conjecture

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/problem"
)

// A Reproduction shows a conjecture's failure through loopcheck simulate, at the
// last step of the run.
type Reproduction struct {
	Problem   []byte   // a problem file
	Arguments []string // those that follow the file's path
}

// reproductionReplicas is as many as a conjecture's sampled test can use.
const reproductionReplicas = 1 << 15

// Reproduce writes out a counterexample to a claim file. If it is one to a
// built-in claim, or no problem file can describe its instance, the error
// matches [errors.ErrUnsupported].
func Reproduce(stored check.Counterexample) (*Reproduction, error) {
	if stored.Definition == "" {
		return nil, fmt.Errorf("%w: %q was not read from a claim file", errors.ErrUnsupported, stored.Claim)
	}
	c, err := Parse("the counterexample's definition", stored.Definition)
	if err != nil {
		return nil, err
	}
	s, err := c.Scenario(stored)
	if err != nil {
		return nil, err
	}
	source, err := formatScenario(s)
	if err != nil {
		return nil, err
	}
	return &Reproduction{source, simulateArguments(s)}, nil
}

func formatScenario(s *Scenario) ([]byte, error) {
	if s.Typed == nil {
		return problem.Format(s.Problem)
	}
	return problem.FormatFormula(*s.Typed, s.Problem)
}

func simulateArguments(s *Scenario) []string {
	start := make([]string, len(s.Start))
	for i, v := range s.Start {
		start[i] = fmt.Sprint(v)
	}
	arguments := []string{"--method", s.Method, "--steps", strconv.Itoa(s.Steps), "--start", strings.Join(start, ",")}
	if s.Eta > 0 {
		arguments = append(arguments, "--step", fmt.Sprint(s.Eta))
	}
	if s.Average {
		arguments = append(arguments, "--average")
	}
	switch {
	case s.Exact:
		arguments = append(arguments, "--exact")
	case s.Sampled:
		arguments = append(arguments, "--replicas", strconv.Itoa(reproductionReplicas))
	}
	return arguments
}
