// Package notation reads the plain-text mathematics of statements and plot
// labels, in which _ starts a subscript and ^ a superscript.
//
// A script is a group in braces (x_{t+1}), a group in parentheses
// (e^(−t/2)), a number (10^-3), a word (x_avg) or a star (x^*). An underscore
// between two words, as in gamma_beta, is part of a name and stays as it is.
package notation

import (
	"regexp"
	"unicode"
	"unicode/utf8"
)

// A Level is the height at which a span is set.
type Level int

// The levels. Their values give the direction of the shift.
const (
	Subscript   Level = -1
	Baseline    Level = 0
	Superscript Level = 1
)

// A Span is a run of text at one level. The text of a script may hold scripts
// of its own.
type Span struct {
	Text  string
	Level Level
}

var bareScript = regexp.MustCompile(`^(?:[-−+]?(?:[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|[A-Za-z]+|\pL)\pM*|[*⋆∗⊤+−∞])`)

// Parse splits text into spans. Anything that is not a well-formed script
// stays on the baseline, character for character.
func Parse(text string) []Span {
	var spans []Span
	start := 0
	for i := 1; i < len(text); i++ {
		if text[i] != '_' && text[i] != '^' {
			continue
		}
		script, length := readScript(text[i+1:])
		if script == "" || text[i] == '_' && joinsName(text[start:i], text[i+1:]) {
			continue
		}
		if start < i {
			spans = append(spans, Span{text[start:i], Baseline})
		}
		level := Superscript
		if text[i] == '_' {
			level = Subscript
		}
		spans = append(spans, Span{script, level})
		i += length
		start = i + 1
	}
	if start < len(text) {
		spans = append(spans, Span{text[start:], Baseline})
	}
	return spans
}

// maxGroup is the longest group in bytes. It keeps the search for a closing
// bracket, and so Parse, linear on text that never closes one.
const maxGroup = 200

// readScript returns the script at the start of text and the bytes it takes up.
func readScript(text string) (script string, length int) {
	if text == "" || text[0] != '{' && text[0] != '(' {
		script = bareScript.FindString(text)
		return script, len(script)
	}
	depth := 0
	for i := range min(len(text), maxGroup) {
		switch text[i] {
		case '{', '(':
			depth++
		case '}', ')':
			if depth--; depth == 0 {
				return text[1:i], i + 1
			}
		}
	}
	return "", 0
}

// joinsName reports whether an underscore between before and after belongs to
// a name in snake case.
func joinsName(before, after string) bool {
	return len(before) >= 2 && len(after) >= 2 &&
		isLatin(before[len(before)-1]) && isLatin(before[len(before)-2]) &&
		isLatin(after[0]) && isLatin(after[1])
}

func isLatin(b byte) bool { return b < utf8.RuneSelf && unicode.IsLetter(rune(b)) }
