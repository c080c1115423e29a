package props_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/check/checktest"
	"github.com/loopcheck/loopcheck/props"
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
