package problem

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// parseData returns the problem on a table whose label is y.
func parseData(t *testing.T, content, keys string) (*Problem, error) {
	t.Helper()
	return Parse("p.toml", fmt.Appendf(nil, "[strategic]\ndata = '%s'\nlabel = 'y'\nsensitivity = 1\n%s", writeTemp(t, "d.csv", content), keys))
}

// madeUp returns 200 rows. Column twice is 2b + 1, sign is the label's own, and
// only negative rows have the job "none".
func madeUp() string {
	random, content := rand.New(rand.NewPCG(1, 1)), []byte("a,b,twice,sign,color,job,id,y\n")
	for row := range 200 {
		label, b, job := row%2, float64(random.IntN(1000)), "clerk"
		if row%20 == 0 {
			job = "none"
		}
		content = fmt.Appendf(content, "%.3f,%g,%g,%.3f,%s,%s,#%d,%d\n", random.NormFloat64()+float64(label), b, 2*b+1,
			float64(2*label-1)*(0.01+random.Float64()), []string{"red", "green", "blue"}[random.IntN(3)], job, row, label)
	}
	return string(content)
}

func TestTextColumnsBecomeIndicators(t *testing.T) {
	const keys = "features = ['a', 'b']\nstrategic = ['a']\nridge = 1\n"
	for _, test := range []struct {
		cells, more string
		want        []string
	}{
		{"red green red blue", "", []string{"a=blue", "a=green", "a=red", "b"}},
		{"red Green RED green", "", []string{"a=Green", "a=red", "b"}},
		{"café bar cafe\u0301 bar", "", []string{"a=bar", "a=café", "b"}},
		{"yes no unknown no", "", []string{"a=no", "a=unknown", "a=yes", "b"}},
		{"NA own rent own", "", []string{"a=own", "a=rent", "b"}},
		{"yes no no yes", "", []string{"a", "b"}},
		{"10 9 10.0 2", "categorical = 'a'", []string{"a=2", "a=9", "a=10", "b"}},
		{"0 1 3+ 1", "categorical = 'a'", []string{"a=0", "a=1", "a=3+", "b"}},
	} {
		content := "a,b,y\n"
		for i, cell := range strings.Fields(test.cells) {
			content += fmt.Sprintf("%s,%d,%d\n", cell, i, i%2)
		}
		p, err := parseData(t, content, keys+test.more)
		require.NoError(t, err, test.cells)
		assert.Equal(t, test.want, p.Data.Features)
		for i, shift := range p.shift() {
			assert.Equal(t, i < len(test.want)-1, shift != 0, "every indicator of a moves")
		}
	}

	p, err := parseData(t, "a,b,y\nred,up,1\nblue,up,0\nred,down,0\nred,down,1\n", keys)
	require.NoError(t, err)
	assert.Equal(t, 4, p.Data.Used, "a first row of words alone is data")
	assert.Equal(t, []float64{0.25, 0.75, 0.5, 0.5}, p.Data.Mean)

	_, err = parseData(t, madeUp(), "features = ['id']\nstrategic = []\nridge = 1")
	assert.ErrorContains(t, err, `column "id" is text, such as "#0", and differs in most rows`)
}

func TestTheLoopIsDescribed(t *testing.T) {
	for keys, want := range map[string]string{
		"strategic = ['a', 'b']\nridge = 1\nwanted = true":                            `Rows change a and b to be classed "1", each in proportion to its predicted chance of "0"; the trainer penalizes the weights, but not the intercept.`,
		"strategic = 'a'\nridge = 1\nresponse = 'Uniform'\npenalize_intercept = true": `Rows change a to be classed "0", all by the same amount; the trainer penalizes the weights and the intercept.`,
		"strategic = []\nridge = 0":                                                   "No row moves; the trainer penalizes nothing.",
		"strategic = []\nridge = 0\n[regularizer]\nl1 = 1":                            "No row moves; the trainer penalizes the weights and the intercept.",
	} {
		p, err := parseData(t, madeUp(), "features = ['a', 'b']\n"+keys)
		require.NoError(t, err)
		assert.Equal(t, want, p.Data.Loop)
	}
	_, err := parseData(t, madeUp(), "features = 'a'\nstrategic = 'a'\nridge = 1\nwanted = 'good'")
	assert.ErrorContains(t, err, `strategic.wanted: is "good", but the classes are "0" and "1"`)
}

func TestSeparationIsNamed(t *testing.T) {
	for features, want := range map[string]string{"'a', 'sign'": `chiefly on "sign"`, "'a', 'job'": `chiefly on "job=clerk", "job=none"`} {
		p, err := parseData(t, madeUp(), "strategic = 'a'\nridge = 0\nfeatures = ["+features+"]")
		require.NoError(t, err)
		_, err = p.DefaultStart(t.Context())
		require.ErrorContains(t, err, "no minimizer exists")
		require.ErrorContains(t, err, want)

		for _, bounded := range []sim.Penalty{{Ridge: 1e-6}, {L1: 1e-3}, {Radius: 10}} {
			p.Regularizer = bounded
			_, err = p.DefaultStart(t.Context())
			assert.NoError(t, err)
		}
	}
}

