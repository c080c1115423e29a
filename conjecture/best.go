package conjecture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/progress"
)

// Best finds the least or the greatest value of a parameter at which the claim
// holds, to four digits. It returns the search at that value, or the search that
// settled the matter otherwise, with [check.Result.Best] set.
//
// A search that holds is dear and a replay is cheap, so each counterexample is
// first pushed as far as it still fails.
func (c *Conjecture) Best(ctx context.Context, name string, greatest bool, config check.Config) (*check.Result, error) {
	free := c.space.statement.free
	i := slices.IndexFunc(free, func(p region.Parameter) bool { return p.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("the claim has no parameter %s with a range; declare one, as in parameters = { %[1]s = [0, 10] }", name)
	}
	s := bestSearch{Conjecture: c, name: name, scale: newScale(free[i].Min, free[i].Max, greatest), fails: -1}
	s.holds = s.last() + 1
	var result *check.Result
	// Where each search gains only a little, the next starts further on.
	for setbacks := 0; s.holds-s.fails > 1; {
		probe := min(s.fails+1<<min(max(setbacks-4, 0), 12), (s.fails+s.holds+1)/2)
		config.Progress = func(done float64) { progress.Report(ctx, fmt.Sprint(name, " = ", s.at(probe)), done) }
		searched, err := check.Verify(ctx, []check.Checker{c.claim(c.space.pinned(name, s.at(probe)))}, config)
		if err != nil {
			return nil, err
		}
		switch claim := searched.Claims[0]; {
		case claim.Status == check.Violated:
			if setbacks++; s.push(ctx, probe, claim.Failure) >= s.holds {
				s.holds = s.last() + 1 // the search there had missed it
			}
			if s.holds > s.last() {
				result = searched
			}
		case claim.Status == check.Held && !searched.Incomplete:
			s.holds, result, setbacks = probe, searched, min(setbacks, 4)
		default:
			s.holds = s.last() + 1
			return s.report(searched), nil
		}
	}
	return s.report(result), nil
}

// A bestSearch narrows the positions on a scale between which a claim stops failing.
type bestSearch struct {
	*Conjecture
	scale
	name string

	fails, holds int // off the scale until known
	failure      *check.Counterexample
}

// push moves a counterexample along the scale for as long as it fails, and returns where it ends.
func (s *bestSearch) push(ctx context.Context, from int, failure *check.Counterexample) int {
	claim, found := s.Claim(), *failure
	s.fails, s.failure = from, failure
	for passes := s.last() + 1; passes-s.fails > 1; {
		middle, moved := (s.fails+passes)/2, found
		var err error
		moved.Instance, err = s.moved(found.Instance, s.name, s.at(middle))
		replayed, invalid := parallel.Await(ctx, func() (check.Replayed, error) { return check.Replay(claim, moved) })
		if errors.Join(err, invalid) == nil && replayed.Failure != nil && replayed.Failure.Violation != nil {
			s.fails, s.failure = middle, replayed.Failure
		} else {
			passes = middle
		}
	}
	return s.fails
}

func (s *bestSearch) report(result *check.Result) *check.Result {
	result.Best = &check.Best{Name: s.name, Greatest: s.descends, Holds: number.Undefined(), Fails: number.Undefined(), Failure: s.failure}
	if s.holds <= s.last() {
		result.Best.Holds = number.Float(s.at(s.holds))
	}
	if s.fails >= 0 {
		result.Best.Fails = number.Float(s.at(s.fails))
	}
	return result
}

// A scale numbers the ends of a range and the numbers of four digits between
// them, from the end at which a claim is likelier to fail.
type scale struct {
	lo, hi      float64
	first, size int // the rank of the number at or below lo, and the ranks from there
	descends    bool
}

const (
	leastMantissa = 1000
	perDecade     = 9 * leastMantissa
)

func newScale(lo, hi float64, descends bool) scale {
	first, last := rank(max(lo, hi*1e-12)), rank(hi)
	if unrank(last) < hi {
		last++
	}
	return scale{lo, hi, first, max(last-first, 1), descends}
}

// rank counts the numbers of four digits up to v > 0.
func rank(v float64) int {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 14, 64), "e")
	mantissa, _ := strconv.Atoi(digits[:1] + digits[2:5])
	decade, _ := strconv.Atoi(exponent)
	return decade*perDecade + mantissa - leastMantissa
}

func unrank(r int) float64 {
	decade := int(math.Floor(float64(r) / perDecade))
	v, _ := strconv.ParseFloat(fmt.Sprint(r-decade*perDecade+leastMantissa, "e", decade-3), 64)
	return v
}

func (s scale) last() int { return s.size }

func (s scale) at(position int) float64 {
	if s.descends {
		position = s.size - position
	}
	if position == 0 {
		return s.lo
	}
	return min(unrank(s.first+position), s.hi)
}
