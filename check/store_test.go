package check_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

func saved(t *testing.T, claim check.Checker, tighten float64) (path string, stored *check.Counterexample) {
	t.Helper()
	result := verify(t, check.Config{Tighten: tighten}, claim)
	require.NoError(t, result.SaveCounterexamples(t.TempDir()))
	path = string(result.Claims[0].Path)
	stored, err := check.LoadCounterexample(path)
	require.NoError(t, err)
	return path, stored
}

func TestCounterexampleOutlivesItsGenerator(t *testing.T) {
	claim := decayClaim("c", 1)
	_, stored := saved(t, claim, 0.9)
	claim.Family = func(d *check.Draw) decay { d.Bool("one more"); return decays(d) }

	replayed, err := check.Replay(claim, *stored)
	require.NoError(t, err)
	assert.JSONEq(t, document(t, stored), document(t, replayed.Failure))

	stored.Tighten = 0
	replayed, err = check.Replay(claim, *stored)
	require.NoError(t, err)
	assert.Nil(t, replayed.Failure)
}

func TestSampledCounterexampleReplays(t *testing.T) {
	claim := noisyClaim("noisy", 0.6)
	_, stored := saved(t, claim, 1)
	replayed, err := check.Replay(claim, *stored)
	require.NoError(t, err)
	assert.Equal(t, stored.Message, replayed.Failure.Message)
}

func TestReplayRefuses(t *testing.T) {
	for instance, want := range map[string]string{
		`null`:                              "no instance",
		`{"rat": 0.5}`:                      `unknown field "rat"`,
		`{"rate": "a"}`:                     "does not fit",
		`{"RATE": 2, "start": [1]}`:         "need rate < 1, but rate = 2",
		`{"rate": null, "start": [1]}`:      "instance.rate is null",
		`{"start": [1]}`:                    "instance.rate is missing",
		`{"rate": 0.5, "start": [1, null]}`: "instance.start[1] is null",
	} {
		_, err := check.Replay(decayClaim("c", 1), check.Counterexample{Instance: json.RawMessage(instance)})
		assert.ErrorContains(t, err, want)
	}
}

func validateFamily[I any](family check.Family[I]) error {
	return check.Validate([]check.Checker{&check.Claim[I]{
		Info: check.Info{ID: "c", Evidence: check.Exact}, Family: family, Run: func(*check.Pass, I) error { return nil },
	}})
}

func TestInstanceThatJSONWouldLoseIsRefused(t *testing.T) {
	type stage struct{ eta float64 }
	type plan struct {
		decay
		Stages []*stage
		When   time.Time
	}
	require.ErrorContains(t, validateFamily(func(d *check.Draw) stage { return stage{d.Range("eta", 0, 1)} }), "field eta is not exported")
	require.ErrorContains(t, validateFamily(func(*check.Draw) plan { return plan{Stages: []*stage{nil, {1}}} }), "field Stages.eta is")
	assert.NoError(t, validateFamily(func(d *check.Draw) plan { return plan{decays(d), []*stage{{}}, time.Unix(1, 0)} }))
}

func TestHostileIDStaysInTheFolder(t *testing.T) {
	for _, id := range []string{"../../x", `..\x`, "/etc/x", "..", "<script>]]>|=1+1"} {
		dir := t.TempDir()
		path, err := (&check.Counterexample{Claim: id}).Save(dir)
		require.NoError(t, err)
		assert.Equal(t, dir, filepath.Dir(path))
		assert.Regexp(t, `^[a-z0-9-]+\.json$`, filepath.Base(path))
	}
}

func TestCorpusIsReplayedFirst(t *testing.T) {
	claim := rareClaim()
	path, stored := saved(t, claim, 1)
	corpus, err := check.LoadCorpus(filepath.Dir(path), []check.Checker{claim})
	require.NoError(t, err)

	result := verify(t, check.Config{Cases: 1, Corpus: corpus}, claim, decayClaim("other", 1))
	assert.Equal(t, check.Violated, result.Claims[0].Status)
	assert.Equal(t, stored.Seed, result.Claims[0].Failure.Seed)
	assert.Equal(t, []int{1, 0}, []int{result.Claims[0].Replayed, result.Claims[1].Replayed})

	_, err = check.LoadCorpus(filepath.Dir(path), nil)
	assert.ErrorContains(t, err, `no claim has the id "rare"`)
}

func TestCorpusOfAConjecture(t *testing.T) {
	claim := decayClaim("c", 1)
	claim.Definition = "first draft"
	dir := t.TempDir()
	_, err := (&check.Counterexample{Format: check.Format, Claim: "c", Instance: json.RawMessage(`{"rate": 2, "start": [1]}`), Definition: claim.Definition}).Save(dir)
	require.NoError(t, err)
	_, err = check.LoadCorpus(dir, []check.Checker{claim})
	require.ErrorContains(t, err, "need rate < 1")

	claim.Definition = "amended"
	for _, claims := range [][]check.Checker{{claim}, nil} {
		corpus, err := check.LoadCorpus(dir, claims)
		require.NoError(t, err)
		assert.Empty(t, corpus, "what is not replayed must not be counted")
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "result.json:1: not valid JSON",
		"{\n\"format\": 1,\n\"cla":              "result.json:3: not valid JSON, or cut short",
		`{"format": 2, "new": true}`:            "has format 2",
		`{"seed": 1}`:                           `no "format"`,
		`{"format": 1}`:                         `no "claims"`,
		"{\"format\": 1,\n\"seed\": \"a\"}":     `result.json:2: not a result of loopcheck verify: "seed" cannot be a string`,
		`{"format": 1, "stop": "cycle"}`:        `unknown field "stop"`,
		`{"format": 1, "claims": [{}]}`:         `claim 1 has no "id"`,
		`{"format": 1, "claims": [{"id":"a"}]}`: "unknown status",
		`{"format": 1, "claims": [{"id": "a", "status": "violated"}]}`: "disagree",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "result.json"), []byte(content), 0o666))
		_, err := check.LoadResult(dir)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzStoredFiles(f *testing.F) {
	f.Add(`{"format": 1, "claim": "c", "instance": {"rate": 0.5, "start": [1]}, "tighten": 0.9}`)
	f.Add(`{"format": 1, "shard": {"index": 1, "count": 1}, "claims": [{"id": "a", "status": "held", "worst_ratio": null}]}`)
	dir := f.TempDir()
	path := filepath.Join(dir, "result.json")
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		if stored, err := check.LoadCounterexample(path); err != nil {
			assert.ErrorContains(t, err, path)
		} else if replayed, err := check.Replay(decayClaim("c", 1), *stored); err == nil {
			assert.NotNil(t, replayed.Witness)
		}
		if result, err := check.LoadResult(dir); err != nil {
			assert.ErrorContains(t, err, path)
		} else if merged, err := check.Merge([]check.Part{{Result: result}}); err == nil {
			assert.Len(t, merged.Claims, len(result.Claims))
		}
	})
}
