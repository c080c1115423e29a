package problem

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/tomlfile"
	"github.com/loopcheck/loopcheck/sim"
)

func writeTemp(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestStoredQuadratic(t *testing.T) {
	p, err := Load("testdata/quadratic.toml")
	require.NoError(t, err)
	center := []float64{0, 1}
	assert.Equal(t, sim.Problem{
		Loss:        sim.Quadratic{Hessian: [][]float64{{2, 0.5}, {0.5, 1}}},
		Map:         sim.Location{Mean: []float64{1, -2}, Feedback: [][]float64{{0, 0.25}, {-0.25, 0}}, Scale: [][]float64{{2, 0}, {0, 1}}},
		Regularizer: sim.Penalty{L1: 0.1, Ridge: 0.5, Lower: []float64{-1, -2}, Upper: []float64{1, 3}, Radius: 2.5, Origin: center, Center: center},
	}, p.Problem)

	source, err := Format(p.Problem)
	require.NoError(t, err)
	again, err := Parse("again.toml", source)
	require.NoError(t, err)
	assert.Equal(t, p.Problem, again.Problem)
}

func TestFormatRefusesWhatAFileCannotHold(t *testing.T) {
	p := sim.ChasingTheMean(0.5)
	p.Regularizer = sim.Penalty{Ridge: 1, Radius: 1, Center: []float64{1, 0}}
	_, err := Format(p)
	require.ErrorContains(t, err, "share one center")
	_, err = Format(sim.Problem{Loss: sim.Logistic{}})
	require.ErrorContains(t, err, "only a quadratic")
}

func TestStoredFormula(t *testing.T) {
	p, err := Load("testdata/formula.toml")
	require.NoError(t, err)
	assert.InDelta(t, 2+9, p.Model.Value([]float64{0, 3}, []float64{0, 100}), 1e-12)
	start, err := p.DefaultStart(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 0.5}, start)
	_, err = p.WithSensitivity(1)
	assert.ErrorContains(t, err, "only a strategic problem")
}

func TestProblemsAsPeopleTypeThem(t *testing.T) {
	want, err := Parse("p.toml", []byte("[quadratic]\nhessian = [[2.0]]\nfeedback = [[0.5]]\n[regularizer]\nbox = [[-1.0, 1.0]]"))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"integers":      "[quadratic]\nhessian = [[2]]\nfeedback = [[0.5]]\n[regularizer]\nbox = [[-1, 1]]",
		"bare numbers":  "[quadratic]\nhessian = 2\nfeedback = [0.5]\n[regularizer]\nbox = 1",
		"letter case":   "[Quadratic]\nHessian = 2\nFEEDBACK = 0.5\n[REGULARIZER]\nBox = [-1, 1]",
		"BOM and CRLF":  "\xef\xbb\xbf[quadratic]\r\nhessian = 2\r\nfeedback = 0.5\r\n[regularizer]\r\nbox = 1\r\n",
		"bare CR":       "[quadratic]\rhessian = 2\rfeedback = 0.5\r[regularizer]\rbox = 1\r",
		"Latin-1":       "# caf\xe9\n[quadratic]\nhessian = 2\nfeedback = 0.5\n[regularizer]\nbox = 1",
		"inline tables": "quadratic = { hessian = 2, feedback = 0.5 }\nregularizer.box = 1",
	} {
		got, err := Load(writeTemp(t, "p.toml", content))
		require.NoError(t, err, name)
		assert.Equal(t, want.Problem, got.Problem, name)
	}
}

const (
	plane   = "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[0, 0], [0, 0]]\n"
	lenders = "[strategic]\ndata = 'data.csv'\nlabel = 'late'\nsensitivity = 1\nridge = 1\n"
)

