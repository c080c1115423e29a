package table

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The unit of a cell is one of these, a currency sign, or "" for a plain number.
const (
	percent    = "%"
	truth      = "truth"
	word       = "word" // in a column that holds no numbers
	noValueYet = "?"
)

func describeUnit(unit string) string {
	switch unit {
	case "":
		return "a plain number"
	case truth:
		return "a truth value"
	}
	return "in " + unit
}

// Truth reads true and yes as 1, and false and no as 0, in any letter case.
func Truth(cell string) (float64, bool) {
	switch strings.ToLower(cell) {
	case "true", "yes":
		return 1, true
	case "false", "no":
		return 0, true
	}
	return 0, false
}

// parseUnit reads a cell as a spreadsheet displays it: TRUE, 12.5%, -$1,200,
// 3,50 €, or a debit in parentheses.
func (n *notation) parseUnit(cell string, line int) (value float64, unit string, ok bool) {
	if value, ok := Truth(cell); ok {
		return value, truth, true
	}
	cell, unit = cutUnit(cell)
	debit := len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')'
	if debit {
		cell = "-" + strings.TrimSpace(cell[1:len(cell)-1])
	}
	value, _, ok = n.parse(cell, line)
	if unit == percent {
		value /= 100
	} else if unit != "" {
		n.money = true
	}
	return value, unit, ok
}

// cutUnit removes a percent or currency sign that stands before or after all the digits.
func cutUnit(cell string) (rest, unit string) {
	at := strings.IndexFunc(cell, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) })
	if at < 0 {
		return cell, ""
	}
	_, size := utf8.DecodeRuneInString(cell[at:])
	before, after := strings.TrimSpace(cell[:at]), strings.TrimSpace(cell[at+size:])
	if strings.ContainsFunc(before, unicode.IsDigit) && strings.ContainsFunc(after, unicode.IsDigit) {
		return cell, ""
	}
	return before + after, cell[at : at+size]
}

func isNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}

// isValue reports whether a cell could belong to a column of numbers. An empty
// one shows nothing.
func isValue(cell string) bool {
	cell = strings.TrimSpace(cell)
	_, _, ok := new(notation).parseUnit(cell, 1)
	return ok || cell != "" && isMissing(cell)
}
