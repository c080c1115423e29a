package problem

import (
	"errors"
	"strings"

	"github.com/loopcheck/loopcheck/props/conjecture"
)

var claimTables = []string{"claim", "regularizer"}

// LoadClaim reads a claim file.
func LoadClaim(path string) (*conjecture.Conjecture, error) {
	top, err := readDocument(path, claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top)
}

// ParseClaim reads a claim from UTF-8 text, such as the definition that a
// counterexample carries. The name stands for it in errors.
func ParseClaim(name, source string) (*conjecture.Conjecture, error) {
	top, err := parseDocument(name, []byte(source), claimTables...)
	if err != nil {
		return nil, err
	}
	return readClaim(top)
}

func readClaim(top section) (*conjecture.Conjecture, error) {
	top.require("claim")
	top.check(!top.has("regularizer"), "regularizer",
		`a claim lists the terms to search in [claim], as in regularizers = ["ridge"], and restricts their sizes in assume`)
	s := top.table("claim", "id", "title", "family", "method", "average", "regularizers", "parameters", "assume", "bound")
	s.require("id", "family", "bound")
	definition := conjecture.Definition{
		ID: s.text("id"), Title: s.text("title"), Family: s.text("family"), Method: s.text("method"),
		Average: s.boolean("average", false), Regularizers: s.texts("regularizers"), Parameters: map[string][2]float64{},
		Assume: s.texts("assume"), Bound: s.text("bound"), Text: string(top.source),
	}
	parameters := s.table("parameters")
	for _, name := range parameters.keys() {
		ends := parameters.vector(name)
		parameters.check(len(ends) == 1 || len(ends) == 2, name, "expected a number, or a range such as [0, 1]")
		if len(ends) > 0 {
			definition.Parameters[name] = [2]float64{ends[0], ends[len(ends)-1]}
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	c, err := conjecture.New(definition)
	if field, ok := errors.AsType[*conjecture.FieldError](err); ok {
		if name, ok := strings.CutPrefix(field.Field, "parameters."); ok {
			return nil, parameters.errorf(name, "%w", field.Err)
		}
		return nil, s.errorf(field.Field, "%w", field.Err)
	}
	return c, err
}