var badProblems = map[string]string{
	"":                        "p.toml: expected a [quadratic], [formula] or [strategic] table",
	"[quadratc]":              `p.toml:1:2: quadratc: unknown key; did you mean "quadratic"?`,
	"```toml":                 "remove the Markdown fence",
	"a =\u00a01":              "no-break space",
	"hessian = 1":             "p.toml:1:1: hessian: unknown key; expected one of quadratic,",
	"quadratic = 1":           "quadratic: expected a table, found 1",
	"[[quadratic]]":           "found a list of tables",
	plane + "[formula]":       "p.toml:4:2: formula: the file also has [quadratic]",
	plane + "Hessian = 1":     "p.toml:4:1: quadratic.Hessian: this key is given twice",
	plane + "hessian = 1":     "p.toml:4:1: ",
	plane + "  maen = [0, 0]": `p.toml:4:3: quadratic.maen: unknown key; did you mean "mean"?`,

	"[quadratic]\nhessian = 1":                                                   "p.toml:1:2: quadratic.feedback: this key is required",
	"[quadratic]\nhessian = []\nfeedback = []":                                   "row 1 has 0 entries",
	"[quadratic]\nhessian = [[1, 0], [0]]\nfeedback = 0":                         "p.toml:2:1: quadratic.hessian: row 2 has 1 entries",
	"[quadratic]\nhessian = 1\nfeedback = [[0, 0], [0, 0]]":                      "feedback: has 2 rows, but hessian has 1",
	"[quadratic]\nhessian = [[1, 2], [0, 1]]\nfeedback = [[0,0], [0,0]]":         "p.toml:2:1: quadratic.hessian: the Hessian is not symmetric",
	"[quadratic]\nfeedback = 0\nhessian = [" + strings.Repeat("[1],", 201) + "]": "over the limit of 200",

	"[quadratic]\nhessian = 5e-324\nfeedback = 1.2":                               "p.toml:2:1: quadratic.hessian: 5e-324 on the diagonal is below the limit",
	"[quadratic]\nhessian = [[1, 0], [0, 1e-320]]\nfeedback = [[0, 0], [0, 1.2]]": "on the diagonal is below the limit",
	"[formula]\nloss = 'x1*z1'\noutcome = ['normal(y1, 1)', 'normal(y2, 1)']":     "p.toml:3:1: formula.outcome: an outcome is one number",

	plane + "mean = [1]":                      "mean: has 1 entries, but an outcome has 2",
	plane + "mean = [nan, 0]":                 "expected a list of finite numbers",
	plane + "mean = [1e300, 0]":               "beyond the limit of 1e+50",
	plane + "mean = '0'":                      `found the text "0"`,
	plane + "mean = {}":                       "found a table",
	plane + "covariance = [[inf, 0], [0, 1]]": "expected rows of finite numbers",
	plane + "covariance = [[1, 2], [2, 1]]":   "p.toml:4:1: quadratic.covariance: the covariance is not positive semidefinite",
	plane + "covariance = [[1, 0.5], [0, 1]]": "not symmetric",

	plane + "[regularizer]\nridge = -1":                   "p.toml:5:1: regularizer.ridge: must not be negative",
	plane + "[regularizer]\nridge = 0,5":                  "write numbers with a decimal point",
	plane + "[regularizer]\nridge = .5":                   "needs a digit on each side",
	plane + "[regularizer]\nridge: 1":                     "write key = value",
	plane + "[regularizer]\nball = 0":                     "the radius must be above 0",
	plane + "[regularizer]\nbox = [1, 1]":                 "for a half-width, write box = 1",
	plane + "[regularizer]\nbox = [inf, inf]":             "must be [low, high]",
	plane + "[regularizer]\nbox = [0, nan]":               "expected a half-width, or ranges",
	plane + "mean = [1/2, 0]":                             "write a fraction as a decimal",
	plane + "mean = (1, 0)":                               "write a list in square brackets",
	plane + "mean = [1, −2]":                              "typeset minus sign",
	plane + "covariance = [1 0; 0 1]":                     "put commas between numbers",
	plane + "covariance = [1, 2]":                         "write out a diagonal one too",
	plane + "// noise":                                    "a remark begins with #",
	"feedback = 1":                                        "other keys go below a heading, such as [quadratic]",
	plane + "[regularizer]\nbox = -1":                     "the half-width must be above 0",
	plane + "[regularizer]\nbox = [1, -1]":                "range 1 is [1 -1], but must be [low, high]",
	plane + "[regularizer]\nbox = [[0,1], [0,1], [0,1]]":  "has 3 ranges",
	plane + "[regularizer]\nbox = [5, 6]\nball = 1":       "p.toml:4:2: regularizer: ",
	"[formula]\nrisk = x^2":                               "put text and formulas in quotes",
	"[formula]\nrisk = “x^2”":                             "use straight quotes",
	"[formula]\nrisk = 'x^2'":                             "formula.domain: this key is required",
	"[formula]\nrisk = 'tnah(x)'\ndomain = [0, 1]":        "p.toml:2:1: formula.risk: ",
	"[formula]\nrisk='x'\ndomain=[0,1]\nparameters={x=1}": "p.toml:4:13: formula.parameters.x: ",

	lenders + "features = ['age']\nstrategic = ['agee']":                        `"agee" is not among the features; did you mean "age"?`,
	lenders + "features = ['age']\nstrategic = []\nresponse = 'all'":            `response: is "all", but must be "rejected" or "uniform"`,
	lenders + "features = ['age']\nstrategic = []\ncategorical = ['job']":       `categorical: "job" is not among the features`,
	lenders + "features = []\nstrategic = []":                                   "lists 0 columns",
	lenders + "features = ['age', 'late']\nstrategic = []":                      `"late" is the label`,
	lenders + "features = ['age', 'age']\nstrategic = []":                       "listed twice",
	lenders + "features = ['age']\nstrategic = []\nmax_negatives = 0.5":         "expected a whole number",
	lenders + "features = ['age']\nstrategic = []\nmax_negatives = 0":           "must be at least 1",
	lenders + "features = ['age']\nstrategic = []\npenalize_intercept = 'true'": "expected true or false",
	lenders + "features = ['age']\nstrategic = []":                              "p.toml:2:1: strategic.data: data.csv: ",
	lenders + "penalize_intercept = True":                                       "in lower case",
	"[strategic]\ndata = \"C:\\data\\x.csv\"":                                   "forward slashes",
}

func TestBadProblemsAreRefusedWithTheirPlace(t *testing.T) {
	for source, want := range badProblems {
		_, err := Parse("p.toml", []byte(source))
		assert.ErrorContains(t, err, want, "%.200s", source)
	}
}

func TestOversizedProblemsAreRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 1001 {
		keys.WriteString("k" + strconv.Itoa(i) + " = 1\n")
	}
	for want, content := range map[string]string{"limit of 1000 keys": keys.String(), "limit of 4 MiB": strings.Repeat("#", 4<<20+1)} {
		_, err := Load(writeTemp(t, "p.toml", content))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseProblem(f *testing.F) {
	for source := range badProblems {
		f.Add(source)
	}
	for _, name := range []string{"quadratic", "formula"} {
		source, err := os.ReadFile("testdata/" + name + ".toml")
		require.NoError(f, err)
		f.Add(string(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		top, err := tomlfile.Parse("p.toml", []byte(source), problemTables...)
		if err == nil && top.Has(string(Strategic)) {
			return // it would open whatever path the fuzzer made up; see FuzzDataset
		}
		p, err := Parse("p.toml", []byte(source))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "p.toml"), err)
			return
		}
		start, err := p.DefaultStart(t.Context())
		require.NoError(t, err)
		require.Len(t, start, p.Dim())
	})
}
