package reports

import (
	"strings"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/text"
)

// A tally lists counts as the clauses of one sentence.
type tally struct {
	clauses []string
	noun    string // of the last clause, which the next need not repeat
}

// add says what n things did. In the predicate, a plural verb is made to agree with n.
func (t *tally) add(n int, noun, predicate string) {
	if n == 0 {
		return
	}
	subject := doc.Count(n)
	if noun != t.noun {
		subject = doc.Plural(n, noun)
	}
	if n == 1 {
		predicate = strings.NewReplacer("were ", "was ", "are ", "is ", "have ", "has ").Replace(predicate)
	}
	t.clauses, t.noun = append(t.clauses, subject+" "+predicate), noun
}

func (t *tally) String() string { return text.List(t.clauses) }
