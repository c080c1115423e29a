package prove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/progress"
)

// A Sweep answers a question at several values of one constant or parameter. It
// says nothing of the values between them.
type Sweep struct {
	Name   string       `json:"name"`
	Points []SweepPoint `json:"points"`
	Edges  []Edge       `json:"edges"`
	// Question holds what the points have in common.
	Question Question `json:"-"`
}

// A SweepPoint is the answer at one value, or why there is none.
type SweepPoint struct {
	Value float64 `json:"value"`
	*Answer
	Why string `json:"why,omitempty"`

	// Stable says that a rate below 1 is certified.
	Stable bool `json:"stable"`
}

// An Edge is a place where stability ends.
type Edge struct {
	// Stable is the last value at which a rate below 1 is certified.
	Stable float64 `json:"stable"`
	// Unstable is the first value beyond at which a quadratic does not converge.
	Unstable number.Float `json:"unstable"`
	// Above says that stability ends above Stable, not below.
	Above       bool                     `json:"above"`
	Certificate *certificate.Certificate `json:"-"`
}

const (
	sweepPoints  = 21
	edgeDigits   = 6
	edgeHalvings = 18
)

// Logarithmic reports whether a sweep spaces its values by ratio.
func Logarithmic(low, high float64) bool { return low > 0 && high >= 100*low }

// Sweep answers the request with the named value running from low to high.
func (r Request) Sweep(ctx context.Context, name string, low, high float64) (*Sweep, error) {
	if _, set := r.Set[name]; set {
		r.Set = maps.Clone(r.Set)
		delete(r.Set, name)
	}
	s := &Sweep{Name: name, Points: make([]SweepPoint, sweepPoints), Edges: []Edge{}}
	questions, refusals := make([]Question, sweepPoints), make([]error, sweepPoints)
	var begun atomic.Int64
	err := parallel.For(ctx, sweepPoints, 0, func(ctx context.Context, _, i int) error {
		progress.Report(ctx, "sweeping "+name, float64(begun.Add(1)-1)/sweepPoints)
		share := float64(i) / (sweepPoints - 1)
		value := low + share*(high-low)
		if Logarithmic(low, high) {
			value = low * math.Pow(high/low, share)
		}
		p := &s.Points[i]
		p.Value = numeric.Round(value, edgeDigits)
		q, err := r.at(name, p.Value)
		if questions[i] = q; err == nil {
			q.quick = true
			p.Answer, err = Ask(ctx, q)
		}
		if refusals[i] = err; err != nil {
			p.Answer, p.Why = unanswered(), err.Error()
		}
		p.Stable = r.stableAt(ctx, name, p.Value) != nil
		if errors.Is(err, certificate.ErrTooLarge) {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	first := slices.Index(refusals, nil)
	if first < 0 {
		return nil, fmt.Errorf("at %s = %g: %w", name, s.Points[sweepPoints/2].Value, refusals[sweepPoints/2])
	}
	s.Question = questions[first]
	for i, q := range questions {
		maps.DeleteFunc(s.Question.Values, func(name string, v *big.Rat) bool {
			return refusals[i] == nil && (q.Values[name] == nil || q.Values[name].Cmp(v) != 0)
		})
	}
	for i := 1; i < sweepPoints; i++ {
		if before, after := s.Points[i-1].Stable, s.Points[i].Stable; before && !after {
			s.Edges = append(s.Edges, r.edge(ctx, name, s.Points[i-1:]))
		} else if after && !before {
			downward := slices.Clone(s.Points[:i+1])
			slices.Reverse(downward)
			s.Edges = append(s.Edges, r.edge(ctx, name, downward))
		}
	}
	return s, ctx.Err()
}

func (r Request) at(name string, value float64) (Question, error) {
	set := map[string]string{name: strconv.FormatFloat(value, 'g', edgeDigits, 64)}
	maps.Copy(set, r.Set)
	r.Set = set
	return r.Question()
}

// edge finds where stability ends, going from the first point toward the others.
func (r Request) edge(ctx context.Context, name string, points []SweepPoint) Edge {
	bisect := func(inside, outside float64, holds func(float64) bool) (last, first float64) {
		last, first = numeric.Bisect(inside, outside, edgeHalvings, func(v float64) bool { return holds(numeric.Round(v, edgeDigits)) })
		return numeric.Round(last, edgeDigits), numeric.Round(first, edgeDigits)
	}
	e := Edge{Above: points[0].Value < points[1].Value, Unstable: number.Undefined()}
	e.Stable, _ = bisect(points[0].Value, points[1].Value, func(v float64) bool { return r.stableAt(ctx, name, v) != nil })
	e.Certificate = r.stableAt(ctx, name, e.Stable)
	converges := func(v float64) bool { return r.quadraticRate(name, v) < 1-1e-10 }
	if i := slices.IndexFunc(points[1:], func(p SweepPoint) bool { return p.Stable || !converges(p.Value) }); i >= 0 {
		if _, first := bisect(e.Stable, points[1+i].Value, converges); r.quadraticRate(name, first) >= 1-1e-10 {
			e.Unstable = number.Float(first)
		}
	}
	return e
}

// stationaryAt returns the model at a value, or nil if it has no rate.
func (r Request) stationaryAt(name string, value float64) *certificate.Model {
	q, err := r.at(name, value)
	if err != nil {
		return nil
	}
	if m, err := q.Compile(); err == nil && m.Stationary {
		return m
	}
	return nil
}

// stableAt returns the certificate of a rate below 1, or nil if it finds none.
func (r Request) stableAt(ctx context.Context, name string, value float64) *certificate.Certificate {
	m := r.stationaryAt(name, value)
	if m == nil {
		return nil
	}
	proof, err := contracts(ctx, m, certificate.Dist2, big.NewRat(999_999_999, 1_000_000_000))
	if err != nil || proof == nil {
		return nil
	}
	return &certificate.Certificate{Setting: m.Setting, Upper: proof.Rate, Rate: proof}
}

func (r Request) quadraticRate(name string, value float64) float64 {
	m := r.stationaryAt(name, value)
	if m == nil {
		return math.NaN()
	}
	rate, _ := worstQuadraticRate(m)
	return rate
}
