package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

// seeks reports whether the procedure aims at the optimum rather than an equilibrium.
func (p *procedure) seeks() bool {
	_, seeks := p.plain.(sim.Seeker)
	return seeks
}

// chooseSeekingSteps gives a method that seeks the optimum its usual steps, or
// if the schedule is named, the first of them.
func (s *subject) chooseSeekingSteps(p *procedure, start []float64, whole bool) error {
	seeker := p.plain.(sim.Seeker)
	least, most := s.riskCurvature(start, seeker.Probe())
	if !(most > 0 && numeric.Finite(most)) {
		return fmt.Errorf("the performative risk of %s has no curvature from which to choose a step size; give one", s.Name)
	}
	p.schedule = seeker.Steps(least, most)
	p.Step = p.schedule.From(0).Step
	if !whole {
		return s.chooseSteps(p)
	}
	if decaying, ok := p.schedule.(sim.Decaying); ok {
		p.Schedule = Schedule(fmt.Sprintf("%.6g/(t + %g)", decaying.Scale, decaying.Offset-1))
	} else if !s.noiseless(seeker) {
		// A constant step stays noisy. It is kept through the probes and until the start is
		// mostly forgotten, and then falls like 4/(least·t).
		first, kept := p.Step, float64(s.Dim())+math.Round(4*most/least)
		p.schedule = sim.ScheduleFunc(func(t int) float64 { return first * min(1, kept/float64(t+1)) })
		p.Schedule = Schedule(fmt.Sprintf("%.6g*min(1, %g/t)", first, kept))
	}
	return nil
}

// riskCurvature returns the extremes of the performative risk's curvature. Unless
// that is constant, the least is measured at the optimum, where it sets the rate,
// and the most on the way there, where it limits the step.
func (s *subject) riskCurvature(start []float64, probe float64) (least, most float64) {
	end := start
	if best, _ := s.findOptimum(); best != nil {
		end = best.X
	}
	if hessian, constant := s.RiskHessian(); constant {
		least, most = spectrum.Extremes(dense.FromRows(hessian))
		most = max(most, -least)
	} else {
		x := make([]float64, len(start))
		for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
			vec.Combine(x, 1-share, start, share, end)
			if low, high := spectrum.Extremes(s.riskHessian(x, probe/16)); numeric.AllFinite(low, high) {
				least, most = low, max(most, high, -low)
			}
		}
	}
	// Where the risk is straight or concave, the optimum lies on a boundary, and its fall sets the scale.
	if length2 := vec.SquaredDistance(start, end); length2 > 0 && !(least > 1e-6*most) {
		most = max(most, 2*(s.totalRisk(start)-s.totalRisk(end))/length2)
	}
	if !(least > 1e-6*most) {
		least = most
	}
	return least, most
}

// riskHessian takes second differences of the performative risk.
func (s *subject) riskHessian(x []float64, h float64) dense.Matrix {
	hessian := dense.Scalar(len(x), s.penalty.Ridge)
	at := func(i, j int, di, dj float64) float64 {
		y := slices.Clone(x)
		y[i] += di
		y[j] += dj
		return s.risk.Value(y, y)
	}
	for i := range x {
		for j := range i + 1 {
			hessian.Row(i)[j] += (at(i, j, h, h) - at(i, j, h, -h) - at(i, j, -h, h) + at(i, j, -h, -h)) / (4 * h * h)
			hessian.Row(j)[i] = hessian.Row(i)[j]
		}
	}
	return hessian
}

// measureOptimum adds dist2_opt and excess_risk to a run, and returns the optimum.
// On data that takes many passes, so there it waits to be wanted.
func (s *subject) measureOptimum(run *sim.Run, wanted bool) (*Optimum, error) {
	if !wanted && s.Data != nil {
		return nil, nil
	}
	best, err := s.findOptimum()
	if best == nil {
		return nil, err
	}
	run.Metrics = []sim.Metric{sim.DistanceMetric(best.X)}
	if run.Gap { // which costs as much
		run.Metrics = append(run.Metrics, s.ExcessRisk(best.X))
	}
	return best, nil
}

// A Seeking is a trial of a method that seeks the optimum, with its default settings.
type Seeking struct {
	Method     string       `json:"method"`
	Steps      int          `json:"steps"`
	Replicas   int          `json:"replicas"`
	ExcessRisk number.Float `json:"excess_risk"` // its mean at the end
}

// seekBetter returns a method that gives up far less risk than the best stable
// equilibrium does, or nil if that gives up next to none or no trial does better.
func (s *subject) seekBetter(ctx context.Context, a *Analysis) (*Seeking, error) {
	const steps, mostCoordinates = 2000, 32
	lost := math.Inf(1)
	attracted := slices.ContainsFunc(a.Equilibria, func(e Equilibrium) bool { return e.Attracting })
	for _, e := range a.Equilibria {
		if e.Attracting == attracted {
			lost = min(lost, float64(e.ExcessRisk))
		}
	}
	if s.Data != nil || s.Dim() > mostCoordinates || !numeric.Finite(lost) || lost <= 1e-3*math.Abs(float64(a.Optimum.Risk)) {
		return nil, nil
	}
	s.findOptimum = func() (*Optimum, error) { return a.Optimum, nil }
	var better *Seeking
	for _, name := range sim.MethodNames() {
		p, err := s.newProcedure(Setup{Method: name}, a.Start)
		if err != nil || !p.seeks() {
			continue
		}
		trial := &Seeking{Method: name, Steps: steps, Replicas: max(32/s.Dim(), 8)}
		result, err := sim.Simulate(ctx, sim.Run{
			Problem: s.Problem.Problem, Method: p.method, Schedule: p.schedule, Start: a.Start,
			Steps: steps, Every: steps, Replicas: trial.Replicas, Metrics: []sim.Metric{s.ExcessRisk(a.Optimum.X)},
		})
		if err != nil || result.Diverged {
			continue
		}
		trial.ExcessRisk = number.Float(max(result.Last().Values[0], 0))
		if float64(trial.ExcessRisk) < lost/2 && (better == nil || trial.ExcessRisk < better.ExcessRisk) {
			better = trial
		}
	}
	return better, ctx.Err()
}
