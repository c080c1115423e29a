package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/doc"
)

// rational writes a rational as a decimal if that is short and exact, and otherwise
// as a fraction. One that is too long for either is marked as rounded.
func rational(r *big.Rat) string {
	short := doc.Digits(rationalFloat(r), 10)
	if shown, ok := new(big.Rat).SetString(short); ok && shown.Cmp(r) == 0 {
		return short
	}
	if fraction := r.RatString(); len(fraction) <= 24 {
		return fraction
	}
	return short + "…"
}

// lastPlace returns the value of the last digit that a proof's number is shown with.
func lastPlace(v float64) float64 {
	return math.Pow(10, math.Floor(math.Log10(math.Abs(v)))+1-proofDigits)
}

// settingFacts describes a method and its class, but for the swept name.
func settingFacts(s certificate.Setting, swept string) doc.Facts {
	constants := []string{"alpha", "L", "gamma_beta", "sigma2", "ridge"}
	list := func(names []string) (items []string) {
		for _, name := range names {
			if v := s.Values[name]; v != nil && (v.Sign() != 0 || name != "sigma2" && name != "ridge") {
				items = append(items, name+" = "+rational(v))
			}
		}
		return items
	}
	class := list(constants)
	if s.Regularized {
		class = append(class, "any regularizer")
	}
	tuning := list(slices.DeleteFunc(slices.Sorted(maps.Keys(s.Values)), func(name string) bool { return slices.Contains(constants, name) }))
	for _, name := range slices.Sorted(maps.Keys(s.Method.Parameters)) {
		if s.Values[name] == nil && name != swept {
			tuning = append(tuning, name+" = "+s.Method.Parameters[name])
		}
	}
	if s.Schedule != "" {
		tuning = append(tuning, "eta = "+s.Schedule)
	}
	if s.Batch != "" {
		tuning = append(tuning, "batch = "+s.Batch)
	}
	facts := doc.Facts{{"Method", strings.Join(s.Method.Update, ";  ")}}
	if output := cmp.Or(s.Method.Output, "x"); output != "x" {
		facts = append(facts, doc.Fact{"Output", output})
	}
	if len(tuning) > 0 {
		facts = append(facts, doc.Fact{"With", strings.Join(tuning, ", ")})
	}
	if len(class) > 0 {
		facts = append(facts, doc.Fact{"Class", strings.Join(class, ", ")})
	}
	return facts
}

// certifiedBlocks spells out what a valid certificate proves.
func certifiedBlocks(c *certificate.Certificate) []doc.Block {
	const mostShown = 6
	facts := settingFacts(c.Setting, "")
	if c.Range != nil {
		facts = append(facts, rangeFacts(c.Range.Range)...)
	}
	for i, h := range c.Horizons {
		if i == mostShown {
			facts = append(facts, doc.Fact{"Proves", fmt.Sprintf("%d more such bounds", len(c.Horizons)-i)})
			break
		}
		var limits []string
		for _, limit := range h.Given {
			limits = append(limits, measures(limit.Sum)+" ≤ "+rational(limit.AtMost))
		}
		if !h.Noisy() {
			limits = append(limits, "there is no noise")
		}
		facts = append(facts, doc.Fact{"Proves", fmt.Sprintf("%s ≤ %s if %s", measures(h.Of), rational(c.Upper), strings.Join(limits, " and "))})
	}
	return append([]doc.Block{facts}, lyapunovSections(c)...)
}

func measures(sum []certificate.Measure) string {
	var terms []string
	for _, m := range sum {
		term := string(m.Quantity)
		if m.Quantity != certificate.Variance && m.Quantity != certificate.Unit {
			term += fmt.Sprint("_", m.Step)
		}
		if weight := rational(m.Weight); weight != "1" {
			term = weight + " " + term
		}
		terms = append(terms, term)
	}
	return strings.ReplaceAll(cmp.Or(strings.Join(terms, " + "), "0"), "+ -", "− ")
}

func lyapunovSections(c *certificate.Certificate) (sections []doc.Block) {
	add := func(title string, proof *certificate.DescentProof) {
		if proof != nil {
			sections = append(sections, doc.Section{Title: title, Blocks: lyapunovBlocks(proof.Descent)})
		}
	}
	add("Lyapunov function of the rate", c.Rate)
	add("Lyapunov function of the floor", c.Settling)
	for _, envelope := range c.Envelopes {
		add("Lyapunov function", &envelope)
	}
	return sections
}

// rangeFacts spells out a proof over a range of constants.
func rangeFacts(r certificate.Range) doc.Facts {
	var values, terms []string
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		values = append(values, name+" = "+r.Values[name])
	}
	for _, m := range r.Sum {
		terms = append(terms, "("+m.Weight+") "+measures([]certificate.Measure{{Weight: big.NewRat(1, 1), Quantity: m.Quantity, Step: m.Step}}))
	}
	proves := strings.Join(terms, " + ") + " ≤ 0"
	if !slices.ContainsFunc(r.Sum, func(m certificate.RangeMeasure) bool { return m.Quantity == certificate.Variance }) {
		proves += " if there is no noise"
	}
	return doc.Facts{
		{"Range", strings.Join(values, ", ") + ", for " + strings.Join(certificate.Coordinates[:], ", ") + " from 0 to 1"},
		{"Proves", proves},
	}
}

// lyapunovBlocks prints a function, scaled so that it is at least the quantity.
func lyapunovBlocks(d certificate.Descent) []doc.Block {
	scaled := func(r *big.Rat) float64 { return rationalFloat(new(big.Rat).Quo(r, d.Weight)) }
	conditions := []string{fmt.Sprintf("V(t) ≥ %s(t)", d.Of), "V(t + 1) ≤ " + rational(d.Rate) + " V(t)"}
	if d.History > 0 {
		conditions[0] = fmt.Sprintf("V(t) ≥ %s(t + %d)", d.Of, d.History)
	}
	if d.Noise != nil {
		conditions[1] += " + " + roundedUp(scaled(d.Noise)) + " sigma2"
	} else {
		conditions[1] += ", without noise"
	}
	if d.Start != nil {
		conditions = append(conditions, fmt.Sprintf("V(0) ≤ %s (%s)", roundedUp(scaled(big.NewRat(1, 1))), measures(d.Start)))
	}
	const perLine = 3
	var function strings.Builder
	for i, term := range slices.Sorted(maps.Keys(d.Function)) {
		if i > 0 && i%perLine == 0 {
			function.WriteString("\n   ")
		}
		if v := d.Function[term]; v != nil {
			fmt.Fprintf(&function, " %+.6g %s", scaled(v), term)
		}
	}
	legend := "The registers are measured from the equilibrium."
	if d.History > 0 || d.Of != certificate.Dist2 {
		legend += " u, d, s and w are the parts of the answer to a call, and phi and R its values; 1.2 is the second call of the next pass."
	}
	return []doc.Block{doc.Code(strings.Join(conditions, "\n") + "\nV =" + function.String()), doc.Note(legend)}
}
