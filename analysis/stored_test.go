package analysis_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/analysis"
)

// opensWhole requires a stored document to be read, and written again, with
// nothing lost.
func opensWhole[T any](t *testing.T, path string) {
	t.Helper()
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	var document T
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&document))
	written, err := json.Marshal(document)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(written))
}

func TestStoredDocumentsOpenWhole(t *testing.T) {
	opensWhole[analysis.Analysis](t, "testdata/analysis.json")
	opensWhole[analysis.Simulation](t, "testdata/simulation.json")
	opensWhole[analysis.AuditResult](t, "testdata/audit.json")
}
