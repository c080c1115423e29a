package sim_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
)

// The shape of the Hessian and the parts of the penalty select different fast
// paths. Each must retrace the run that plain types take on the same samples.
func TestFastPathsRetraceThePlainRun(t *testing.T) {
	for seed := range 240 {
		m := newMaker(seed)
		hessian := dense.Scalar(m.dim, 2).ToRows()
		switch seed % 4 {
		case 1:
			for i := range hessian {
				hessian[i][i] = m.decades(-1, 0.5)
			}
		case 2:
			hessian = m.quadratic(1, 1.2).Hessian
		case 3:
			hessian = m.quadratic(0.1, 30).Hessian
		}
		penalty := m.penalty(1, 1)
		if seed%3 == 0 && penalty.Lower == nil {
			penalty.Center = nil
		}
		fast := sim.Problem{
			Loss:        sim.Quadratic{Hessian: hessian},
			Map:         sim.Location{Mean: m.vector(1), Feedback: m.rows(m.dim, 0.01), Scale: m.rows(m.dim, 1)},
			Regularizer: penalty,
		}
		slow := sim.Problem{Loss: plainLoss{fast.Loss}, Map: fast.Map, Regularizer: plainRegularizer{penalty}}
		equilibrium, err := fast.Equilibrium(t.Context(), nil)
		require.NoError(t, err)
		gap, err := fast.Gap(equilibrium)
		require.NoError(t, err)

		for _, method := range []sim.Method{sim.SG{}, sim.StochasticProxPoint{}} {
			run := sim.Run{
				Problem: slow, Method: method, Schedule: sim.Decaying{Scale: m.decades(-1, 1), Offset: 2},
				Start: m.vector(1), Steps: 3, Replicas: []int{1, 11, 40}[seed%7%3], Finals: true,
			}
			want, err := sim.Simulate(t.Context(), run)
			require.NoError(t, err)
			run.Problem, run.Equilibrium, run.Gap = fast, equilibrium, true
			got, err := sim.Simulate(t.Context(), run)
			require.NoError(t, err)

			where := fmt.Sprintf("%T, seed %d", method, seed)
			require.Equal(t, penalty.Contains(run.Start), !math.IsInf(got.Points[0].Gap, 1), where)
			for k, replica := range got.Replicas {
				require.InDeltaSlice(t, want.Replicas[k].X, replica.X, 1e-9, where)
				require.InDelta(t, gap(replica.X), replica.Gap, 1e-12*(1+replica.Gap), where)
			}
		}
	}
}