func TestCollinearColumnsAreNamedAndGetTheShortestFit(t *testing.T) {
	const features = "features = ['a', 'b', 'twice', 'color']\n"
	p, err := parseData(t, madeUp(), features+"strategic = ['a', 'color']\nridge = 0")
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"b", "twice"}}, p.Data.Collinear)
	equilibrium, err := p.Equilibrium(t.Context(), nil)
	require.NoError(t, err)
	risk, err := p.Population()
	require.NoError(t, err)
	g := make([]float64, p.Dim())
	risk.Gradient(g, equilibrium, equilibrium)
	assert.InDeltaSlice(t, make([]float64, p.Dim()), g, 1e-12)

	ridged, err := parseData(t, madeUp(), features+"strategic = ['a', 'color']\nridge = 1e-7")
	require.NoError(t, err)
	assert.Empty(t, ridged.Data.Collinear)
	limit, err := ridged.Equilibrium(t.Context(), nil)
	require.NoError(t, err)
	assert.InDeltaSlice(t, limit, equilibrium, 1e-5)

	_, err = parseData(t, madeUp(), features+"strategic = 'b'\nridge = 0")
	assert.ErrorContains(t, err, `the columns "b", "twice" are collinear and only some of them move`)
}

func TestAFreeInterceptAbsorbsAMoveThatAllRowsShare(t *testing.T) {
	base, err := parseData(t, madeUp(), "features = ['a', 'b']\nstrategic = 'a'\nridge = 0.05\nresponse = 'uniform'")
	require.NoError(t, err)
	start, err := base.DefaultStart(t.Context())
	require.NoError(t, err)
	for _, sensitivity := range []float64{1, 30, 1000, 1e5} {
		p, err := base.WithSensitivity(sensitivity)
		require.NoError(t, err)
		want := []float64{start[0], start[1], start[2] + sensitivity*start[0]*start[0]}
		once, err := p.Retrain(t.Context(), start)
		require.NoError(t, err)
		assert.InEpsilonSlice(t, want, once, 1e-8)
		equilibrium, err := p.Equilibrium(t.Context(), start)
		require.NoError(t, err)
		assert.InEpsilonSlice(t, want, equilibrium, 1e-7)
	}
}

func TestOnlyAKnownKindHasFacts(t *testing.T) {
	p, err := Load("example:chasing-the-mean")
	require.NoError(t, err)
	known := p.Facts()
	assert.Equal(t, theory.Exact, known.BasisOf("alpha", "L", "gamma_beta", "sigma2"))

	p.Kind = "fitted"
	facts := p.Facts()
	_, err = facts.Noiseless()
	require.ErrorIs(t, err, theory.ErrHypothesis)
	measured := p.Complete(facts, []float64{1, 1})
	assert.InDelta(t, known.GammaBeta, measured.GammaBeta, 1e-12)
	assert.InEpsilon(t, known.Sigma2, measured.Sigma2, 0.1)
}

func TestResponsesMatchTheReference(t *testing.T) {
	content, err := os.ReadFile(sharedtest.Outside(t, "reference/response.json"))
	require.NoError(t, err)
	var references []struct {
		Data, Label, Positive, Wanted    string
		Features, Coordinates, Strategic []string
		Ridge                            float64
		Start                            []float64
		Runs                             []struct {
			Sensitivity float64
			Iterates    [][]float64 `json:"first_iterates"`
			Equilibrium []float64
			Radius      float64 `json:"spectral_radius"`
		}
	}
	require.NoError(t, json.Unmarshal(content, &references))
	require.NotEmpty(t, references)
	for _, r := range references {
		source := fmt.Sprintf("[strategic]\ndata = '%s'\nlabel = %q\npositive = %q\nfeatures = [%s]\nstrategic = [%s]\nsensitivity = 1\nridge = %g\n",
			sharedtest.Outside(t, "data/"+r.Data), r.Label, r.Positive, quoted(r.Features), quoted(r.Strategic), r.Ridge)
		if r.Wanted == "positive" {
			source += fmt.Sprintf("wanted = %q", r.Positive)
		}
		base, err := Parse("p.toml", []byte(source))
		require.NoError(t, err)
		assert.Equal(t, r.Coordinates, base.Coordinates())
		start, err := base.DefaultStart(t.Context())
		require.NoError(t, err)
		assert.InDeltaSlice(t, r.Start, start, 1e-8)
		for _, run := range r.Runs {
			p, err := base.WithSensitivity(run.Sensitivity)
			require.NoError(t, err)
			x := start
			for _, want := range run.Iterates {
				x, err = p.Retrain(t.Context(), x)
				require.NoError(t, err)
				assert.InDeltaSlice(t, want, x, 1e-8)
			}
			if run.Equilibrium == nil {
				continue
			}
			x, err = p.Equilibrium(t.Context(), start)
			require.NoError(t, err)
			assert.InDeltaSlice(t, run.Equilibrium, x, 1e-8)
			hessian, cross, _ := p.Derivatives(x, x)
			require.True(t, hessian.Solve(cross))
			assert.InDelta(t, run.Radius, spectrum.Radius(cross), 1e-8)
		}
	}
}
