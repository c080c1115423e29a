package exact_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

type referenceInstance struct {
	Name                                  string
	H, A, S                               [][]float64
	Mu, X0, Equilibrium                   []float64
	Ridge, Eta, Alpha, L, Gb, Rho, Sigma2 float64
	Dist2                                 float64           `json:"dist2_0"`
	Gap                                   float64           `json:"gap_0"`
	Retraining                            map[int][]float64 `json:"repeated_minimization"`
	Methods                               map[string]referenceMethod
}

type referenceMethod struct {
	Mean       map[int][]float64
	Dist2, Gap map[int]float64
	Scheduled  []referencePlan
}

type referencePlan struct {
	Eps              float64
	Metric           string
	StageEta         []float64 `json:"stage_eta"`
	StageLength      []int     `json:"stage_length"`
	StageInner       []int     `json:"stage_inner"`
	TotalSamples     int       `json:"total_samples"`
	TotalDeployments int       `json:"total_deployments"`
	FirstSamples     int       `json:"first_samples"`
	FirstDeployments int       `json:"first_deployments"`
	SampleBound      float64   `json:"N_bound"`
	DeploymentBound  float64   `json:"deployment_bound"`
	FinalError       float64   `json:"final_error"`
}

func assertClose(t *testing.T, want, got []float64, what ...any) {
	t.Helper()
	require.Len(t, got, len(want), what...)
	for i := range want {
		assert.InDelta(t, want[i], got[i], 1e-9*math.Abs(want[i])+1e-12, what...)
	}
}

func TestReferenceValues(t *testing.T) {
	data := sharedtest.Read(t, "reference/stochastic.json")
	var reference struct{ Instances []referenceInstance }
	require.NoError(t, json.Unmarshal(data, &reference))
	require.NotEmpty(t, reference.Instances)
	for _, in := range reference.Instances {
		t.Run(in.Name, func(t *testing.T) { checkInstance(t, in) })
	}
}

func checkInstance(t *testing.T, in referenceInstance) {
	scale, err := sim.Root(in.S)
	require.NoError(t, err)
	p := sim.Problem{
		Loss:        sim.Quadratic{Hessian: in.H},
		Map:         sim.Location{Mean: in.Mu, Feedback: in.A, Scale: scale},
		Regularizer: sim.Penalty{Ridge: in.Ridge},
	}
	c, err := p.Constants()
	require.NoError(t, err)
	assertClose(t, []float64{in.Alpha, in.L, in.Gb, in.Rho, in.Sigma2}, []float64{c.Alpha, c.L, c.GammaBeta, c.Rho(), c.Sigma2})

	solved, err := p.Equilibrium(t.Context(), in.X0)
	require.NoError(t, err)
	assertClose(t, in.Equilibrium, solved)
	equilibrium, err := exact.Equilibrium(p)
	require.NoError(t, err)
	assertClose(t, in.Equilibrium, equilibrium)

	run := sim.Run{
		Problem: p, Method: sim.RepeatedMinimization{}, Schedule: sim.Constant(in.Eta), Start: in.X0, Steps: 1000,
		Equilibrium: equilibrium, Mean: true, Gap: true,
	}
	for _, simulate := range routes {
		result, err := simulate(t.Context(), run)
		require.NoError(t, err)
		assertClose(t, []float64{in.Dist2, in.Gap}, []float64{result.Points[0].Dist2, result.Points[0].Gap})
		for step, want := range in.Retraining {
			assertClose(t, want, result.Points[step].Mean, "retraining step %d", step)
		}
	}
	for name, want := range in.Methods {
		t.Run(name, func(t *testing.T) {
			run.Method = referenceMethodNamed(t, name, p)
			checkTables(t, run, want)
			for _, plan := range want.Scheduled {
				checkPlan(t, run, c, theory.Start{Distance2: in.Dist2, Gap: in.Gap}, plan)
			}
		})
	}
}

func referenceMethodNamed(t *testing.T, name string, p sim.Problem) sim.Method {
	name, average := strings.CutSuffix(strings.Replace(name, "spp", "stochastic-prox-point", 1), "_averaged")
	options := sim.Options{Average: average, InnerSteps: 5}
	if inner, ok := strings.CutPrefix(name, "irm_"); ok {
		name, options.Inner = "inexact-rm", inner
	}
	method, err := sim.NewMethod(name, p, options)
	require.NoError(t, err)
	return method
}

func checkTables(t *testing.T, run sim.Run, want referenceMethod) {
	moments, err := exact.Simulate(t.Context(), run)
	require.NoError(t, err)
	noiseless := run
	location := run.Problem.Map.(sim.Location)
	location.Scale = nil
	noiseless.Problem.Map = location
	iterates, err := sim.Simulate(t.Context(), noiseless)
	require.NoError(t, err)

	require.NotEmpty(t, want.Mean)
	for step, mean := range want.Mean {
		run.Steps, run.Every = step, step
		composed, err := exact.Simulate(t.Context(), run)
		require.NoError(t, err)
		for _, got := range []sim.Point{moments.Points[step], composed.Last()} {
			assertClose(t, mean, got.Mean, "step %d", step)
			assertClose(t, []float64{want.Dist2[step], want.Gap[step]}, []float64{got.Dist2, got.Gap}, "step %d", step)
		}
		assertClose(t, mean, iterates.Points[step].Mean, "noise-free step %d", step)
	}
}

func planFor(m sim.Method, c theory.Constants, start theory.Start, target float64) (theory.Plan, error) {
	planner := theory.ModelDistancePlan
	switch outer := m.(type) {
	case sim.ASG:
		return theory.AcceleratedPlan(c, start, target)
	case sim.Averaged:
		m, planner = outer.Method, theory.ModelGapPlan
	case sim.Inexact:
		m, planner = outer.Inner, theory.InexactDistancePlan
	}
	model, _ := sim.ModelOf(m, c)
	return planner(c, model, start, target)
}

func checkPlan(t *testing.T, run sim.Run, c theory.Constants, start theory.Start, want referencePlan) {
	plan, err := planFor(run.Method, c, start, want.Eps)
	require.NoError(t, err)
	require.Len(t, plan.Schedule, len(want.StageEta))
	for k, stage := range plan.Schedule {
		assertClose(t, want.StageEta[k:k+1], []float64{stage.Step})
		assert.Equal(t, want.StageLength[k], stage.Deployments)
		if want.StageInner != nil {
			assert.Equal(t, want.StageInner[k], stage.Inner)
		}
	}

	run.Schedule, run.Steps = sim.Staged(plan.Schedule), plan.Schedule.Deployments()
	result, err := exact.Simulate(t.Context(), run)
	require.NoError(t, err)
	run.Every = run.Steps
	composed, err := exact.Simulate(t.Context(), run)
	require.NoError(t, err)
	metric := func(p sim.Point) float64 { return map[string]float64{"dist2": p.Dist2, "gap": p.Gap}[want.Metric] }
	assertClose(t, []float64{want.SampleBound, want.FinalError, want.FinalError},
		[]float64{plan.SampleBound, metric(result.Last()), metric(composed.Last())})

	first := result.Points[slices.IndexFunc(result.Points, func(p sim.Point) bool { return metric(p) <= want.Eps })]
	assert.Equal(t, want.FirstSamples, first.Samples)
	assert.Equal(t, want.TotalSamples, composed.Last().Samples)
	if want.StageInner != nil {
		assert.Equal(t, want.FirstDeployments, first.Deployments)
		assert.Equal(t, want.TotalDeployments, composed.Last().Deployments)
		assertClose(t, []float64{want.DeploymentBound}, []float64{plan.DeploymentBound})
	}
}
