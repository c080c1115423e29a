package problem

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// valueOf converts the value of a key. It returns fallback if the key is
// absent, and also, after recording an error, if the value is not what is wanted.
func valueOf[T any](s section, key string, fallback T, wanted string, convert func(any) (T, bool)) T {
	typed, ok := s.typed(key)
	if !ok {
		return fallback
	}
	value, ok := convert(s.values[typed])
	if !ok {
		s.check(false, key, "expected %s, found %.80s", wanted, describe(s.values[typed]))
		return fallback
	}
	return value
}

func (s section) number(key string, fallback float64) float64 {
	return valueOf(s, key, fallback, "a finite number", asNumber)
}

func (s section) nonnegative(key string) float64 {
	value := s.number(key, 0)
	s.check(value >= 0, key, "must not be negative, but is %g", value)
	s.checkMagnitudes(key, value)
	return value
}

func (s section) integer(key string, fallback int) int {
	return valueOf(s, key, fallback, "a whole number", func(value any) (int, bool) {
		number, ok := asNumber(value)
		return int(number), ok && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
	})
}

func (s section) boolean(key string, fallback bool) bool {
	return valueOf(s, key, fallback, "true or false", as[bool])
}

// text also takes a bare number or truth value, as in label = 11.
func (s section) text(key string) string { return valueOf(s, key, "", "text in quotes", asText) }

func (s section) texts(key string) []string {
	return valueOf(s, key, nil, `a list such as ["a", "b"]`, listOf(asText))
}

func (s section) vector(key string) []float64 {
	return valueOf(s, key, nil, "a list of finite numbers, such as [1, 0]", listOf(asNumber))
}

// matrix takes a list of rows. A flat list is one row, and a number one cell.
func (s section) matrix(key string) [][]float64 {
	return valueOf(s, key, nil, "rows of finite numbers, such as [[1, 0], [0, 1]]", rowsOf(asNumber))
}

func rowsOf(number func(any) (float64, bool)) func(any) ([][]float64, bool) {
	return func(value any) ([][]float64, bool) {
		if row, ok := listOf(number)(value); ok {
			return [][]float64{row}, true
		}
		return listOf(listOf(number))(value)
	}
}

func as[T any](value any) (T, bool) {
	converted, ok := value.(T)
	return converted, ok
}

func asNumber(value any) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, numeric.Finite(value)
	}
	return 0, false
}

// asLimit also takes inf and -inf.
func asLimit(value any) (float64, bool) {
	number, finite := asNumber(value)
	return number, finite || math.IsInf(number, 0)
}

func asText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value), true
	case int64, float64, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

// listOf converts each item of a list. A lone item is a list of one.
func listOf[T any](convert func(any) (T, bool)) func(any) ([]T, bool) {
	return func(value any) ([]T, bool) {
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		list := make([]T, len(items))
		for i, item := range items {
			if list[i], ok = convert(item); !ok {
				return nil, false
			}
		}
		return list, true
	}
}

func describe(value any) string {
	switch value := value.(type) {
	case string:
		return "the text " + strconv.Quote(value)
	case map[string]any:
		return "a table"
	case []any:
		if len(value) > 0 {
			if _, ok := value[0].(map[string]any); ok {
				return "a list of tables"
			}
		}
	}
	return fmt.Sprint(value)
}

// syntaxHints explain what people type that TOML does not allow.
var syntaxHints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "this line has a no-break space; type a plain one"},
	{regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`[−–]`), "this line has a typeset minus sign; type a hyphen"},
	{regexp.MustCompile(`^\s*(//|%|;)`), "a remark begins with #"},
	{regexp.MustCompile(`"[^"]*\\`), "write a path with forward slashes, or in 'single quotes'"},
	{regexp.MustCompile(`=\s*(True|False|TRUE|FALSE)\b`), "write true and false in lower case"},
	{regexp.MustCompile(`=\s*-?\d+,\d`), "write numbers with a decimal point and no thousands separator"},
	{regexp.MustCompile(`[=\[,]\s*-?\.\d|\d\.\s*([\],]|$)`), "a decimal point needs a digit on each side"},
	{regexp.MustCompile(`=\s*(\([-+.,\d\s()]*\)\s*$|(np\.)?array\()`), "write a list in square brackets alone"},
	{regexp.MustCompile(`=[\s\[]*[\pL(]`), "put text and formulas in quotes"},
	{regexp.MustCompile(`^\s*\w+\s*:`), "write key = value"},
	{regexp.MustCompile(`^[^"']*\d\s*/\s*\d`), "write a fraction as a decimal, such as 0.5"},
	{regexp.MustCompile(`^[^"']*\[[^"']*(\d;?\s+-?\d|\]\s*\[)`), "put commas between numbers and between rows, as in [[1, 0], [0, 1]]"},
}

func syntaxHint(line string) string {
	for _, h := range syntaxHints {
		if h.line.MatchString(line) {
			return "; " + h.hint
		}
	}
	return ""
}
