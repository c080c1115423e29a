package prove

import (
	"encoding/json"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
)

type referenceCase struct {
	ID, Kind        string
	Method          linear.Definition
	Constants       map[string]*big.Rat
	Regularizer     bool
	Steps, History  int
	Start, Quantity certificate.Quantity
	Relaxation      certificate.Level
	Rate            *big.Rat
	Value, Attained float64
	Tight           bool
}

func (c referenceCase) question() Question {
	setting := certificate.Setting{Method: c.Method, Values: c.Constants, Regularized: c.Regularizer}
	return Question{Setting: setting, Steps: c.Steps, Of: c.Quantity, From: c.Start, Start: one}
}

func eachReference(t *testing.T, test func(*testing.T, referenceCase)) {
	var file struct{ Cases []referenceCase }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "reference/proofs.json"), &file))
	require.NotEmpty(t, file.Cases)
	for _, c := range file.Cases {
		t.Run(c.ID, func(t *testing.T) { test(t, c) })
	}
}

func TestEachRelaxationMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, c referenceCase) {
		q := c.question()
		m, err := q.Compile()
		require.NoError(t, err)
		descent := certificate.Descent{Of: c.Quantity, History: c.History, Level: c.Relaxation}
		switch c.Kind {
		case "finite":
			h := q.horizon(m)
			h.Level = c.Relaxation
			b, err := upperBound(t.Context(), m, h)
			require.NoError(t, err)
			assert.InEpsilon(t, c.Value, float(b.upper), 1e-6)
		case "rate":
			proof, err := leastRate(t.Context(), m, descent, 0)
			require.NoError(t, err)
			require.NotNil(t, proof)
			assert.InDelta(t, c.Value, float(proof.Rate), 1e-6)
		default:
			l, err := noisySearch(m, descent)
			require.NoError(t, err)
			proof, err := l.heaviest(t.Context(), c.Rate)
			require.NoError(t, err)
			require.NotNil(t, proof)
			floor, err := proof.Floor()
			require.NoError(t, err)
			assert.InEpsilon(t, c.Value, float(floor), 1e-6)
		}
	})
}

func TestAnswersLieBetweenTheReferenceBounds(t *testing.T) {
	eachReference(t, func(t *testing.T, c referenceCase) {
		a, err := Ask(t.Context(), c.question())
		require.NoError(t, err)
		require.NotNil(t, a.Certificate)
		if c.Kind == "floor" {
			assert.LessOrEqual(t, float64(a.Floor), c.Value*(1+1e-5))
		} else {
			assert.LessOrEqual(t, float64(a.Upper), c.Value*(1+1e-5))
			assert.GreaterOrEqual(t, float64(a.Lower), c.Attained*(1-1e-5))
			assert.True(t, a.Tight || !c.Tight)
		}

		text, err := json.Marshal(a.Certificate)
		require.NoError(t, err)
		var stored certificate.Certificate
		require.NoError(t, json.Unmarshal(text, &stored))
		_, err = stored.Check()
		require.NoError(t, err)

		lowered := stored.Upper
		if c.Kind == "floor" {
			lowered = stored.Floor
		}
		lowered.Mul(lowered, big.NewRat(9999, 10000))
		_, err = stored.Check()
		assert.ErrorIs(t, err, certificate.ErrInvalid)
	})
}
