package doc

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/loopcheck/loopcheck/internal/notation"
)

// withScripts turns the scripts of text into sub and sup elements, which HTML
// and Markdown share. escape writes the text between them.
func withScripts(text string, escape func(string) string) string {
	var b strings.Builder
	for _, span := range notation.Parse(text) {
		switch span.Level {
		case notation.Subscript:
			b.WriteString("<sub>" + withScripts(span.Text, escape) + "</sub>")
		case notation.Superscript:
			b.WriteString("<sup>" + withScripts(span.Text, escape) + "</sup>")
		case notation.Baseline:
			b.WriteString(escape(span.Text))
		}
	}
	return b.String()
}

// mathToken matches a Latin word, a possessive ending, a single other letter,
// or any other character.
var mathToken = regexp.MustCompile(`[A-Za-z]+(?:['’]s|\.[a-z]\.)?\pM*|['’]s\b|\pL\pM*|\PL`)

// italicize escapes text for HTML and sets its variables in italics: the Latin
// letters that stand alone, and the small Greek ones.
func italicize(text string) string {
	var b strings.Builder
	tokens := mathToken.FindAllString(text, -1)
	for i, token := range tokens {
		r, size := utf8.DecodeRuneInString(token)
		alone := !strings.ContainsFunc(token[size:], unicode.IsLetter)
		article := token == "a" && i+2 < len(tokens) && tokens[i+1] == " " && len(tokens[i+2]) > 2
		if alone && !article && (unicode.Is(unicode.Latin, r) || unicode.Is(unicode.Greek, r) && unicode.IsLower(r)) {
			b.WriteString("<var>" + token + "</var>")
		} else {
			b.WriteString(html.EscapeString(token))
		}
	}
	return b.String()
}
