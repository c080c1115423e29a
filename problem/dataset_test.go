package problem

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
)

func TestStoredStrategic(t *testing.T) {
	p, err := Load("testdata/strategic.toml")
	require.NoError(t, err)
	assert.Equal(t, &Dataset{
		Path: filepath.Join("testdata", "data.csv"), Features: []string{"age", "debt"}, Read: 5, Dropped: 1, Used: 3, Positives: 1,
		Mean: []float64{30, 1}, Deviation: []float64{10, 0.5},
		Loop: `Rows change debt to be classed "no", each in proportion to its predicted chance of "yes"; the trainer penalizes the weights, but not the intercept.`,
	}, p.Data)
	assert.Equal(t, sim.Logistic{Ridge: 0.1, FreeIntercept: true}, p.Loss)

	stronger, err := p.WithSensitivity(3)
	require.NoError(t, err)
	for problem, moved := range map[*Problem]float64{p: 2, stronger: 3} {
		var rows []float64
		for _, atom := range problem.Map.(*sim.Strategic).Support([]float64{1, 1, 1}) {
			rows = append(rows, atom.Outcome...)
		}
		move := func(score float64) float64 { return moved / (1 + math.Exp(-score)) }
		assert.InDeltaSlice(t, []float64{-1, -1 - move(-1), 1, 1, 1, 1 - move(3), 1, 0, -1, 1 - move(1), 1, 0}, rows, 1e-15)
	}
	_, err = p.WithSensitivity(math.NaN())
	assert.ErrorContains(t, err, "the sensitivity is NaN")
}

func oneFeature(path string) selection {
	return selection{path: path, features: []string{"a"}, label: "y", positive: "1", maxNegatives: math.MaxInt}
}

func TestLabelsMatchInAnySpelling(t *testing.T) {
	_, rows, err := loadDataset(oneFeature(writeTemp(t, "d.csv", "a;y\n1;1\n2;1,0\n3;No\n4;no\n5;1.0\n6;TRUE\n")))
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 1, 0, 0, 1, 1}, rows.labels)
}

var badDatasets = map[string]string{
	"a,y\n1,1\n2,1\n":                     `label "y" has only one class, "1"`,
	"a,y\n1,1\n2,1\nNA,0\n":               "only one class",
	"a,y\n1,bad\n2,good\n":                `is never "1"; its classes are "bad" and "good"`,
	"a,y\n1,1\n2,0\n3,2\n":                `d.csv:4: label "y" has a third class, "2"`,
	"a,y\n0.1,1\n0.1,0\n":                 `column "a" is constant`,
	"a,y\nred,1\nRed,0\n":                 `column "a" is constant (always "red")`,
	"a,y\n1,1\nl2,0\n":                    `d.csv:3: column "a": it mixes text and numbers: "l2" is text, but the values above it are numbers; correct it`,
	"a,y\nl2,1\n1,0\n":                    `d.csv:3: column "a": it mixes text and numbers: "l2" in line 2 is text, but "1" is a number`,
	"a,y\n0.3,1\n0.30000000000000004,0\n": `column "a" is constant (always 0.3, up to rounding)`,
	"a,y\n1e9,1\n999999999.999999,0\n":    `is constant`,
	"a,y\n?,1\n,0\n":                      `column "a" is empty`,
	"a,y\n?,1\n1,\n":                      "every row has a missing cell",
	"a,y\n1,1\n-inf,0\n":                  `d.csv:3: column "a": -Inf is beyond the limit`,
	"a,y\n0,1\n1e-200,0\n":                "is constant",
}

func TestBadDatasetsAreRefused(t *testing.T) {
	for content, want := range badDatasets {
		_, _, err := loadDataset(oneFeature(writeTemp(t, "d.csv", content)))
		assert.ErrorContains(t, err, want, content)
	}
}

func TestPublishedDatasets(t *testing.T) {
	for _, test := range []struct {
		file, columns string
		used          int
		refusal       string
	}{
		{"bank.csv", "label = 'y'\npositive = 'yes'\nfeatures = ['age', 'balance']", 4521, ""},
		{"bank.csv", "label = 'y'\npositive = 'yes'\nfeatures = ['age', 'job']", 4521, ""},
		{"breast-cancer-wisconsin.data", "label = 11\npositive = 4\nfeatures = [2, 7]", 683, ""},
		{"ionosphere.csv", "label = 35\npositive = 'g'\nfeatures = ['1', '3']", 351, ""},
		{"ionosphere.csv", "label = 35\npositive = 'g'\nfeatures = [1, 2]", 0, `column "2" is constant`},
		{"taiwan_cr_only.csv", "label = 'default payment next month'\nfeatures = ['AGE']", 30000, ""},
		{"taiwan_two_headers.csv", "label = 'default payment next month'\nfeatures = ['AGE']", 30000, ""},
	} {
		p, err := Parse("p.toml", []byte("[strategic]\nstrategic = []\nsensitivity = 1\nridge = 0.1\ndata = '"+sharedtest.Path(t, "data/"+test.file)+"'\n"+test.columns))
		if test.refusal != "" {
			assert.ErrorContains(t, err, test.refusal)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, test.used, p.Data.Used, test.file)
		_, err = p.DefaultStart(t.Context())
		assert.NoError(t, err, test.file)
	}
}

func FuzzDataset(f *testing.F) {
	for content := range badDatasets {
		f.Add(content)
	}
	f.Add("title\r\na;y\r\n1,5;1\r\n2;0\r\n")
	f.Fuzz(func(t *testing.T, content string) {
		path := writeTemp(t, "d.csv", content)
		_, rows, err := loadDataset(oneFeature(path))
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		_, err = sim.NewStrategic(rows.features, rows.labels, make([]float64, len(rows.columns)+1))
		require.NoError(t, err, "the rows must be finite")
	})
}
