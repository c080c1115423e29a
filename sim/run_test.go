package sim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/sim"
)

func chase() sim.Run {
	return sim.Run{
		Problem: sim.ChasingTheMean(0.25), Method: sim.SG{}, Schedule: sim.Decaying{Scale: 1, Offset: 4},
		Start: []float64{3, -1}, Steps: 20, Replicas: 777, Seed: 5, Equilibrium: []float64{0, 0}, Mean: true, Gap: true,
	}
}

func simulate(t *testing.T, run sim.Run) *sim.Result {
	t.Helper()
	result, err := sim.Simulate(t.Context(), run)
	require.NoError(t, err)
	return result
}

func TestResultDependsOnTheSeedAlone(t *testing.T) {
	run := chase()
	run.Paths, run.Workers = true, 1
	want := simulate(t, run)
	run.Workers = 3
	assert.Equal(t, want, simulate(t, run))
	run.Seed++
	assert.NotEqual(t, want.Last(), simulate(t, run).Last())
}

func TestPointsAverageTheReplicas(t *testing.T) {
	run := chase()
	run.Paths, run.Problem.Map = true, plainMap{run.Problem.Map.(sim.FiniteMap)}
	run.Problem.Risk, _ = chase().Problem.Population()
	run.Workers = 1 // the risk has scratch memory
	result := simulate(t, run)
	require.Len(t, result.Replicas, run.Replicas)
	mean, dist2, gap, distinct := make([]float64, 2), 0.0, 0.0, map[float64]bool{}
	for _, replica := range result.Replicas {
		require.Len(t, replica.Path, run.Steps+1)
		require.Equal(t, replica.X, replica.Path[run.Steps])
		floats.AddScaled(mean, 1/float64(run.Replicas), replica.X)
		dist2 += replica.Dist2 / float64(run.Replicas)
		gap += replica.Gap / float64(run.Replicas)
		distinct[replica.Dist2] = true
	}
	last := result.Last()
	assert.InDeltaSlice(t, append(mean, dist2, gap), append(last.Mean, last.Dist2, last.Gap), 1e-13)
	assert.Len(t, distinct, run.Replicas, "replicas must not share a stream")
}

func TestThinningKeepsTheSamePoints(t *testing.T) {
	run := chase()
	all := simulate(t, run).Points
	run.Every = 8
	assert.Equal(t, []sim.Point{all[0], all[8], all[16], all[20]}, simulate(t, run).Points)
	run.At = []int{0, 3, 3, 7, 99}
	assert.Equal(t, []sim.Point{all[0], all[3], all[7], all[20]}, simulate(t, run).Points)
}

func TestSamplesAndDeploymentsAreCounted(t *testing.T) {
	staged := sim.Staged{{Step: 1}, {Step: 0.1, Deployments: 2, Inner: 3}, {Step: 0.05, Deployments: 1, Inner: 7}}
	for _, test := range []struct {
		method   sim.Method
		schedule sim.Schedule
		samples  int
	}{
		{sim.SG{}, staged, 4},
		{sim.Inexact{Inner: sim.SG{}}, staged, 20},
		{sim.Inexact{Inner: sim.FTRL{Alpha: 2}, Steps: 5}, nil, 20},
		{sim.Inexact{Inner: sim.RGD{}, Steps: 5}, sim.ScheduleFunc(func(int) float64 { return 0.1 }), 0},
	} {
		run := chase()
		run.Method, run.Schedule, run.Steps = test.method, test.schedule, 4
		last := simulate(t, run).Last()
		assert.Equal(t, []int{test.samples, 4}, []int{last.Samples, last.Deployments})
	}
}

func TestDivergenceIsAResult(t *testing.T) {
	for _, every := range []int{1, 1 << 40} {
		run := chase()
		run.Schedule, run.Every, run.Steps, run.Paths = sim.Constant(100), every, min(1000*every, 1<<40), true
		result := simulate(t, run)
		assert.True(t, result.Diverged)
		assert.Less(t, result.Last().T, 50)
		assert.Len(t, result.Replicas[700].Path, len(result.Points))
	}
}

// shifted moves a vector by (3, −7).
func shifted(v []float64) []float64 { return []float64{v[0] + 3, v[1] - 7} }

