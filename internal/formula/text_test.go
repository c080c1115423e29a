package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextParsesToTheSameFormula(t *testing.T) {
	scope, at := NewScope("x", "y"), map[string]float64{"x": 0.3, "y": 1.7}
	for _, typed := range []string{
		"1/(x*(y + 3))", "-x^2 - -2", "2^x^y", "x^-2/0.1", "x < 1 and not (y > 2) ? min(x, y, 1e-3) : pi", "ceil(y) % 3 + e^x + log2(y)", "(x > 0)*y",
	} {
		e, err := Parse(typed, scope)
		require.NoError(t, err)
		text, ok := e.Text()
		require.True(t, ok, typed)
		again, err := Parse(text, scope)
		require.NoError(t, err, text)
		assert.InDelta(t, e.At(at), again.At(at), 0, text)
	}
}
