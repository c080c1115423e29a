package conjecture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/pelletier/go-toml/v2"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/theory"
)

const maxInstanceBytes = 4 * text.MiB

var instanceTable = regexp.MustCompile(`(?m)^\s*\[instance\]`)

// LoadProblem is [problem.Load] that also takes a stored instance: a JSON file
// with the key "instance", as a counterexample or a witness is, or a TOML file
// with that table.
func LoadProblem(path string) (*problem.Problem, error) {
	source, err := text.Read(path, maxInstanceBytes)
	if err != nil {
		return problem.Load(path) // it may be an example
	}
	var file struct {
		Instance json.RawMessage `json:"instance"`
	}
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(source), []byte("{")):
		err = json.Unmarshal(source, &file)
	case instanceTable.Match(source):
		file.Instance, err = instanceFromTOML(source)
	default:
		return problem.Parse(path, source)
	}
	var p *problem.Problem
	if err == nil {
		p, err = problemOf(path, file.Instance)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func problemOf(name string, stored json.RawMessage) (*problem.Problem, error) {
	if len(stored) == 0 {
		return nil, errors.New("it holds no instance; want a problem file, a witness, or a counterexample to a claim file")
	}
	c, err := check.DecodeInstance[struct {
		iterateCase
		Steps int `json:"steps,omitempty"` // a problem needs no run
	}](stored)
	if err != nil {
		return nil, fmt.Errorf("%w; want the instance of a witness, or of a counterexample to a claim file about iterates", err)
	}
	setup, err := c.plain().Build()
	if err != nil {
		return nil, err
	}
	facts := theory.Facts{Constants: setup.Constants, Everywhere: c.Family != gen.Logistic, Memory: c.Memory, Basis: map[string]theory.Basis{
		"alpha": theory.Bounded, "L": theory.Bounded, "gamma_beta": theory.Bounded, "sigma2": theory.Bounded,
	}}
	if c.NoiseGrowth > 0 {
		delete(facts.Basis, "sigma2")
	}
	return problem.Built(name, setup.Problem, problem.Construction{Facts: facts, Start: setup.Start, Equilibrium: setup.Equilibrium}), nil
}

// instanceFromTOML and instanceToTOML go through JSON, so that both forms have the same keys.
func instanceFromTOML(source []byte) (json.RawMessage, error) {
	var file struct{ Instance map[string]any }
	err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(&file)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		if _, stray := errors.AsType[*toml.StrictMissingError](err); stray {
			err = errors.New("a file with [instance] may hold nothing else")
		}
		return nil, fmt.Errorf("line %d: %w", line, err)
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(file.Instance)
}

func instanceToTOML(in gen.Instance) ([]byte, error) {
	var fields map[string]any
	stored, err := json.Marshal(in)
	if err == nil {
		err = json.Unmarshal(stored, &fields)
	}
	if err != nil {
		return nil, err
	}
	fields["dim"] = in.Dim
	return toml.Marshal(map[string]any{"instance": fields})
}
