package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/audit"
	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/props"
)

// format1 holds what users may have stored. Never renew these files: a change
// that breaks them needs a new format and a migration.
const format1 = "testdata/format1"

// opensWhole requires a stored document to be read, and written again, with
// nothing lost.
func opensWhole[T any](t *testing.T, name string) {
	t.Helper()
	stored, err := os.ReadFile(filepath.Join(format1, name))
	require.NoError(t, err)
	var document T
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&document), name)
	written, err := json.Marshal(document)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(written), name)
}

func TestStoredResultsOpenWhole(t *testing.T) {
	opensWhole[check.Result](t, "verify/result.json")
	opensWhole[analysis.Analysis](t, "analysis.json")
	opensWhole[analysis.Simulation](t, "simulation.json")
	opensWhole[audit.Result](t, "audit.json")
	opensWhole[basin.Result](t, "basins.json")
	opensWhole[gate.Comparison](t, "compare.json")
	opensWhole[struct {
		Format int           `json:"format"`
		Counts []bench.Count `json:"counts"`
	}](t, "bench.json")

	_, err := check.LoadResult(filepath.Join(format1, "verify"))
	assert.NoError(t, err)
}

// Most were found with --tighten 0.01, so that every claim with a ratio has one.
func TestStoredCounterexamplesStillFail(t *testing.T) {
	claims := props.All()
	corpus, err := check.LoadCorpus(filepath.Join(format1, "counterexamples"), claims)
	require.NoError(t, err)
	require.NotEmpty(t, corpus)
	for _, stored := range corpus {
		claim, err := check.Find(claims, stored.Claim)
		require.NoError(t, err)
		replayed, err := check.Replay(claim, stored)
		require.NoError(t, err)
		if assert.NotNil(t, replayed.Failure, stored.Claim) {
			assert.NotNil(t, replayed.Failure.Violation, stored.Claim)
			assert.JSONEq(t, string(stored.Instance), string(replayed.Failure.Instance))
		}
	}
}

func TestStoredBaselineOpensWhole(t *testing.T) {
	baseline, err := gate.ReadFile(filepath.Join(format1, "baseline.txt"))
	require.NoError(t, err)
	require.Len(t, baseline.Series, 6, "two workloads in three units")
	for _, series := range baseline.Series {
		assert.True(t, baseline.Exact(series.Unit), series.Unit)
	}
}
