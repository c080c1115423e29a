package audit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, content string, names ...string) (*trace, error) {
	t.Helper()
	return readTrace(writeTemp(t, content), names, true)
}

// iteratesOf returns each run's iterates under its name.
func iteratesOf(t *trace) map[string][]float64 {
	runs := map[string][]float64{}
	for _, r := range t.runs {
		runs[r.name] = r.iterates
	}
	return runs
}

func TestStoredTrace(t *testing.T) {
	trace, err := readTrace("testdata/trace.csv", []string{"x1", "x2"}, true)
	require.NoError(t, err)
	assert.Equal(t, map[string][]float64{"a": {3, -2, 2.2, -1.3, 1.63, -0.82}, "b": {1, 1, 0.9, 0.9}}, iteratesOf(trace))
	assert.InDelta(t, 7.07e-5, trace.runs[0].rounding[1], 1e-7)
}

func TestCountersAsLoggersWriteThem(t *testing.T) {
	for content, first := range map[string]int{
		"Iteration;loss;X\n1;9;5,0\n2;8;6,0\n3;7;7,0\n":             1,
		"step,x\n0.1,5\n0.05,6\n0.025,7\n":                          0,
		"step,x\n1,5\n1,6\n1,7\n":                                   0,
		"seed,x\n11,5\n12,6\n13,7\n":                                0,
		"epoch,x\n1,5\n2,6\n3,7\n":                                  1,
		"epoch,x\n0,5\n0,6\n1,7\n":                                  0,
		"epoch,x\n0,5\n0.25,6\n0.5,7\n":                             0,
		"epoch,step,x\n0,0,5\n0,1,6\n1,0,7\n":                       0,
		"epoch,step,global_step,x\n1,1,1,5\n1,2,2,6\n2,1,3,7\n":     1,
		"epoch,step,val_loss,x\n0,0,,5\n0,1,,6\n0,1,0.3,\n1,2,,7\n": 0,
	} {
		trace, err := read(t, content, "x1")
		require.NoError(t, err, content)
		assert.Equal(t, map[string][]float64{"": {5, 6, 7}}, iteratesOf(trace), content)
		assert.Equal(t, first, trace.runs[0].first, content)
	}
}

func TestSeedsNameRuns(t *testing.T) {
	trace, err := read(t, "seed,x\n11,5\n12,6\n11,7\n", "x1")
	require.NoError(t, err)
	assert.Equal(t, map[string][]float64{"11": {5, 7}, "12": {6}}, iteratesOf(trace))
}

func TestStepSizesOnRowsOfTheirOwn(t *testing.T) {
	trace, err := read(t, "lr-SGD,step,x\n0.1,0,\n,0,5\n0.05,1,\n,1,6\n,2,7\n", "x1")
	require.NoError(t, err)
	assert.Equal(t, []float64{0.1, 0.05}, trace.runs[0].sizes)
}

func TestColumnsNamedAfterFeatures(t *testing.T) {
	// A feature called step does not take the counter's column.
	trace, err := read(t, "step,Bias,Open Lines,x2\n0,1,2,3\n1,4,5,6\n", "open_lines", "step", "intercept")
	require.NoError(t, err)
	assert.Equal(t, map[string][]float64{"": {2, 3, 1, 5, 6, 4}}, iteratesOf(trace))
}

var badTraces = map[string]string{
	"1\n2\n":              `no column is named "x1"; a trace needs a header that names the coordinates x1,`,
	"x1\n1\n2\nx1\n1\n":   "t.csv:5: the header repeats above this row",
	"step,x1\n0,1\n2,1\n": "step is 2, but 1 comes next",
	"x1,x2\n1,2\n":        "there is a column x2, but the problem's coordinates are x1",
	"x0,x1\n1,2\n":        "there is a column x0",
	"t,x1\n5,1\n":         "t.csv:2: t is 5, but a run must be logged from its start",
	"t,x1\n0,1\n10,1\n":   "t.csv:3: t is 10, but 1 comes next",
	"t,x1\n0,1\n1,1\n0,1": "t.csv:4: t starts again at 0",
	"t,x1\n0,1\n1,nan\n":  "t.csv:3: x1 is missing or not finite",
	"x1\n1\ninf\n":        "t.csv:3: x1 is missing or not finite",
	"x1\n3.1415926\n2.7182818\n1.4142135\n1.20": "t.csv:5: the file ends in a number that looks cut short",
	"epoch,x1\n0,1\n1,2\n0,1\n":                 "t.csv:4: epoch starts again at 0",
	"epoch,x1\n0,1\n5,2\n":                      "t.csv:3: epoch goes from 0 to 5",
	"global_step,x1\n0,1\n50,2\n":               "t.csv:3: global_step is 50, but 1 comes next",
	"t,x1\n0,1\n1,2\n1,3\n":                     "t.csv:4: t is 1 again, with another x1",
	"lr,x1\n0.1,1\n,2\n0.1,3\n":                 "t.csv:3: lr must be the size of the step that leaves this row",
	"x1\n0\n":                                   "no step to check",
	"run,x1\n,1\n":                              "t.csv:2: the row belongs to no run",
}

func TestBadTracesAreRefused(t *testing.T) {
	for content, want := range badTraces {
		_, err := read(t, content, "x1")
		assert.ErrorContains(t, err, want, content)
	}
}

func FuzzReadTrace(f *testing.F) {
	for content := range badTraces {
		f.Add(content)
	}
	f.Add("run,t,x1\na,0,1.5e-3\nb,0,2\na,1,0\n")
	f.Fuzz(func(t *testing.T, content string) {
		trace, err := read(t, content, "x1")
		if err != nil {
			require.ErrorContains(t, err, "t.csv")
			return
		}
		for _, r := range trace.runs {
			require.NotEmpty(t, r.iterates)
			require.GreaterOrEqual(t, r.rounding[0], 0.0)
		}
	})
}
