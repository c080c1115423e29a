package problem

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/loopcheck/loopcheck/internal/table"
)

// readClasses says which spellings of the label mean the positive class, and
// names the negative class and the positive one. A third class is refused, since
// it may be the positive one misspelled.
func readClasses(rows *table.Table, complete []int, s selection) (positive map[int]bool, names [2]string, err error) {
	labels := rows.Columns[len(s.features)]
	positive = map[int]bool{}
	var classes []string
	for _, row := range complete {
		level := int(labels.Values[row])
		if _, seen := positive[level]; seen {
			continue
		}
		name := labels.Levels[level]
		positive[level] = sameLabel(name, s.positive)
		if slices.ContainsFunc(classes, func(class string) bool { return sameLabel(class, name) }) {
			continue
		}
		if len(classes) == 2 {
			return nil, names, rows.Errorf(row, "label %q has a third class, %.40q, after %.40q and %.40q; it must have two", s.label, name, classes[0], classes[1])
		}
		classes = append(classes, name)
	}
	if len(classes) == 1 {
		return nil, names, fmt.Errorf("%s: label %q has only one class, %.40q, in the complete rows; it must have two", s.path, s.label, classes[0])
	}
	if !sameLabel(classes[0], s.positive) && !sameLabel(classes[1], s.positive) {
		return nil, names, fmt.Errorf("%s: label %q is never %q; its classes are %.40q and %.40q, so set positive to one of them", s.path, s.label, s.positive, classes[0], classes[1])
	}
	if sameLabel(classes[0], s.positive) {
		slices.Reverse(classes)
	}
	return positive, [2]string(classes), nil
}

// sameLabel equates "Bad" with "bad", and "1" with "1.0" and "TRUE".
func sameLabel(a, b string) bool { return meaningOf(a) == meaningOf(b) }

// A meaning is what the spellings of one label share: a number, or else a word.
type meaning struct {
	number float64
	word   string
}

func meaningOf(label string) meaning {
	if value, ok := table.Truth(label); ok {
		return meaning{number: value}
	}
	if value, ok := table.Number(label); ok {
		return meaning{number: value}
	}
	return meaning{word: strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(label))), " ")}
}
