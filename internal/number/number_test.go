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
