package check_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

// mixed returns claims that hold, fail early, fail late, sample, and are only worked.
func mixed() []check.Checker {
	tight, worked := decayClaim("tight", 1), decayClaim("worked", 1)
	tight.Tight, worked.Tight = []string{"distance"}, []string{"distance"}
	worked.Family, worked.Worked = nil, []decay{{0.5, []float64{1}}}
	return []check.Checker{tight, decayClaim("false", 0.99), rareClaim(), noisyClaim("noisy", 1), noisyClaim("noisy-false", 0.6), worked}
}

func document[T any](t *testing.T, v T) string {
	t.Helper()
	content, err := json.Marshal(v)
	require.NoError(t, err)
	return string(content)
}

func TestWorkersAndOrderDoNotMatter(t *testing.T) {
	config := check.Config{Seed: 7, Cases: 1100, Workers: 1, Faults: true}
	want := verify(t, config, mixed()...)
	require.Equal(t, check.Violated, want.Claims[4].Status)

	config.Workers = 5
	claims := mixed()
	slices.Reverse(claims)
	got := verify(t, config, claims...)
	slices.Reverse(got.Claims)
	assert.Equal(t, document(t, want), document(t, got))

	config.Seed++
	assert.NotEqual(t, document(t, want.Claims[0]), document(t, verify(t, config, mixed()...).Claims[0]))
}

func shards(t *testing.T, config check.Config, count int) []check.Part {
	t.Helper()
	var parts []check.Part
	for index := count; index >= 1; index-- {
		config.Shard = check.Shard{Index: index, Count: count}
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "result.json"), []byte(document(t, verify(t, config, mixed()...))), 0o666))
		result, err := check.LoadResult(dir)
		require.NoError(t, err)
		parts = append(parts, check.Part{Name: "part " + config.Shard.String(), Result: result})
	}
	return parts
}

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	for seed, count := range []int{1, 3, 3, 7} {
		config := check.Config{Seed: uint64(seed), Cases: 1100, Faults: true}
		merged, err := check.Merge(shards(t, config, count))
		require.NoError(t, err)
		for i := range merged.Claims {
			merged.Claims[i].Path = ""
		}
		assert.JSONEq(t, document(t, verify(t, config, mixed()...)), document(t, merged))
	}
}

func TestMergeRefuses(t *testing.T) {
	parts := shards(t, check.Config{Cases: 10}, 2)
	edited := func(edit func(*check.Result)) []check.Part {
		result := *parts[1].Result
		edit(&result)
		return []check.Part{parts[0], {Name: "other", Result: &result}}
	}
	for want, parts := range map[string][]check.Part{
		"no shards":                  nil,
		"shard 1/2 is missing":       parts[:1],
		"shard 2/2 is repeated":      {parts[0], parts[1], parts[0]},
		"other is a whole run":       edited(func(r *check.Result) { r.Shard = check.Shard{} }),
		"they are shards 2/2 and":    edited(func(r *check.Result) { r.Shard.Count = 3 }),
		"their seeds are 0 and 5":    edited(func(r *check.Result) { r.Seed = 5 }),
		"asked for 10 and 20 cases":  edited(func(r *check.Result) { r.Cases = 20 }),
		"only one had a time budget": edited(func(r *check.Result) { r.Budgeted = true }),
		"tightened by 1 and 0.9":     edited(func(r *check.Result) { r.Tighten = 0.9 }),
		"only one ran the faults":    edited(func(r *check.Result) { r.Faults = []check.FaultResult{} }),
		"their claims differ":        edited(func(r *check.Result) { r.Claims = r.Claims[1:] }),
	} {
		_, err := check.Merge(parts)
		assert.ErrorContains(t, err, want)
	}
}

func TestBudgetOnlyPicksTheCases(t *testing.T) {
	budgeted := verify(t, check.Config{Seed: 3, Budget: 20 * time.Millisecond}, mixed()...)
	require.Positive(t, budgeted.Cases)
	repeated := verify(t, check.Config{Seed: 3, Cases: budgeted.Cases}, mixed()...)
	assert.Equal(t, document(t, repeated.Claims), document(t, budgeted.Claims))
}

