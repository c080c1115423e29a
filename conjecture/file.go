package conjecture

import (
	"errors"
	"strings"

	"github.com/loopcheck/loopcheck/internal/tomlfile"
)

var claimTables = []string{"claim", "regularizer"}

// Load reads a claim file.
func Load(path string) (*Conjecture, error) {
	top, err := tomlfile.Read(path, claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top)
}

// Parse reads a claim from UTF-8 text, such as the definition that a
// counterexample carries. The name stands for it in errors.
func Parse(name, source string) (*Conjecture, error) {
	top, err := tomlfile.Parse(name, []byte(source), claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top)
}

func readClaim(top tomlfile.Section) (*Conjecture, error) {
	top.Require("claim")
	top.Check(!top.Has("regularizer"), "regularizer",
		`a claim lists the terms to search in [claim], as in regularizers = ["ridge"], and restricts their sizes in assume`)
	s := top.Table("claim", "id", "title", "family", "method", "average", "regularizers", "parameters", "assume", "bound")
	s.Require("id", "family", "bound")
	definition := Definition{
		ID: s.Text("id"), Title: s.Text("title"), Family: s.Text("family"), Method: s.Text("method"),
		Average: s.Bool("average", false), Regularizers: s.Texts("regularizers"), Parameters: map[string][2]float64{},
		Assume: s.Texts("assume"), Bound: s.Text("bound"), Text: top.Source(),
	}
	parameters := s.Table("parameters")
	for _, name := range parameters.Keys() {
		ends := parameters.Vector(name)
		parameters.Check(len(ends) == 1 || len(ends) == 2, name, "expected a number, or a range such as [0, 1]")
		if len(ends) > 0 {
			definition.Parameters[name] = [2]float64{ends[0], ends[len(ends)-1]}
		}
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	c, err := New(definition)
	if field, ok := errors.AsType[*FieldError](err); ok {
		if name, ok := strings.CutPrefix(field.Field, "parameters."); ok {
			return nil, parameters.Errorf(name, "%w", field.Err)
		}
		return nil, s.Errorf(field.Field, "%w", field.Err)
	}
	return c, err
}
