package fit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

func load(tb testing.TB, content, deployment, pair string) (*Log, error) {
	path := filepath.Join(tb.TempDir(), "log.csv")
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return Load(path, Columns{Decisions: []string{"p"}, Outcomes: []string{"q"}, Deployment: deployment, Pair: pair})
}

func TestRowsAreGroupedIntoDeployments(t *testing.T) {
	for name, c := range map[string]struct {
		rows, deployment, pair string
		decisions, means       []float64
	}{
		"neighbors":         {"1,2,a,\n1,4,b,\n2,5,c,\n1,6,d,", "", "", []float64{1, 2, 1}, []float64{3, 5, 6}},
		"a missing cell":    {"1,2,a,\n1,NA,a,\n,9,a,\n1,4,a,", "", "", []float64{1}, []float64{3}},
		"names":             {"1,2,z,\n1,4,a,\n1,6,z,", "d", "", []float64{1, 1}, []float64{4, 4}},
		"newest first":      {"1,2,10,\n2,4,9,", "d", "", []float64{2, 1}, []float64{4, 2}},
		"dates":             {"1,2,2026-02-01,\n2,4,2026-01-31,", "d", "", []float64{2, 1}, []float64{4, 2}},
		"pairs, after some": {"7,7,a,\n1,2,b,x\n3,4,c,x\n3,5,d,y\n1,6,e,y", "", "k", []float64{1, 3, 3, 1}, []float64{2, 4, 5, 6}},
		"pairs at once":     {"1,2,a,x\n3,4,a,x\n1,4,a,x\n3,6,a,x", "", "k", []float64{1, 3}, []float64{3, 5}},
		"labeled pairs":     {"1,2,2,x\n3,4,1,x", "d", "k", []float64{3, 1}, []float64{4, 2}},
	} {
		log, err := load(t, "p,q,d,k\n"+c.rows+"\n", c.deployment, c.pair)
		require.NoError(t, err, name)
		assert.Equal(t, c.decisions, log.decisions.Data, name)
		assert.Equal(t, c.means, log.means.Data, name)
	}
}

func TestBadLogsAreRefusedWithTheirPlace(t *testing.T) {
	for _, c := range []struct{ rows, deployment, pair, want string }{
		{"1,2,a,x\n1,inf,a,x", "", "", `log.csv:3: column "q": +Inf is beyond the limit`},
		{"1,2,a,x\n1,many,a,x", "", "", `log.csv:3: column "q": "many" is text`},
		{"1,,a,x", "", "", `column "q" is empty`},
		{"1,,a,x\n,1,a,x", "", "", "every row lacks a decision or an outcome"},
		{"1,2,a,x\n2,2,a,x", "d", "", `log.csv:3: deployment "a" had another decision`},
		{"1,2,a,x\n2,2,,x", "d", "", "log.csv:3: column \"d\" is empty"},
		{"1,2,a,x\n2,2,b,x\n3,2,c,x", "", "k", `log.csv:4: pair "x" has a third decision`},
		{"1,2,a,x\n2,2,b,x\n3,2,c,y", "", "k", `log.csv:4: pair "y" is not two deployments`},
		{"1,2,a,x\n1,2,b,x", "d", "k", `log.csv:2: pair "x" is not two deployments with different decisions`},
		{"1,2,a,x\n1,2,a,y", "d", "k", `log.csv:3: deployment "a" is in two pairs`},
		{"1,2,a,", "", "k", `no complete row has a label in column "k"`},
		{"1,2,a,x", "P", "", `column "P" is named twice`},
	} {
		_, err := load(t, "p,q,d,k\n"+c.rows+"\n", c.deployment, c.pair)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestADirectionThatNeverVariedIsNamedAndProbedFirst(t *testing.T) {
	w := design{slope: new(0.5)}.newWorld(1)
	for range 20 {
		y := w.random.NormFloat64()
		w.answer([]float64{y, 3 + y})
	}
	r := w.fit(t)
	assert.Equal(t, CannotTell, r.Verdict)
	assert.Nil(t, r.Feedback)
	require.Len(t, r.Unidentified, 1)
	assert.InDelta(t, 0, r.Unidentified[0][0]+r.Unidentified[0][1], 1e-9)
	across, along := r.Next[0][0]-r.Next[1][0], r.Next[0][1]-r.Next[1][1]
	assert.InEpsilon(t, across, -along, 0.05)
}

func TestPairsInAFixedOrderKeepTheConditionOnDrift(t *testing.T) {
	w := design{dim: 1, slope: new(0.5)}.newWorld(1)
	w.paired = true
	for range 15 {
		w.answer([]float64{-1})
		w.answer([]float64{1})
	}
	assert.Contains(t, w.fit(t).Assumes, "drift")
	assert.NotContains(t, design{dim: 1, slope: new(0.5), pairs: 15}.simulate(1).fit(t).Assumes, "drift")
}

func TestALogWithoutNoise(t *testing.T) {
	for slope, want := range map[float64]Verdict{0: Converges, 0.999: Converges, 1: CannotTell, -1: CannotTell, -1.001: DoesNotConverge} {
		log, random := newLog(1), sim.NewStream(1, 0)
		for range 20 {
			y := random.NormFloat64()
			log.deploy([]float64{y}, []float64{3 + slope*y}, []float64{3 + slope*y})
		}
		r, err := Fit(log, nil)
		require.NoError(t, err)
		assert.Equal(t, want, r.Verdict, "slope %g: %s", slope, r.Why)
	}
}

// Two prices, one demand z = 10 − y₁ − y₂/2, and K = (1, 1)/2.5: the radius is 0.6.
func TestTheProblemFileHoldsTheTrainerAndTheFittedMap(t *testing.T) {
	const source = "[quadratic]\nhessian = [[2, 0], [0, 2]]\ncoupling = [[1], [1]]\noutcome_hessian = [[0]]\nfeedback = [[0, 0]]\n[regularizer]\nridge = 0.5\n"
	log, random := newLog(2), sim.NewStream(1, 0)
	log.columns.Outcomes, log.means, log.scatter = []string{"demand"}, dense.New(0, 1), dense.New(1, 1)
	for range 2000 {
		y := []float64{3 + random.NormFloat64(), 3 + random.NormFloat64()}
		log.deploy(y, []float64{10 - y[0] - y[1]/2 + random.NormFloat64()/10})
	}
	for _, regularizer := range []string{"", "box = 10\n"} {
		trainer, err := problem.Parse("trainer.toml", []byte(source+regularizer))
		require.NoError(t, err)
		r, err := Fit(log, trainer)
		require.NoError(t, err)
		assert.Equal(t, Converges, r.Verdict, r.Why)
		assert.InDelta(t, 0.6, float64(r.RadiusEstimate), 0.01)

		var file bytes.Buffer
		require.NoError(t, r.WriteProblem(&file))
		fitted, err := problem.Parse("fitted.toml", file.Bytes())
		require.NoError(t, err)
		outcomes := fitted.Map.(sim.Location)
		assert.InDeltaSlice(t, []float64{10, -1, -0.5, 0.1}, slices.Concat(outcomes.Mean, outcomes.Feedback[0], outcomes.Scale[0]), 0.03)
		assert.Equal(t, trainer.Loss, fitted.Loss)
		assert.Equal(t, trainer.Regularizer, fitted.Regularizer)
		assert.Equal(t, theory.Estimate, fitted.Facts().BasisOf("gamma_beta"))
	}
}

// Every member of a set is in its interval, whatever the units of the decisions.
func TestTheIntervalHoldsEveryRadius(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, random := rapid.IntRange(1, 4).Draw(t, "n"), sim.NewStream(rapid.Uint64().Draw(t, "seed"), 0)
		gaussian := func(size float64) dense.Matrix {
			m := dense.New(n, n)
			random.Normals(m.Data)
			return m.Scaled(size)
		}
		units, w := dense.New(n, n), gaussian(math.Pow10(rapid.IntRange(-6, 0).Draw(t, "width")))
		s := confidenceSet{deviations: make([]float64, n)}
		for i := range n {
			s.deviations[i] = math.Pow10(rapid.IntRange(-4, 4).Draw(t, "unit"))
			units.Row(i)[i] = 1 / s.deviations[i]
		}
		w = w.Times(units)
		s.center, s.shape = s.d().Times(gaussian(0.5)).Times(units), w.Transposed().Times(w)
		low, high := s.radius()
		require.Less(t, high, math.Inf(1))
		for range 20 {
			u, member := gaussian(1), s.center.Clone()
			member.AddProduct(s.d(), u.Scaled(1/spectrum.Norm(u)).Times(w))
			radius := spectrum.Radius(member)
			require.True(t, low*(1-1e-12) <= radius && radius <= high*(1+1e-12), "%g is not in [%g, %g]", radius, low, high)
		}
	})
}

