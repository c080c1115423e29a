package reports

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/doc/doctest"
	"github.com/loopcheck/loopcheck/internal/gate"
)

func writeBenchmarks(t *testing.T, lines ...string) *gate.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bench.txt")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	file, err := gate.ReadFile(path)
	require.NoError(t, err)
	return file
}

// timedRuns returns seven runs of a benchmark whose median is the given time.
func timedRuns(name string, nanoseconds int) string {
	var b strings.Builder
	for offset := -3; offset <= 3; offset++ {
		fmt.Fprintf(&b, "Benchmark%s 1 %d ns/op\n", name, nanoseconds+10*offset)
	}
	return b.String()
}

func comparisonOf(t *testing.T, before, after *gate.File) Document {
	t.Helper()
	before.Path, after.Path = "old.txt", "new.txt"
	comparison, err := gate.Compare(before, after, gate.DefaultLimits)
	require.NoError(t, err)
	return Compare(comparison)
}

func TestCompareTable(t *testing.T) {
	d := comparisonOf(t,
		writeBenchmarks(t, timedRuns("Same", 1000), timedRuns("Slower", 1000), timedRuns("Faster", 2000),
			"BenchmarkOnce 1 5 ns/op", "BenchmarkSG/eps=0.01 1 1000000 samples"),
		writeBenchmarks(t, timedRuns("Same", 1005), timedRuns("Slower", 1500), timedRuns("Faster", 1000),
			"BenchmarkOnce 1 9 ns/op", "BenchmarkSG/eps=0.01 1 1000001 samples", "BenchmarkNew 1 2.5 samples"),
	)
	doctest.Golden(t, "compare.txt", doctest.Text(t, d, TextOptions{}))
}

func TestCompareClaimsNoGainWhenWorkIsMissing(t *testing.T) {
	d := comparisonOf(t,
		writeBenchmarks(t, "BenchmarkA 1 100 samples", "BenchmarkB 1 10000 samples"), writeBenchmarks(t, "BenchmarkA 1 50 samples"))
	assert.Equal(t, doc.Verdict{Status: doc.Bad, Text: "The gate fails: 1 measurement is missing."}, d.Verdict)
}

func TestCompareSetsAsideManyUnchangedRows(t *testing.T) {
	var lines []string
	for i := range 100 {
		lines = append(lines, fmt.Sprintf("BenchmarkCase%d 1 100 samples", i))
	}
	d := comparisonOf(t, writeBenchmarks(t, lines...), writeBenchmarks(t, append(lines[1:], "BenchmarkCase0 1 101 samples")...))
	text := doctest.Text(t, d, TextOptions{})
	assert.Contains(t, text, "✗ Case0")
	assert.NotContains(t, text, "Case57")
	assert.Contains(t, doctest.HTML(t, d), "Case57")
}

func TestCompareLeadsWithWhatFails(t *testing.T) {
	var before, after []string
	for i := range 48 {
		before = append(before, timedRuns(fmt.Sprint("Case", i), 1000))
		after = append(after, timedRuns(fmt.Sprint("Case", i), cmp.Or(map[int]int{30: 1500, 47: 3000}[i], 500)))
	}
	d := comparisonOf(t, writeBenchmarks(t, before...), writeBenchmarks(t, after...))
	for _, form := range []string{doctest.Reading(doctest.HTML(t, d)), doctest.Markdown(t, d)} {
		assert.Equal(t, []string{"Case47", "Case30"}, regexp.MustCompile(`Case\d\d`).FindAllString(form, 2))
	}

	d = comparisonOf(t, writeBenchmarks(t, append([]string{"cpu: A"}, before...)...), writeBenchmarks(t, append([]string{"cpu: B"}, after...)...))
	page := doctest.HTML(t, d)
	assert.Less(t, strings.Index(page, "cpu lines differ"), strings.Index(page, "Case0"))
}

func TestTrend(t *testing.T) {
	earlier, tightened := mixedResult(), mixedResult()
	earlier.Claims[0].WorstRatio, tightened.Tighten = 0.75, 0.9
	nights := []Night{
		{"monday", earlier, writeBenchmarks(t, "cpu: A", "BenchmarkSG-2 1 1000 samples", "BenchmarkGone-2 1 1 samples", timedRuns("Step-2", 700))},
		{"tuesday", nil, writeBenchmarks(t, "cpu: B", "BenchmarkSG-4 1 1200 samples", timedRuns("Step-4", 1000))},
		{"wednesday", tightened, nil},
		{"thursday", mixedResult(), writeBenchmarks(t, "cpu: B", "BenchmarkSG-4 1 1500 samples", timedRuns("Step-4", 2000))},
	}
	none := math.NaN()
	counts, timings := benchmarkHistories(nights)
	require.Len(t, counts, 1)
	require.Len(t, timings, 1)
	assert.InDeltaSlice(t, []float64{1000, 1200, none, 1500}, counts[0].values, 0)
	assert.InDeltaSlice(t, []float64{none, 1e-6, none, 2e-6}, timings[0].values, 1e-15, "monday's processor was another")
	assert.InDeltaSlice(t, []float64{0.75, none, none, 0.99951}, ratioHistories(nights)[0].values, 0)

	doctest.Golden(t, "trend.html", doctest.Outline(t, Document{Blocks: []doc.Block{Trend(nights)}}))
	assert.Contains(t, doctest.HTML(t, Document{Blocks: []doc.Block{Trend(nights[:1])}}), "None of them changed.")
}
