package problem

import (
	"errors"
	"strings"

	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func (p *Problem) readFormula(top section) error {
	s := top.table(string(Formula), "risk", "loss", "outcome", "domain", "parameters")
	s.check(s.has("risk") || s.has("loss") || s.has("outcome"), "risk", "give a risk, or a loss and an outcome")
	s.require("domain")
	domain := valueOf(s, "domain", nil, "finite ranges, such as [[0, 1], [-3, 3]]", rowsOf(asNumber))
	definition := symbolic.Definition{
		Risk: s.text("risk"), Loss: s.text("loss"), Outcome: s.text("outcome"),
		Domain: s.ranges("domain", domain), Parameters: map[string]float64{},
	}
	parameters := s.table("parameters")
	for _, name := range parameters.keys() {
		definition.Parameters[name] = parameters.number(name, 0)
	}
	if s.err != nil {
		return s.err
	}
	model, err := symbolic.New(definition)
	if field, ok := errors.AsType[*symbolic.FieldError](err); ok {
		if name, ok := strings.CutPrefix(field.Field, "parameters."); ok {
			return parameters.errorf(name, "%w", field.Err)
		}
		return s.errorf(field.Field, "%w", field.Err)
	}
	p.Model, p.Problem = model, model.Problem()
	return nil
}