func TestMovingTheProblemChangesNoError(t *testing.T) {
	zero, lower, upper := []float64{0, 0}, []float64{-0.5, -2}, []float64{3, 0.5}
	hessian, feedback, scale := [][]float64{{2, 1}, {1, 3}}, [][]float64{{0, 0.25}, {0.25, 0}}, [][]float64{{1}, {2}}
	centered, moved := chase(), chase()
	centered.Problem = sim.Problem{
		Loss: sim.Quadratic{Hessian: hessian}, Map: sim.Location{Feedback: feedback, Scale: scale},
		Regularizer: sim.Penalty{L1: 0.1, Ridge: 1, Lower: lower, Upper: upper, Radius: 3.2},
	}
	moved.Problem = sim.Problem{
		Loss: sim.Quadratic{Hessian: hessian, Offset: 100}, Map: sim.Location{Mean: []float64{4.75, -7.75}, Feedback: feedback, Scale: scale},
		Regularizer: sim.Penalty{
			L1: 0.1, Ridge: 1, Origin: shifted(zero), Lower: shifted(lower), Upper: shifted(upper), Center: shifted(zero), Radius: 3.2,
		},
	}
	moved.Start, moved.Replicas, centered.Replicas = shifted(centered.Start), 20, 20
	var err error
	moved.Equilibrium, err = moved.Problem.Equilibrium(t.Context(), nil)
	require.NoError(t, err)
	require.Equal(t, shifted(zero), moved.Equilibrium)
	for _, name := range slices.DeleteFunc(sim.MethodNames(), func(name string) bool { return name == "clipped" || name == "derivative-free" }) {
		centered.Method, err = sim.NewMethod(name, centered.Problem, sim.Options{Constants: &chasing})
		require.NoError(t, err)
		moved.Method = centered.Method
		want, got := simulate(t, centered).Last(), simulate(t, moved).Last()
		assert.InDeltaSlice(t, []float64{want.Dist2, want.Gap}, []float64{got.Dist2, got.Gap}, 1e-12, name)
	}
}

var chasing, _ = sim.ChasingTheMean(0.25).Constants()

func TestAStartAtTheEquilibriumStaysThere(t *testing.T) {
	p := scalarProblem(0, 0.25)
	p.Regularizer = sim.Penalty{Ridge: 1}
	for _, name := range equilibriumMethods() {
		method, err := sim.NewMethod(name, p, sim.Options{Average: true})
		require.NoError(t, err)
		last := simulate(t, sim.Run{
			Problem: p, Method: method, Schedule: sim.Constant(2), Start: []float64{0}, Steps: 3, Equilibrium: []float64{0}, Gap: true,
		}).Last()
		assert.Equal(t, []float64{0, 0}, []float64{last.Dist2, last.Gap}, name)
	}
}

// straying is a rule whose vectors have the wrong lengths.
type straying struct{}

func (straying) Update(_ sim.Problem, s *sim.State, _ []float64, _ float64) { s.X = s.X[:1] }
func (straying) Query(*sim.State, float64) []float64                        { return make([]float64, 3) }

