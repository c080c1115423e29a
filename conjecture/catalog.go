package conjecture

import (
	"fmt"
	"strings"
	"sync"

	"github.com/loopcheck/loopcheck/check"
)

// A Rewrite plants a fault in a claim file, by replacing a piece of its text. The
// instances are still those of the file as written.
type Rewrite struct {
	Name     string
	Kind     check.FaultKind
	Title    string
	Old, New string
}

// Cataloged returns a claim file about iterates as an entry of a catalog, which is
// searched only as hard as a run of many claims can afford. The file gives the
// title, the statement, the hypotheses and the evidence, and info the rest.
func Cataloged(name, source string, info check.Info, faults ...Rewrite) (check.Checker, error) {
	compile := func(source string) (*check.Claim[iterateCase], error) {
		c, err := Parse(name, source)
		if err != nil {
			return nil, err
		}
		it := c.iterates
		if it == nil || it.ID != info.ID {
			return nil, fmt.Errorf("%s: want a claim about iterates with the id %q", name, info.ID)
		}
		it.lean = true
		return newClaim(it.info(), it.space, it.draw, it.run), nil
	}
	claim, err := compile(source)
	if err != nil {
		return nil, err
	}
	info.Title, info.Statement, info.Hypotheses = claim.Title, claim.Statement, claim.Hypotheses
	info.Evidence, info.Definition, info.Note = claim.Evidence, claim.Definition, info.Note+" "+claim.Note
	claim.Info = info
	for _, f := range faults {
		if n := strings.Count(source, f.Old); n != 1 {
			return nil, fmt.Errorf("%s: the fault %s replaces %q, which stands there %d times", name, f.Name, f.Old, n)
		}
		faulty := sync.OnceValues(func() (*check.Claim[iterateCase], error) { return compile(strings.Replace(source, f.Old, f.New, 1)) })
		claim.Faults = append(claim.Faults, check.Fault[iterateCase]{Name: f.Name, Kind: f.Kind, Title: f.Title, Run: func(p *check.Pass, c iterateCase) error {
			rewritten, err := faulty()
			if err != nil {
				return err
			}
			return rewritten.Run(p, c)
		}})
	}
	return claim, nil
}
