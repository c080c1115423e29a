package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Trial is a run without noise from the start. Its Stability is that at the
// equilibrium which it reached or ended nearest.
type Trial struct {
	Stability

	// Start is set if the trial could not set out from the analysis's start, which
	// is an equilibrium, leads exactly to an unstable one, or has no value.
	Start     []float64    `json:"start,omitempty"`
	Stop      Stop         `json:"stop"`
	Period    int          `json:"period,omitempty"` // of a cycle
	Why       string       `json:"why,omitempty"`    // it is undefined
	Rounds    int          `json:"rounds"`
	Remaining number.Float `json:"remaining"` // the last distance to the equilibrium, over the first

	Cost *Cost `json:"cost,omitempty"` // of that equilibrium

	Moves []float64 `json:"-"` // the length of each round's step

	end     []float64
	worst   float64   // the most that remained in the last quarter
	nearest []float64 // that equilibrium, or nil
}

// A Cost is a performative risk, and what it gives up against the optimum.
type Cost struct {
	Risk       number.Float `json:"risk"`
	ExcessRisk number.Float `json:"excess_risk"`
}

// The most rounds of a trial.
const (
	retrainingRounds = 200
	trialRounds      = 1000
)

func (t *Trial) failed() bool { return t.Stop == Cycle || t.Stop == Diverged || t.Stop == Undefined }

// wanders reports whether a full trial neither settled nor was still on its way to
// a stable equilibrium: its moves did not shrink as even a slow radius would have
// them, and added up to more than the way to go.
func (t *Trial) wanders(radius number.Float) bool {
	if t.Stop != Budget || t.Rounds < retrainingRounds || t.nearest == nil || !(radius < 1) {
		return false
	}
	before, last := t.lateMoves()
	return last > before/2 && !t.settles(float64(radius)) && last > 2*distance(t.end, t.nearest)/float64(t.Remaining)
}

// settles reports whether the moves shrink at half the rate of a spectral radius, or faster.
func (t *Trial) settles(radius float64) bool {
	before, last := t.lateMoves()
	return last <= before*math.Pow(radius, float64(len(t.Moves)/4)/2)
}

// lags reports whether a trial is still far away, although a spectral radius would
// have it near, and not for want of moving.
func (t *Trial) lags(radius float64) bool {
	before, last := t.lateMoves()
	return t.nearest != nil && t.worst > max(10*math.Pow(radius, 0.75*float64(t.Rounds)), 0.5) && before+last > distance(t.end, t.nearest)
}

// lateMoves returns the lengths of the third and the last quarter of the path.
func (t *Trial) lateMoves() (before, last float64) {
	quarter := len(t.Moves) / 4
	return vec.Sum(t.Moves[2*quarter:][:quarter]), vec.Sum(t.Moves[3*quarter:][:quarter])
}

// glance is the length of a trial that only looks whether a longer one is needed.
func (p *procedure) glance() int { return min(40+4*p.Window, retrainingRounds) }

// nudged returns a feasible point a little way from x, along no axis or diagonal,
// where a symmetry might hold it.
func (s *subject) nudged(x []float64) []float64 {
	for _, by := range []float64{0.01, -0.01} {
		moved := slices.Clone(x)
		for i := range moved {
			moved[i] += by * s.scaleAt(x) / float64(i+1)
		}
		if moved = s.Project(moved); !slices.Equal(moved, x) && s.check(moved) == nil {
			return moved
		}
	}
	return x
}

// try runs a procedure until its fate is clear, or for the given rounds. If it
// is heading for an equilibrium that the survey lacks, that is added.
func (s *subject) try(ctx context.Context, p *procedure, start []float64, rounds int, found *survey) (*Trial, error) {
	trial := &Trial{Stability: linearStability(p, linearization{}), Remaining: number.Undefined()}
	if found.index(s, start) >= 0 || s.check(start) != nil {
		start = s.nudged(start)
		trial.Start = start
	}
	var c *course
	for known := -1; known < len(found.equilibria); {
		known = len(found.equilibria)
		goals := make([]goal, known)
		for i, e := range found.equilibria {
			goals[i] = goal{e.X, arrival * min(distance(start, e.X), s.scaleAt(e.X), 1)}
		}
		var err error
		if c, err = s.follow(ctx, p, start, rounds, goals); err != nil {
			return nil, err
		}
		if c.stop == Budget && found.open {
			x, err := s.equilibriumFrom(ctx, c.last())
			if err != nil {
				return nil, err
			}
			found.add(s, x)
		}
	}
	trial.Stop, trial.Period, trial.Rounds, trial.end = c.stop, c.period, c.rounds, c.last()
	if c.why != nil {
		trial.Why = c.why.Error()
	}
	for i, point := range c.points[1:] {
		trial.Moves = append(trial.Moves, distance(point.Mean, c.points[i].Mean))
	}
	for _, e := range found.equilibria {
		if trial.nearest == nil || distance(trial.end, e.X) < distance(trial.end, trial.nearest) {
			trial.nearest, trial.Remaining = e.X, number.Float(distance(trial.end, e.X)/distance(start, e.X))
		}
	}
	if trial.nearest != nil {
		for _, point := range c.points[3*len(c.points)/4:] {
			trial.worst = max(trial.worst, distance(point.Mean, trial.nearest)/distance(start, trial.nearest))
		}
	}
	return trial, nil
}

// describe completes a trial of a procedure, once the equilibria have been judged.
func (s *subject) describe(ctx context.Context, t *Trial, p *procedure, found *survey) (err error) {
	if i := found.index(s, t.nearest); i >= 0 {
		e := &found.equilibria[i]
		t.Cost, t.Stability = &Cost{e.Risk, e.ExcessRisk}, e.retraining
		if p != s.retrainer {
			t.Stability, err = s.stability(ctx, p, e)
		}
	}
	return err
}
