package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// instanceText writes a stored instance for reading: "eta = 0.5, start = [1, 2]".
// Every digit is kept, so that what is typed back in is the same instance.
func instanceText(instance json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(instance))
	decoder.UseNumber()
	text := valueText(decoder)
	if bytes.HasPrefix(instance, []byte("{")) && json.Valid(instance) {
		text = text[1 : len(text)-1]
	}
	const longest = 700
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + " … (the rest is in the JSON)"
	}
	return text
}

// valueText reads one JSON value, keeping the order of its fields.
func valueText(decoder *json.Decoder) string {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return undefined
	}
	opening, ok := token.(json.Delim)
	if !ok {
		return fmt.Sprint(token)
	}
	var parts []string
	for offset := int64(-1); decoder.More() && decoder.InputOffset() > offset; {
		offset = decoder.InputOffset()
		part := valueText(decoder)
		if opening == '{' {
			part += " = " + valueText(decoder)
		}
		parts = append(parts, part)
	}
	closing, _ := decoder.Token() // instances are valid JSON
	return fmt.Sprint(opening) + strings.Join(parts, ", ") + fmt.Sprint(closing)
}
