package tomlfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// valueOf converts the value of a key. It returns fallback if the key is
// absent, and also, after recording an error, if the value is not what is wanted.
func valueOf[T any](s Section, key string, fallback T, wanted string, convert func(any) (T, bool)) T {
	typed, ok := s.typed(key)
	if !ok {
		return fallback
	}
	value, ok := convert(s.values[typed])
	if !ok {
		s.Check(false, key, "expected %s, found %.80s", wanted, describe(s.values[typed]))
		return fallback
	}
	return value
}

// Number returns a finite number, or fallback if the key is absent.
func (s Section) Number(key string, fallback float64) float64 {
	return valueOf(s, key, fallback, "a finite number", asNumber)
}

// Integer returns a whole number, or fallback if the key is absent.
func (s Section) Integer(key string, fallback int) int {
	return valueOf(s, key, fallback, "a whole number", func(value any) (int, bool) {
		number, ok := asNumber(value)
		return int(number), ok && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
	})
}

// Bool returns true or false, or fallback if the key is absent.
func (s Section) Bool(key string, fallback bool) bool {
	return valueOf(s, key, fallback, "true or false", as[bool])
}

// Text also takes a bare number or truth value, as in label = 11.
func (s Section) Text(key string) string { return valueOf(s, key, "", "text in quotes", asText) }

// Texts returns a list of texts. A lone one is a list of one.
func (s Section) Texts(key string) []string {
	return valueOf(s, key, nil, `a list such as ["a", "b"]`, listOf(asText))
}

// Vector returns a list of finite numbers. A lone one is a list of one.
func (s Section) Vector(key string) []float64 {
	return valueOf(s, key, nil, "a list of finite numbers, such as [1, 0]", listOf(asNumber))
}

// Matrix takes a list of rows. A flat list is one row, and a number one cell.
func (s Section) Matrix(key string) [][]float64 {
	return valueOf(s, key, nil, "rows of finite numbers, such as [[1, 0], [0, 1]]", rowsOf(asNumber))
}

// Limits is [Section.Matrix] with inf and -inf allowed. An error says what is wanted.
func (s Section) Limits(key, wanted string) [][]float64 {
	return valueOf(s, key, nil, wanted, rowsOf(asLimit))
}

// IsList reports whether a key holds a list.
func (s Section) IsList(key string) bool { return is[[]any](s, key) }

// IsTable reports whether a key holds a table.
func (s Section) IsTable(key string) bool { return is[map[string]any](s, key) }

func is[T any](s Section, key string) bool {
	typed, _ := s.typed(key)
	_, ok := s.values[typed].(T)
	return ok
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
