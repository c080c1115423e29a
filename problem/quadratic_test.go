package problem_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/problem"
)

// Two prices, and one demand that falls with their sum.
const sharedDemand = `[quadratic]
hessian = [[2, 0], [0, 2]]
coupling = [[1], [1]]
outcome_hessian = [[0]]
outcome_slope = [2]
feedback = [[-1, -1]]
mean = [10]
`

func TestGeneralQuadratic(t *testing.T) {
	p, err := problem.Parse("p.toml", []byte(sharedDemand))
	require.NoError(t, err)
	source, err := problem.Format(p.Problem)
	require.NoError(t, err)
	again, err := problem.Parse("p.toml", source)
	require.NoError(t, err)
	assert.Equal(t, p.Loss, again.Loss)

	equilibrium, err := p.Equilibrium(t.Context(), nil)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{2.5, 2.5}, equilibrium, 1e-9)
	optimum, err := p.Optimum(t.Context(), equilibrium)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{2, 2}, optimum, 1e-9)
}

func TestGeneralQuadraticShapes(t *testing.T) {
	const head = "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[0, 0], [0, 0]]\n"
	for rest, want := range map[string]string{
		"coupling = [[1], [1]]":                          "row 1 has 1 entries, but the matrix must be 2 by 2",
		"coupling = [[1], [1]]\noutcome_hessian = [[0]]": "has 2 rows, but outcome_hessian has 1",
		"outcome_hessian = [[0, 1], [0, 0]]":             "outcome_hessian: the Hessian is not symmetric",
		"outcome_slope = [1]":                            "has 1 entries, but an outcome has 2",
	} {
		_, err := problem.Parse("p.toml", []byte(head+rest))
		assert.ErrorContains(t, err, want)
	}
}
