package number_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/number"
)

func TestUndefinedIsNull(t *testing.T) {
	content, err := json.Marshal(number.Floats([]float64{0.1, math.NaN(), math.Inf(-1)}))
	require.NoError(t, err)
	assert.JSONEq(t, "[0.1, null, null]", string(content))

	var read []number.Float
	require.NoError(t, json.Unmarshal(content, &read))
	assert.Equal(t, number.Float(0.1), read[0])
	assert.False(t, read[1].Defined())
}

func TestFloatIsSpelledAsAFloat64(t *testing.T) {
	for _, v := range []float64{0, -1.5, 1e-6, 9.9e-7, -1e-10, 5e-324, 1e20, 1e21, 1.25e300} {
		want, err := json.Marshal(v)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(number.Float(v).Append(nil)))
	}
}