func TestBadRunsAreRefused(t *testing.T) {
	type run = sim.Run
	identity, atoms := [][]float64{{1, 0}, {0, 1}}, [][]float64{{1, 0}}
	withMap := func(m sim.Map) func(*run) { return func(r *run) { r.Problem.Map = m } }
	withLoss := func(l sim.Loss) func(*run) { return func(r *run) { r.Problem.Loss = l } }
	withPenalty := func(p sim.Penalty) func(*run) { return func(r *run) { r.Problem.Regularizer = p } }
	for message, change := range map[string]func(*run){
		"needs a loss":                          withLoss(nil),
		"the Hessian is not symmetric":          withLoss(sim.Quadratic{Hessian: [][]float64{{1, 2}, {3, 4}}}),
		"row 2 of the Hessian has length 1":     withLoss(sim.Quadratic{Hessian: [][]float64{{1, 2}, {3}}}),
		"need 0 < alpha <= L":                   withLoss(sim.NonQuadratic{Alpha: 2, L: 1}),
		"sharpness is 0":                        withLoss(sim.NonQuadratic{Alpha: 1, L: 1}),
		"(features, then label) has length 2":   withLoss(sim.Logistic{}),
		"decisions of length 0":                 withMap(sim.Location{}),
		"entry 1 of the mean is NaN":            withMap(sim.Location{Feedback: identity, Mean: []float64{math.NaN(), 0}}),
		"the noise's scale has 1 rows":          withMap(sim.Location{Feedback: identity, Scale: atoms}),
		"2 degrees of freedom":                  withMap(sim.Location{Feedback: identity, Scale: identity, Noise: sim.Student{Degrees: 2}}),
		"the noise's weights sum to 0":          withMap(sim.Location{Feedback: identity, Scale: identity, Noise: sim.Discrete{}}),
		"hold -1, want probabilities":           withMap(sim.Reweighted{Atoms: atoms, From: []float64{-1}}),
		"lacks its probability":                 withMap(sim.Bernoulli{}),
		"l1 is -1":                              withPenalty(sim.Penalty{L1: -1}),
		"the box is empty: coordinate 2":        withPenalty(sim.Penalty{Lower: []float64{0, 1}, Upper: []float64{0, 0}}),
		"the box and the ball do not overlap":   withPenalty(sim.Penalty{Lower: []float64{1, 1}, Radius: 1}),
		"the start has length 1, want 2":        func(r *run) { r.Start = []float64{1} },
		"the equilibrium has length 1, want 2":  func(r *run) { r.Equilibrium = []float64{1} },
		"and a distribution map":                withMap((*sim.Strategic)(nil)),
		"lacks its mean":                        withMap(sim.Normal{Mean: sim.ResponseFunc(nil)}),
		"the rule is missing":                   func(r *run) { r.Method = sim.RuleFunc(nil) },
		"rule is missing":                       func(r *run) { r.Method = sim.PerReplica(nil) },
		"the rule left has length 1, want 2":    func(r *run) { r.Method = sim.RuleFunc(straying{}.Update) },
		"query has length 3, want 2":            func(r *run) { r.Method = sim.PerReplica(straying{}) },
		"weight is a nil function":              func(r *run) { r.Method = sim.Averaged{Method: sim.SG{}, Weight: sim.Geometric(nil)} },
		"schedule is a nil function":            func(r *run) { r.Schedule = sim.ScheduleFunc(nil) },
		"stage 0 has -3 deployments":            func(r *run) { r.Schedule = sim.Staged{{Step: 1, Deployments: -3}} },
		"Workers = -1":                          func(r *run) { r.Workers = -1 },
		"to record are negative":                func(r *run) { r.At = []int{-1} },
		"need ridge > 0":                        func(r *run) { r.Method, r.Problem.Regularizer = sim.DualAveraging{}, &sim.Penalty{L1: 1} },
		"no method":                             func(r *run) { r.Method = nil },
		"the inner method is missing":           func(r *run) { r.Method = sim.Inexact{} },
		"must be the outermost method":          func(r *run) { r.Method = sim.Averaged{Method: sim.Inexact{Inner: sim.SG{}}} },
		"no schedule":                           func(r *run) { r.Schedule = nil },
		"need eta > 0, but eta = -1":            func(r *run) { r.Schedule = sim.Constant(-1) },
		"none may be negative":                  func(r *run) { r.Steps = -1 },
		"not in ascending order":                func(r *run) { r.At = []int{2, 1} },
		"over the limit of 536870912; record f": func(r *run) { r.Steps = math.MaxInt },
	} {
		r := chase()
		change(&r)
		_, err := sim.Simulate(t.Context(), r)
		assert.ErrorContains(t, err, message)
	}
}

func TestBadArgumentsNeitherPanicNorHang(t *testing.T) {
	p, short, point := sim.ChasingTheMean(0.5), []float64{1}, []float64{1, 1}
	assert.Zero(t, sim.Problem{}.Dim())
	_, err := sim.Problem{}.Population()
	require.ErrorContains(t, err, "needs a loss")
	_, err = sim.Problem{Loss: p.Loss, Map: sim.Echo{Dim: -1}}.Equilibrium(t.Context(), nil)
	require.ErrorContains(t, err, "decisions of length -1")
	_, err = sim.Step(p, sim.FTRL{Alpha: 1}, sim.State{X: point, Steps: -1}, point, 1)
	require.ErrorContains(t, err, "has taken -1 steps")

	gap, err := p.Gap([]float64{0, 0})
	require.NoError(t, err)
	difference, err := p.Difference()
	require.NoError(t, err)
	farApart := sim.Reweighted{Atoms: [][]float64{{-1e200}, {1e200}}, From: []float64{0, 1}, To: []float64{1, 0}, Share: sim.Ramp{Slope: short}}
	for i, v := range []float64{gap(short), difference(point, point, nil), farApart.W1([]float64{0}, short)} {
		assert.True(t, math.IsNaN(v), i)
	}
}
