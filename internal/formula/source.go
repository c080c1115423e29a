package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Limits on one formula.
const (
	MaxLength = 20_000 // characters
	MaxDepth  = 1_000  // operations applied one to the result of another
)

// An Error is a fault at one place in a formula's text.
type Error struct {
	Text    string
	Column  int // in characters, from 1
	Message string
}

// Error gives the column and the cause, and then marks the place in an excerpt.
func (e *Error) Error() string {
	const reach = 60
	text := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, e.Text))
	at := min(e.Column-1, len(text))
	from, to := max(at-reach, 0), min(at+reach, len(text))
	return fmt.Sprintf("column %d: %s\n    %s\n    %*s", e.Column, e.Message, string(text[from:to]), at-from+1, "^")
}

// typeset spells out the symbols that come with a formula copied from a paper.
var typeset = map[rune]string{
	'−': "-", '–': "-", '×': "*", '·': "*", '⋅': "*", '≤': "<=", '≥': ">=", '≠': "!=",
}

var superscripts = map[rune]rune{
	'⁰': '0', '¹': '1', '²': '2', '³': '3', '⁴': '4', '⁵': '5', '⁶': '6', '⁷': '7', '⁸': '8', '⁹': '9', '⁻': '-', '⁺': '+',
}

// stackedPower finds a power of a superscript, which would bind to the exponent alone.
var stackedPower = regexp.MustCompile(`[⁰¹²³⁴-⁹](\s*(\^|\*\*)|\s+[⁰¹²³⁴-⁹⁻⁺])`)

// A source is a formula's text, as typed and as the parser sees it.
type source struct {
	typed   string
	plain   []rune
	columns []int // for each character of plain, and its end, the column in typed
}

func newSource(text string) *source {
	s := &source{typed: text}
	column, typed := 1, []rune(text)
	raised := func(i int) bool { return 0 <= i && i < len(typed) && superscripts[typed[i]] != 0 }
	for i, r := range typed {
		spelling := cmp.Or(typeset[r], string(cmp.Or(superscripts[r], r)))
		if raised(i) && !raised(i-1) { // a run of superscripts is one exponent
			spelling = "^(" + spelling
		}
		if raised(i) && !raised(i+1) {
			spelling += ")"
		}
		for _, r := range spelling {
			s.plain, s.columns = append(s.plain, r), append(s.columns, column)
		}
		column++
	}
	s.columns = append(s.columns, column)
	return s
}

func (s *source) errorAt(offset int, format string, args ...any) error {
	return &Error{s.typed, s.columns[min(max(offset, 0), len(s.plain))], fmt.Sprintf(format, args...)}
}

func (s *source) errorIn(node ast.Node, format string, args ...any) error {
	return s.errorAt(node.Location().From, format, args...)
}

func (s *source) textOf(node ast.Node) string {
	return string(s.plain[node.Location().From:node.Location().To])
}

func parseSyntax(text string) (*source, ast.Node, error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, nil, fmt.Errorf("the formula has %d characters; the limit is %d", length, MaxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil, errors.New("the formula is empty")
	}
	if at := stackedPower.FindStringIndex(text); at != nil {
		return nil, nil, &Error{text, utf8.RuneCountInString(text[:at[1]]), "this power of a power is ambiguous; add parentheses"}
	}
	s := newSource(text)
	plain := string(s.plain)
	// The parser would skip these as comments, and so drop part of the formula.
	for _, comment := range []string{"//", "/*"} {
		if before, _, found := strings.Cut(plain, comment); found {
			return nil, nil, s.errorAt(utf8.RuneCountInString(before), "%s is not an operator; divide with /", comment)
		}
	}
	tree, err := parser.ParseWithConfig(plain, &conf.Config{Functions: conf.FunctionsTable{sumName: nil}}) // not the parser's own sum
	if err == nil {
		return s, tree.Node, nil
	}
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		err = s.reword(syntax)
	}
	return nil, nil, err
}

// reword puts the parser's commonest complaints in a mathematician's terms.
func (s *source) reword(err *file.Error) error {
	token, unexpected := strings.CutPrefix(err.Message, "unexpected token ")
	word, badNumber := strings.CutPrefix(err.Message, "bad number syntax: ")
	found := string(s.plain[min(err.From, len(s.plain)):min(err.To, len(s.plain))])
	switch {
	case token == "EOF":
		return s.errorAt(len(s.plain), "the formula ends too soon; is an operand or a closing parenthesis missing?")
	case badNumber:
		return s.errorAt(err.From, "%s is not a number; write products with *, as in 2*x", word)
	case strings.HasSuffix(err.Message, strconv.ErrRange.Error()):
		return s.errorAt(err.From, "this number is too large; write one above 1e18 with an exponent, up to 1e308")
	case !unexpected:
		return s.errorAt(err.From, "%s", strings.TrimPrefix(err.Message, "compilation failed: "))
	case found == "=":
		return s.errorAt(err.From, `unexpected "="; compare with ==, <= or >=`)
	case found == ",":
		return s.errorAt(err.From, `unexpected ","; write decimals with a point, and join conditions with "and"`)
	case found == "|":
		return s.errorAt(err.From, `unexpected "|"; write |x| as abs(x)`)
	case found == "(" || strings.HasPrefix(token, "Identifier") || strings.HasPrefix(token, "Number"):
		return s.errorAt(err.From, "unexpected %q; is a * missing before it?", found)
	}
	return s.errorAt(err.From, "unexpected %q", found)
}
