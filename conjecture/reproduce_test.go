package conjecture_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

const (
	plane   = `"dim":2,"alpha":2,"kappa":3,"rho":0.3,"distance":1,"heading":[1,-2],"eta":0.1,"steps":3,`
	line    = `"dim":1,"alpha":2,"rho":0.3,"distance":1,"eta":0.1,"steps":3,`
	curved  = `"family":"non-quadratic","sharpness":2`
	weights = `"weights":[1,2,0],"reweights":[0,1,3],"share":0.4,"sigma2":2`
)

// The formulas of a counterexample must give the run that its problem gives.
func TestTypedScenariosAreTheSameProblem(t *testing.T) {
	for _, c := range []struct{ subject, instance string }{
		{"non-quadratic rgd", plane + curved + `,"axes":[30],"turns":[70],"bend":[0.2,-0.1]`},
		{"non-quadratic prox-point", plane + curved + `,"huber":true`},
		{"reweighted rgd", plane + weights + `,"family":"reweighted","axes":[30],"atoms":[[-1,0],[0,1],[1,1]],"slope":[1,2]`},
		{"logistic rgd", plane + `"family":"logistic","ball":1,"atoms":[[-1,0.5],[0.3,1]],"labels":[1,-1]`},
		{"non-quadratic sg", line + curved + `,"kappa":3,"sigma2":2,"noise":"gaussian"`},
		{"quadratic clipped", line + `"family":"quadratic","kappa":1,"sigma2":2,"noise":"discrete","atoms":[[-1],[0],[3]],"weights":[1,2,0.5]`},
		{"reweighted sg", line + weights + `,"family":"reweighted","kappa":1,"atoms":[[-1],[0],[1]]`},
		{"logistic sg", line + `"family":"logistic","kappa":3,"ball":1,"atoms":[[-1],[0.3],[0.7]],"labels":[1,-1,1]`},
	} {
		t.Run(c.subject, func(t *testing.T) {
			s, err := compile(t, define(c.subject, "", "dist2 <= 0")).Scenario(check.Counterexample{Instance: json.RawMessage("{" + c.instance + "}")})
			require.NoError(t, err)
			model, err := symbolic.New(*s.Typed)
			require.NoError(t, err)
			typed := model.Problem()
			typed.Regularizer = s.Problem.Regularizer

			replicas, tolerance := 1, 1e-9
			if s.Sampled {
				replicas, tolerance = 1<<15, 0.02 // over five standard errors of the difference
			}
			end := func(p sim.Problem) sim.Point {
				method, err := sim.NewMethod(s.Method, p, sim.Options{})
				require.NoError(t, err)
				result, err := sim.Simulate(t.Context(), sim.Run{
					Problem: p, Method: method, Schedule: sim.Constant(s.Eta), Start: s.Start, Steps: s.Steps,
					Replicas: replicas, Equilibrium: s.Start, Mean: true,
				})
				require.NoError(t, err)
				return result.Last()
			}
			want, got := end(s.Problem), end(typed)
			assert.InDeltaSlice(t, want.Mean, got.Mean, tolerance)
			assert.InEpsilon(t, want.Dist2, got.Dist2, 3*tolerance)
		})
	}
}

func TestScenariosWithoutAProblemFile(t *testing.T) {
	for _, c := range []struct{ subject, bound, instance, want string }{
		{"flow rgd", "s <= 0", "", "does not run flows"},
		{"non-quadratic asg", "gap <= 0", plane + curved, "exact constants"},
		{"non-quadratic sg average", "gap <= 0", plane + curved, "exact constants"},
		{"non-quadratic sg", "gap <= 0", plane + curved + `,"sigma2":1,"noise":"gaussian"`, "only one dimension"},
	} {
		_, err := compile(t, define(c.subject, "", c.bound)).Scenario(check.Counterexample{Instance: json.RawMessage("{" + c.instance + "}")})
		require.ErrorIs(t, err, errors.ErrUnsupported)
		assert.ErrorContains(t, err, c.want)
	}
}
