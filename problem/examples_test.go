package problem

import (
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExamplesHaveTheirKnownEquilibria(t *testing.T) {
	equilibria := map[string][]float64{
		"example:adversarial":         {2.001563},
		"example:adversarial-flipped": {0.340299},
		"example:bernoulli":           {0.227360},
		"example:chasing-the-mean":    {0, 0},
		"example:hahn":                {0, 0},
		"example:ring":                {0, 0},
	}
	require.Len(t, Examples(), len(equilibria))
	for _, name := range Examples() {
		p, err := Load(name)
		require.NoError(t, err)
		found, err := p.Equilibrium(t.Context(), equilibria[name])
		require.NoError(t, err)
		assert.InDeltaSlice(t, equilibria[name], found, 1e-6, name)
	}
	_, err := Load("example:nothing")
	assert.ErrorContains(t, err, "the examples are example:adversarial")
}

func ExampleLoad() {
	p, err := Load("example:chasing-the-mean")
	if err != nil {
		log.Fatal(err)
	}
	constants, err := p.Constants()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Kind, p.Dim(), constants.Rho())
	// Output: quadratic 2 0.5
}
