package props_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/check/checktest"
	"github.com/loopcheck/loopcheck/props"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

func TestClaims(t *testing.T) { checktest.Run(t, props.All()...) }

func TestFaults(t *testing.T) { checktest.Faults(t, props.All()...) }

func FuzzClaims(f *testing.F) { checktest.Fuzz(f, props.All()...) }

func TestEveryClaimIsExplainedAndAbleToFail(t *testing.T) {
	claims := props.All()
	require.NoError(t, check.Validate(claims))
	for _, claim := range claims {
		info := claim.Describe()
		for _, field := range []string{info.Title, info.Statement, info.Source, string(info.Origin)} {
			assert.NotEmpty(t, field, info.ID)
		}
		if !info.False {
			assert.NotEmpty(t, claim.PlantedFaults(), "%s has no planted fault", info.ID)
		}
		if info.CorrectedBy != "" {
			_, err := check.Find(claims, info.CorrectedBy)
			assert.NoError(t, err, info.ID)
		}
	}
}

func TestEveryGuaranteeIsAClaimAndIsFuzzed(t *testing.T) {
	table, err := check.Select(props.All(), "guarantee-table*")
	require.NoError(t, err)
	result, err := check.Verify(t.Context(), table, check.Config{Seed: 1})
	require.NoError(t, err)
	compared := map[string]bool{}
	for _, claim := range result.Claims {
		for _, bound := range claim.Bounds {
			compared[bound.Name] = true
		}
	}
	for _, g := range theory.Guarantees() {
		_, err := check.Find(props.All(), g.ID)
		require.NoError(t, err)
		assert.Subset(t, sim.MethodNames(), slices.Concat(g.Methods, g.Inner), g.ID)
		assert.Equal(t, g.HasCurve(), compared[g.ID], g.ID)
	}
}
