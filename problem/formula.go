package problem

import (
	"errors"
	"strings"

	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func (p *Problem) readFormula(top tomlfile.Section) error {
	s := top.Table(string(Formula), "risk", "loss", "outcome", "domain", "parameters")
	s.Check(s.Has("risk") || s.Has("loss") || s.Has("outcome"), "risk", "give a risk, or a loss and an outcome")
	s.Check(!s.IsList("outcome"), "outcome", "an outcome is one number, so it takes one distribution, not a list; "+
		"for several, type the expected loss as risk, or use [quadratic] with a coupling")
	s.Require("domain")
	domain := s.Limits("domain", "ranges, such as [[0, 1], [-3, 3]]")
	definition := symbolic.Definition{
		Risk: s.Text("risk"), Loss: s.Text("loss"), Outcome: s.Text("outcome"),
		Domain: readRanges(s, "domain", domain), Parameters: map[string]float64{},
	}
	parameters := s.Table("parameters")
	for _, name := range parameters.Keys() {
		definition.Parameters[name] = parameters.Number(name, 0)
	}
	if s.Err() != nil {
		return s.Err()
	}
	model, err := symbolic.New(definition)
	if field, ok := errors.AsType[*symbolic.FieldError](err); ok {
		if name, ok := strings.CutPrefix(field.Field, "parameters."); ok {
			return parameters.Errorf(name, "%w", field.Err)
		}
		return s.Errorf(field.Field, "%w", field.Err)
	}
	p.Model, p.Problem = model, model.Problem()
	return nil
}
