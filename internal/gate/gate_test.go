package gate

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const exact = "Unit calls assume=exact better=lower\n"

// runs returns n result lines whose values rise from center in steps of 0.1%.
func runs(n int, name string, center float64, unit string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "Benchmark%s 100 %g %s\n", name, center*(1+float64(i)/1000), unit)
	}
	return lines.String()
}

func compare(t *testing.T, before, after string) *Comparison {
	t.Helper()
	a, err := parse("old.txt", []byte(before))
	require.NoError(t, err)
	b, err := parse("new.txt", []byte(after))
	require.NoError(t, err)
	c, err := Compare(a, b, DefaultLimits)
	require.NoError(t, err)
	return c
}

func TestCompare(t *testing.T) {
	tests := []struct {
		name          string
		before, after string
		verdict       Verdict
		outcomes      []Outcome
		reason        string
	}{
		{"count doubles in one run", "BenchmarkA 1 1000 samples\n", "BenchmarkA 1 2000 samples\n", Fail, []Outcome{Regressed}, ""},
		{"count rises by one", exact + "BenchmarkA 1 1000000 calls\n", "BenchmarkA 1 1000001 calls\n", Fail, []Outcome{Regressed}, ""},
		{"count rises from zero", "BenchmarkA 1 0 samples\n", "BenchmarkA 1 1 samples\n", Fail, []Outcome{Regressed}, ""},
		{"count stays zero", "BenchmarkA 1 0 samples\n", "BenchmarkA 1 0 samples\n", Pass, []Outcome{Unchanged}, ""},
		{"count falls", "BenchmarkA 1 10 samples\n", "BenchmarkA 1 9 samples\n", Pass, []Outcome{Improved}, ""},
		{"one run of a count rises", "BenchmarkA 1 9 samples\n", "BenchmarkA 1 9 samples\nBenchmarkA 1 9 samples\nBenchmarkA 1 10 samples\n", Fail, []Outcome{Regressed}, ""},
		{"higher is better", "Unit hits assume=exact better=higher\nBenchmarkA 1 9 hits\n", "BenchmarkA 1 8 hits\n", Fail, []Outcome{Regressed}, ""},
		{"benchmark goes missing", "BenchmarkA 1 100 samples\nBenchmarkB 1 10000 samples\n", "BenchmarkA 1 100 samples\n", Fail, []Outcome{Unchanged, Missing}, ""},
		{"count goes missing", "BenchmarkA 1 100 samples 3 deployments\n", "BenchmarkA 1 100 samples\n", Fail, []Outcome{Unchanged, Missing}, ""},
		{"benchmark is added", "BenchmarkA 1 1 samples\n", "BenchmarkB 1 1 samples\nBenchmarkA 1 1 samples\n", Pass, []Outcome{Unchanged, Added}, ""},
		{"-benchmem left off", "BenchmarkA 1 1 samples 8 B/op\n", "BenchmarkA 1 1 samples\n", Undecided, []Outcome{Unchanged, NotJudged}, "does not measure B/op"},
		{"nothing in common", "BenchmarkA 1 1 samples\n", "BenchmarkB 1 1 samples\n", Undecided, []Outcome{Missing, Added}, "nothing to compare"},
		{"slower", runs(5, "A", 100, "ns/op"), runs(5, "A", 120, "ns/op"), Fail, []Outcome{Regressed}, ""},
		{"slower per step", runs(5, "A", 100, "ns/step"), runs(5, "A", 120, "ns/step"), Fail, []Outcome{Regressed}, ""},
		{"lower throughput", runs(5, "A", 100, "cases/s"), runs(5, "A", 80, "cases/s"), Fail, []Outcome{Regressed}, ""},
		{"faster", runs(10, "A", 100, "ns/op"), runs(10, "A", 50, "ns/op"), Pass, []Outcome{Improved}, ""},
		{"significant but small", runs(10, "A", 100, "ns/op"), runs(10, "A", 105, "ns/op"), Pass, []Outcome{Unchanged}, ""},
		{"large but not significant", runs(3, "A", 100, "ns/op") + runs(2, "A", 200, "ns/op"), runs(2, "A", 99, "ns/op") + runs(3, "A", 199, "ns/op"), Pass, []Outcome{Unchanged}, ""},
		{"too few runs", runs(4, "A", 100, "ns/op"), runs(4, "A", 900, "ns/op"), Undecided, []Outcome{TooFewRuns}, "4 and 4 cannot reach"},
		{"unknown direction", runs(9, "A", 1, "checksum"), runs(9, "A", 2, "checksum"), Undecided, []Outcome{NotJudged}, "better=lower"},
		{"another cpu", "cpu: X\nBenchmarkA 1 5 ns/op 7 samples\n", "cpu: Y\nBenchmarkA 1 50 ns/op 7 samples\n", Undecided, []Outcome{NotJudged, Unchanged}, "cpu lines differ"},
		{"another cpu, more samples", "cpu: X\nBenchmarkA 1 5 ns/op 7 samples\n", "cpu: Y\nBenchmarkA 1 5 ns/op 8 samples\n", Fail, []Outcome{NotJudged, Regressed}, "cpu lines differ"},
		{"another cpu, only timings", "cpu: X\n" + runs(9, "A", 1, "ns/op"), "cpu: Y\n" + runs(9, "A", 1, "ns/op"), Undecided, []Outcome{NotJudged}, "cpu lines differ"},
		{"another cpu, equal allocations", "cpu: X\n" + runs(9, "A", 1, "ns/op 1 allocs/op"), "cpu: Y\n" + runs(9, "A", 95, "ns/op 1 allocs/op"), Undecided, []Outcome{NotJudged, Unchanged}, "cpu lines differ"},
		{"only new timings", "BenchmarkA 1 7 samples\n", "BenchmarkA 1 7 samples 5 ns/op\n", Undecided, []Outcome{Unchanged, Added}, "no timing was judged"},
		{"lowercase name", exact + "BenchmarkA 1 1 calls\nBenchmarkserver_text 1 1 calls\n", "BenchmarkA 1 1 calls\nBenchmarkserver_text 1 9 calls\n", Fail, []Outcome{Unchanged, Regressed}, ""},
		{"prose with a number", "BenchmarkA 1 1 samples\n", "Benchmarking 3 caches\nBenchmarkA 1 1 samples\n", Pass, []Outcome{Unchanged}, ""},
		{"NaN in a unit that is only shown", "BenchmarkA 1 1 samples 2 score\n", "BenchmarkA 1 1 samples NaN score\n", Pass, []Outcome{Unchanged, NotJudged}, "new.txt:1: BenchmarkA measured NaN score"},
		{"NaN beside a regression", "BenchmarkA 1 1 samples NaN score\n", "BenchmarkA 1 2 samples 2 score\n", Fail, []Outcome{Regressed, NotJudged}, "old.txt:1"},
		{"infinite count", "BenchmarkA 1 1 samples 2 deployments\n", "BenchmarkA 1 +Inf samples 2 deployments\n", Undecided, []Outcome{NotJudged, Unchanged}, "measured +Inf samples"},
		{"another GOMAXPROCS", "BenchmarkA-8 1 1 samples\n", "BenchmarkA-2 1 1 samples\n", Pass, []Outcome{Unchanged}, ""},
		{"name ends like a suffix", "BenchmarkA/eps=1e-3 1 1 samples\n", "BenchmarkA/eps=1e-3-2 1 1 samples\n", Pass, []Outcome{Unchanged}, ""},
		{"-cpu 1,2", "BenchmarkA 1 1 samples\nBenchmarkA-2 1 5 samples\n", "BenchmarkA 1 2 samples\nBenchmarkA-2 1 5 samples\n", Fail, []Outcome{Regressed, Unchanged}, ""},
		{"-cpu 1,2 after the default", "BenchmarkA-2 1 5 samples\n", "BenchmarkA 1 1 samples\nBenchmarkA-2 1 6 samples\n", Fail, []Outcome{Regressed, Added}, ""},
		{"the default after -cpu 1,2", "BenchmarkA 1 1 samples\nBenchmarkA-2 1 5 samples\n", "BenchmarkA-2 1 5 samples\n", Fail, []Outcome{Missing, Unchanged}, ""},
		{"new benchmark fails", "BenchmarkA 1 1 samples\n", "BenchmarkA 1 1 samples\n--- FAIL: BenchmarkB\nFAIL\n", Undecided, []Outcome{Unchanged}, "new.txt:2: go test failed: --- FAIL: BenchmarkB"},
		{"new package does not build", "BenchmarkA 1 1 samples\n", "BenchmarkA 1 1 samples\nFAIL\tp [build failed]\n", Undecided, []Outcome{Unchanged}, "FAIL p [build failed]"},
		{"failure is mended", "BenchmarkA 1 1 samples\n--- FAIL: BenchmarkB\n", "BenchmarkA 1 1 samples\n", Pass, []Outcome{Unchanged}, ""},
		{"one name in two packages", "pkg: a\nBenchmarkA 1 1 samples\npkg: b\nBenchmarkA 1 5 samples\n", "pkg: a\nBenchmarkA 1 2 samples\npkg: b\nBenchmarkA 1 5 samples\n", Fail, []Outcome{Regressed, Unchanged}, ""},
		{"header cut off", "pkg: a\nBenchmarkA 1 1 samples\n", "Benchmarking it now\nBenchmarkA 1 1 samples\n", Pass, []Outcome{Unchanged}, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := compare(t, tt.before, tt.after)
			var outcomes []Outcome
			for _, row := range c.Rows {
				outcomes = append(outcomes, row.Outcome)
			}
			assert.Equal(t, tt.verdict, c.Verdict)
			assert.Equal(t, tt.outcomes, outcomes)
			assert.Contains(t, strings.Join(c.Reasons, "\n"), tt.reason)
		})
	}
}

func TestNoiseRaisesNoAlarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	night := func() string {
		var lines strings.Builder
		for i := range 20 * 10 {
			fmt.Fprintf(&lines, "BenchmarkN%d 1 %g ns/op\n", i%20, 100+3*random.NormFloat64())
		}
		return lines.String()
	}
	for range 20 {
		assert.Equal(t, Pass, compare(t, night(), night()).Verdict)
	}
}

func TestCompareRefusesBadLimits(t *testing.T) {
	_, err := Compare(&File{}, &File{}, Limits{Alpha: 2})
	assert.ErrorContains(t, err, "alpha is 2")
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bench.txt")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestReadFileFromAnyShell(t *testing.T) {
	const clean = "pkg: p\nBenchmarkA-2 \t 1\t 250 ns/op\t 7 samples\nPASS\n"
	want, err := ReadFile(write(t, clean))
	require.NoError(t, err)
	require.Len(t, want.Series, 2)
	assert.InEpsilon(t, 250e-9, want.Series[0].Values[0], 1e-12)

	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, content := range []string{windows, powerShell, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r"), "Results\n\n" + clean, strings.ReplaceAll(clean, "\n", "  \n")} {
		got, err := ReadFile(write(t, content))
		require.NoError(t, err)
		assert.Equal(t, want.Series, got.Series)
	}
}

