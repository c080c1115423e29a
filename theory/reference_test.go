package theory_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/theory"
)

type referenceInstance struct {
	Name                        string
	Alpha, L, GB, Sigma2, Ridge float64
	Distance2                   float64 `json:"dist2_0"`
	Gap                         float64 `json:"gap_0"`
	Methods                     map[string]struct{ Scheduled []referencePlan }
}

type referencePlan struct {
	Eps             float64
	Steps           []float64 `json:"stage_eta"`
	Lengths         []int     `json:"stage_length"`
	Inner           []int     `json:"stage_inner"`
	Samples         int       `json:"total_samples"`
	Deployments     int       `json:"total_deployments"`
	SampleBound     float64   `json:"N_bound"`
	DeploymentBound float64   `json:"deployment_bound"`
}

func (r referenceInstance) plan(method string, target float64) (theory.Plan, error) {
	c := theory.Constants{Alpha: r.Alpha, L: r.L, GammaBeta: r.GB, Sigma2: r.Sigma2, Lambda: r.Ridge}
	start := theory.Start{Distance2: r.Distance2, Gap: r.Gap}
	model := theory.GradientModel(c)
	if strings.Contains(method, "spp") {
		model = theory.ProxPointModel(c)
	}
	switch method {
	case "sg", "spp":
		return theory.ModelDistancePlan(c, model, start, target)
	case "sg_averaged", "spp_averaged":
		return theory.ModelGapPlan(c, model, start, target)
	case "irm_sg", "irm_spp":
		return theory.InexactDistancePlan(c, model, start, target)
	case "asg":
		return theory.AcceleratedPlan(c, start, target)
	}
	return theory.Plan{}, fmt.Errorf("unknown method %q", method)
}

func TestPlansMatchTheReference(t *testing.T) {
	data, err := os.ReadFile(sharedtest.Path(t, "reference/stochastic.json"))
	require.NoError(t, err)
	var reference struct{ Instances []referenceInstance }
	require.NoError(t, json.Unmarshal(data, &reference))

	compared := 0
	for _, instance := range reference.Instances {
		for method, results := range instance.Methods {
			for _, want := range results.Scheduled {
				compared++
				t.Run(fmt.Sprint(instance.Name, "/", method, "/", want.Eps), func(t *testing.T) {
					plan, err := instance.plan(method, want.Eps)
					require.NoError(t, err)
					want.compare(t, plan)
				})
			}
		}
	}
	require.Positive(t, compared)
	t.Logf("compared %d plans", compared)
}

func (want referencePlan) compare(t *testing.T, plan theory.Plan) {
	t.Helper()
	require.Len(t, plan.Schedule, len(want.Steps))
	for k, stage := range plan.Schedule {
		assert.InEpsilon(t, want.Steps[k], stage.Step, 1e-12)
		assert.Equal(t, want.Lengths[k], stage.Deployments)
		if want.Inner != nil {
			assert.Equal(t, want.Inner[k], stage.Inner)
		}
	}
	assert.Equal(t, want.Samples, plan.Schedule.Samples())
	assert.InEpsilon(t, want.SampleBound, plan.SampleBound, 1e-9)
	if want.Inner != nil {
		assert.Equal(t, want.Deployments, plan.Schedule.Deployments())
		assert.InEpsilon(t, want.DeploymentBound, plan.DeploymentBound, 1e-9)
	}
}
