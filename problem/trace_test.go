package problem

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStoredTrace(t *testing.T) {
	trace, err := LoadTrace("testdata/trace.csv", 2)
	require.NoError(t, err)
	assert.Equal(t, []TraceRun{
		{Name: "a", Iterates: []float64{3, -2, 2.2, -1.3, 1.63, -0.82}},
		{Name: "b", Iterates: []float64{1, 1, 0.9, 0.9}},
	}, trace.Runs)
	assert.InDelta(t, 5e-5, trace.Rounding(0, 2.2), 1e-18)
}

func TestTraceCountedFromOne(t *testing.T) {
	trace, err := LoadTrace(writeTemp(t, "t.csv", "Iteration;loss;X\n1;9;0,5\n2;8;0,25\n"), 1)
	require.NoError(t, err)
	assert.Equal(t, []TraceRun{{First: 1, Iterates: []float64{0.5, 0.25}}}, trace.Runs)
}

func TestColumnsWithTwoMeanings(t *testing.T) {
	one := []TraceRun{{Iterates: []float64{5, 6, 7}}}
	for content, want := range map[string][]TraceRun{
		"step,x\n0.1,5\n0.05,6\n0.025,7\n": one,
		"step,x\n1,5\n1,6\n1,7\n":          one,
		"seed,x\n11,5\n12,6\n13,7\n":       one,
		"seed,x\n11,5\n12,6\n11,7\n":       {{Name: "11", Iterates: []float64{5, 7}}, {Name: "12", Iterates: []float64{6}}},
	} {
		trace, err := LoadTrace(writeTemp(t, "t.csv", content), 1)
		require.NoError(t, err, content)
		assert.Equal(t, want, trace.Runs, content)
	}
}

var badTraces = map[string]string{
	"1\n2\n":              `no column is named "x1"; a trace needs a header that names the coordinates x1,`,
	"x1\n1\n2\nx1\n1\n":   "t.csv:5: the header repeats above this row",
	"step,x1\n0,1\n2,1\n": "t is 2, but 1 comes next",
	"x1,x2\n1,2\n":        "there is a column x2, but the problem's coordinates are x1",
	"x0,x1\n1,2\n":        "there is a column x0",
	"t,x1\n5,1\n":         "t.csv:2: t is 5, but a run must be logged from its start",
	"t,x1\n0,1\n10,1\n":   "t.csv:3: t is 10, but 1 comes next",
	"t,x1\n0,1\n1,1\n0,1": "t.csv:4: t starts again at 0",
	"t,x1\n0,1\n1,nan\n":  "t.csv:3: x1 is missing or not finite",
	"x1\n1\ninf\n":        "t.csv:3: x1 is missing or not finite",
	"x1\n3.1415926\n2.7182818\n1.4142135\n1.20": "t.csv:5: the file ends in a number that looks cut short",
	"run,x1\n,1\n": "t.csv:2: the row belongs to no run",
}

func TestBadTracesAreRefused(t *testing.T) {
	for content, want := range badTraces {
		_, err := LoadTrace(writeTemp(t, "t.csv", content), 1)
		assert.ErrorContains(t, err, want, content)
	}
}

func FuzzLoadTrace(f *testing.F) {
	for content := range badTraces {
		f.Add(content)
	}
	f.Add("run,t,x1\na,0,1.5e-3\nb,0,2\na,1,0\n")
	f.Fuzz(func(t *testing.T, content string) {
		path := writeTemp(t, "t.csv", content)
		trace, err := LoadTrace(path, 1)
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		for _, run := range trace.Runs {
			require.NotEmpty(t, run.Iterates)
			require.GreaterOrEqual(t, trace.Rounding(0, run.Iterates[0]), 0.0)
		}
	})
}
