package cli_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/cli"
)

func TestEditedCounterexampleIsKept(t *testing.T) {
	out := t.TempDir()
	saved := func() []string {
		runForFinding(t, falseClaim("c"), "verify", "--seed", "1", "--out", out)
		paths, err := filepath.Glob(filepath.Join(out, "counterexamples", "*"))
		require.NoError(t, err)
		return paths
	}
	first := saved()
	require.Equal(t, first, saved(), "the same finding is stored once")
	require.NoError(t, os.WriteFile(first[0], []byte("edited"), 0o666))
	assert.Len(t, saved(), 2)
	assert.Len(t, saved(), 2)
	content, err := os.ReadFile(first[0])
	require.NoError(t, err)
	assert.Equal(t, "edited", string(content))
}

func TestRunsAtOnceLeaveTheFilesOfOne(t *testing.T) {
	out := t.TempDir()
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err)
		return content
	}
	for range 10 {
		var runs sync.WaitGroup
		for _, steps := range []string{"3", "4"} {
			runs.Go(func() {
				args := []string{"simulate", "example:chasing-the-mean", "--method", "sg", "--replicas", "1", "--steps", steps, "--seed", "77" + steps, "--out", out}
				assert.Zero(t, cli.Run(t.Context(), args, io.Discard, t.Output()))
			})
		}
		runs.Wait()
		var result struct{ Seed int }
		require.NoError(t, json.Unmarshal(read("result.json"), &result))
		assert.Equal(t, 2+result.Seed%10, strings.Count(string(read("trace.csv")), "\n"), "a header, the start and the steps")
		for _, name := range []string{"report.html", "summary.md"} {
			assert.Contains(t, string(read(name)), "seed "+strconv.Itoa(result.Seed))
		}
	}
}