func TestReadFileNamesTheFault(t *testing.T) {
	for content, want := range map[string]string{
		"":                                "bench.txt: no benchmark results",
		"PASS\nok  \tp\t0.1s\n":           "bench.txt: no benchmark results",
		"\nBenchmarkA 1 1,5 ns/op\n":      "bench.txt:2: parsing measurement",
		"BenchmarkA-2 \t--- FAIL: oops\n": "bench.txt:1: parsing iteration count",
		"--- FAIL: BenchmarkA\n":          "bench.txt:1: go test failed: --- FAIL: BenchmarkA",
		"Benchmarksize 1 1,5 B\n":         "bench.txt:1: parsing measurement",
		strings.Repeat("x", 1<<17):        "bench.txt:0: bufio.Scanner: token too long",
	} {
		_, err := ReadFile(write(t, content))
		assert.ErrorContains(t, err, want)
	}
	_, err := ReadFile("absent.txt")
	assert.ErrorContains(t, err, "absent.txt")
}

func FuzzCompare(f *testing.F) {
	f.Add(exact+"pkg: a\ncpu: b\nBenchmarkA-2 1 5 calls\n", runs(6, "A/n=1-8", 3, "ns/op"))
	f.Add(runs(6, "A", 3, "ns/op"), runs(6, "A", 4, "ns/op"))
	f.Fuzz(func(t *testing.T, before, after string) {
		a, errBefore := parse("old.txt", []byte(before))
		b, errAfter := parse("new.txt", []byte(after))
		if errBefore != nil || errAfter != nil {
			return
		}
		_, err := Compare(a, b, DefaultLimits)
		require.NoError(t, err)
		same, err := Compare(a, a, DefaultLimits)
		require.NoError(t, err)
		assert.NotEqual(t, Fail, same.Verdict)
	})
}