// Small logs of a few extreme values reach every degenerate case.
func TestAnyLogGetsAnAnswer(t *testing.T) {
	cell := rapid.SampledFrom([]float64{0, 0, 1, 1, -1, 2, 0.1, 1e-300, 1e-160, 1e-20, 1e20, -1e40})
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 3).Draw(t, "n")
		log, vector := newLog(n), rapid.SliceOfN(cell, n, n)
		for range rapid.IntRange(1, 12).Draw(t, "deployments") {
			log.deploy(vector.Draw(t, "decision"), rapid.SliceOfN(vector, 1, 3).Draw(t, "rows")...)
		}
		log.paired = log.decisions.Rows%2 == 0 && rapid.Bool().Draw(t, "paired")
		r, err := Fit(log, nil)
		require.NoError(t, err)
		_, err = json.Marshal(r)
		require.NoError(t, err)
		if r.Feedback != nil {
			require.NoError(t, r.WriteProblem(io.Discard))
			r.Slope(0)
		}
	})
}

func BenchmarkFit(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		for _, batch := range []int{1, 1000} {
			b.Run(fmt.Sprintf("rows=%d/batch=%d", rows, batch), func(b *testing.B) {
				var content strings.Builder
				content.WriteString("p1,p2,q1,q2\n")
				random, y := sim.NewStream(1, 0), make([]float64, 2)
				for row := range rows {
					if row%batch == 0 {
						random.Normals(y)
					}
					fmt.Fprintf(&content, "%.6f,%.6f,%.6f,%.6f\n", y[0], y[1], y[1]/2+random.NormFloat64(), y[0]/2+random.NormFloat64())
				}
				path := filepath.Join(b.TempDir(), "log.csv")
				require.NoError(b, os.WriteFile(path, []byte(content.String()), 0o600))
				for b.Loop() {
					log, err := Load(path, Columns{Decisions: []string{"p1", "p2"}, Outcomes: []string{"q1", "q2"}})
					require.NoError(b, err)
					_, err = Fit(log, nil)
					require.NoError(b, err)
				}
			})
		}
	}
}
