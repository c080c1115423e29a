package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// instanceText writes a stored instance for reading: "eta = 0.5, start = [1, 2]".
// Every digit is kept, so that what is typed back in is the same instance.
func instanceText(instance json.RawMessage) string {
	return spellInstance(instance, json.Number.String)
}

// roundedInstanceText is instanceText for a case that nobody simplified. Worst
// cases crowd against limits such as ρ < 1, so it never rounds to a round number.
func roundedInstanceText(instance json.RawMessage) string {
	return spellInstance(instance, func(n json.Number) string {
		v, err := n.Float64()
		for digits := 6; err == nil && v != math.Trunc(v) && digits < 16; digits++ {
			if short := numeric.Round(v, digits); short == v || short != numeric.Round(v, 2) {
				return doc.Digits(v, digits)
			}
		}
		return n.String()
	})
}

func spellInstance(instance json.RawMessage, numeral func(json.Number) string) string {
	const longest, longestField = 700, 150
	spell := func(longestField int) string {
		decoder := json.NewDecoder(bytes.NewReader(instance))
		decoder.UseNumber()
		return valueText(decoder, numeral, longestField)
	}
	text := spell(math.MaxInt)
	if len(text) > longest { // a table of numbers must not crowd out the constants after it
		text = spell(longestField)
	}
	if bytes.HasPrefix(instance, []byte("{")) && json.Valid(instance) {
		text = text[1 : len(text)-1]
	}
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + " … (the rest is in the JSON)"
	}
	return text
}

// valueText reads one JSON value, keeping the order of its fields. It leaves out those that are too long.
func valueText(decoder *json.Decoder, numeral func(json.Number) string, longestField int) string {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return doc.Undefined
	}
	if n, ok := token.(json.Number); ok {
		return numeral(n)
	}
	opening, ok := token.(json.Delim)
	if !ok {
		return fmt.Sprint(token)
	}
	var parts []string
	for offset := int64(-1); decoder.More() && decoder.InputOffset() > offset; {
		offset = decoder.InputOffset()
		part := valueText(decoder, numeral, longestField)
		if opening == '{' {
			value := valueText(decoder, numeral, longestField)
			if len(value) > longestField {
				value = "(in the JSON)"
			}
			part += " = " + value
		}
		parts = append(parts, part)
	}
	closing, _ := decoder.Token() // instances are valid JSON
	return fmt.Sprint(opening) + strings.Join(parts, ", ") + fmt.Sprint(closing)
}