func TestInterruptedRunKeepsFinishedBatches(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := check.Verify(ctx, mixed(), check.Config{Cases: math.MaxInt32, Workers: 1, Progress: func(float64) { cancel() }})
	require.NoError(t, err)
	assert.Equal(t, check.Interrupted, result.Verdict())
	assert.Equal(t, check.BatchSize, result.Claims[0].Cases)
	assert.Equal(t, "only 0 cases were run", result.Claims[1].WhyInconclusive())
}

func TestInterruptedRunLeavesLongCasesAndKeepsTheirViolations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, failed := make(chan struct{}), false
		defer close(stuck)
		claims := []check.Checker{
			scalarClaim("stuck", func(*check.Pass, float64) error { <-stuck; return nil }),
			decayClaim("quick", 1),
			scalarClaim("stuck-simplifying", func(p *check.Pass, _ float64) error {
				if failed {
					<-stuck
				}
				failed = true
				p.Bound("half", 0).AtMost(check.NoStep, 2, 1)
				return nil
			}),
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		result, err := check.Verify(ctx, claims, check.Config{Cases: 10, Workers: 2})
		require.NoError(t, err)
		assert.True(t, result.Incomplete)
		for i, want := range []check.Status{check.Inconclusive, check.Held, check.Violated} {
			assert.Equal(t, want, result.Claims[i].Status, result.Claims[i].ID)
		}
	})
}

func TestVerifyRefuses(t *testing.T) {
	edited := func(edit func(*check.Claim[decay])) []check.Checker {
		claim := decayClaim("c", 1)
		edit(claim)
		return []check.Checker{claim}
	}
	for want, claims := range map[string][]check.Checker{
		"no ID":                   edited(func(c *check.Claim[decay]) { c.ID = "" }),
		"no Run":                  edited(func(c *check.Claim[decay]) { c.Run = nil }),
		"its Evidence":            edited(func(c *check.Claim[decay]) { c.Evidence = "" }),
		"no Family":               edited(func(c *check.Claim[decay]) { c.Family = nil }),
		"both a Family and a Gen": edited(func(c *check.Claim[decay]) { c.Gen = c.Family.Generator() }),
		"one of its faults":       edited(func(c *check.Claim[decay]) { c.Faults = make([]check.Fault[decay], 1) }),
		`"c" is used twice`:       {decayClaim("c", 1), decayClaim("c", 1)},
		"at most 1000":            make([]check.Checker, 1001),
	} {
		_, err := check.Verify(t.Context(), claims, check.Config{})
		assert.ErrorContains(t, err, want)
	}
	for want, config := range map[string]check.Config{
		"negative":    {Cases: -1},
		"not both":    {Cases: 1, Budget: 1},
		"is NaN":      {Tighten: math.NaN()},
		"1 <= I <= N": {Shard: check.Shard{Index: 0, Count: 3}},
	} {
		_, err := check.Verify(t.Context(), mixed(), config)
		assert.ErrorContains(t, err, want)
	}
}

func TestParseShard(t *testing.T) {
	shard, err := check.ParseShard("2/3")
	require.NoError(t, err)
	assert.Equal(t, check.Shard{Index: 2, Count: 3}, shard)
	for _, text := range []string{"", "2", "0/0", "0/3", "4/3", "a/b", "1/2/3"} {
		_, err := check.ParseShard(text)
		assert.Error(t, err, text)
	}
}

func TestSelect(t *testing.T) {
	claims := []check.Checker{decayClaim("thm1", 1), decayClaim("thm1/as-printed", 1), decayClaim("rate[2]", 1)}
	for pattern, want := range map[string][]check.Checker{"thm1": claims[:1], "thm*": claims[:2], "*/as-printed": claims[1:2], "rate[2]": claims[2:]} {
		got, err := check.Select(claims, pattern)
		require.NoError(t, err)
		assert.Equal(t, want, got, pattern)
	}
	for pattern, want := range map[string]string{"thm2": `did you mean "thm1"`, "printed": "the pattern '*printed*'", "[": "syntax error"} {
		_, err := check.Select(claims, "thm1", pattern)
		assert.ErrorContains(t, err, want)
	}
}

func TestAViolationOutranksAnInterruption(t *testing.T) {
	result := check.Result{Incomplete: true, Claims: []check.ClaimResult{{Status: check.Inconclusive}}}
	assert.Equal(t, check.Interrupted, result.Verdict())
	result.Claims = append(result.Claims, check.ClaimResult{Status: check.Violated})
	assert.Equal(t, check.Finding, result.Verdict())
}
