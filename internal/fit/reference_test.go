package fit

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// A referenceFit was computed independently, with NumPy and SciPy.
type referenceFit struct {
	Unit   Unit
	Shocks *float64 `json:"p_fit"`
	Curve  float64  `json:"p_curve"`
	Lag    float64  `json:"p_lag"`
	G, Q   [][]float64
	Sigma  []float64

	Theta   [][]float64
	Prior   int     `json:"k"`
	Radius2 float64 `json:"R2"`
}

func assertClose(t *testing.T, want, got []float64, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	for i := range want {
		assert.InDelta(t, want[i], got[i], 1e-9*math.Abs(want[i])+1e-12, name)
	}
}

func plain(values ...number.Float) []float64 {
	converted := make([]float64, len(values))
	for i, v := range values {
		converted[i] = float64(v)
	}
	return converted
}

func (want referenceFit) assertMatches(t *testing.T, r *Result) {
	set := r.estimate.confidenceSet()
	assert.Equal(t, want.Unit, r.Unit)
	assertClose(t, slices.Concat(want.G...), slices.Concat(r.Retraining...), "G")
	assertClose(t, slices.Concat(want.Q...), set.shape.Data, "Q")
	assertClose(t, want.Sigma, set.deviations, "sigma")
	assertClose(t, []float64{want.Curve, want.Lag}, plain(r.Tests.Curvature, r.Tests.Memory), "curvature and memory")
	// The fit is made relative to the first deployment's mean.
	e := r.estimate
	coefficients := e.coefficients.Clone()
	floats.Add(coefficients.Row(0), e.log.means.Row(0))
	assertClose(t, slices.Concat(want.Theta...), coefficients.Times(e.outputs.k.Transposed()).Data, "theta")
	last, prior := e.x.Cols-1, slices.Repeat([]float64{math.Pow10(want.Prior)}, e.x.Cols)
	prior[0], prior[1] = e.weight(0)/4, e.weight(0)/4
	row := e.inverse.Row(last)
	spread := row[last] + floats.Dot(row, floats.MulTo(prior, prior, row))
	assertClose(t, []float64{want.Radius2}, []float64{set.shape.Data[len(set.shape.Data)-1] / spread}, "R2, for the chosen prior")
	if want.Shocks != nil {
		assertClose(t, []float64{*want.Shocks}, plain(r.Tests.Shocks), "shocks")
	}
}

// newLog returns an empty log of n decisions and as many outcomes.
func newLog(n int) *Log {
	names := make([]string, n)
	return &Log{columns: Columns{Decisions: names, Outcomes: names}, decisions: dense.New(0, n), means: dense.New(0, n), scatter: dense.New(n, n)}
}

// deploy adds a deployment with the given rows, and returns their mean.
func (l *Log) deploy(y []float64, rows ...[]float64) []float64 {
	t := l.decisions.Rows
	l.decisions.Data, l.means.Data = append(l.decisions.Data, y...), append(l.means.Data, make([]float64, l.means.Cols)...)
	l.decisions.Rows, l.means.Rows, l.counts, l.rows = t+1, t+1, append(l.counts, 0), l.rows+len(rows)
	for _, row := range rows {
		l.observe(t, row)
	}
	return slices.Clone(l.means.Row(t))
}

func TestFitMatchesTheReference(t *testing.T) {
	var file struct {
		Fit []struct {
			referenceFit
			Name, Verdict  string
			H, Deployments [][]float64
			Ridge, Radius  float64
			Rows           [][][]float64
			RadiusInterval []float64 `json:"radius_interval"`
			Gain           float64   `json:"gain_at_1"`
			RhoInterval    []float64 `json:"rho_interval"`
		}
	}
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "reference/field.json"), &file))
	require.Len(t, file.Fit, 4)
	for _, want := range file.Fit {
		t.Run(want.Name, func(t *testing.T) {
			log := newLog(len(want.H))
			for i, y := range want.Deployments {
				log.deploy(y, want.Rows[i]...)
			}
			r, err := Fit(log, &problem.Problem{Problem: sim.Problem{
				Loss: sim.Quadratic{Hessian: want.H}, Map: sim.Echo{Dim: len(want.H)}, Regularizer: sim.Penalty{Ridge: want.Ridge},
			}})
			require.NoError(t, err)
			want.assertMatches(t, r)
			assertClose(t, append(want.RadiusInterval, want.Radius), plain(r.Radius[0], r.Radius[1], r.RadiusEstimate), "radius")
			assertClose(t, want.RhoInterval, plain(r.Rho[:]...), "rho")
			// The gain is never computed, only compared with 1.
			set := r.estimate.confidenceSet()
			d := set.d()
			inverse, _ := d.Inverse()
			for _, gain := range []float64{1 - 1e-9, 1 + 1e-9} {
				scaled := d.Times(set.shape).Times(d).Scaled(gain * gain / (want.Gain * want.Gain))
				assert.Equal(t, gain < 1, newBall(inverse.Times(set.center).Times(d), scaled).clear(1), gain)
			}
			assert.Equal(t, want.Verdict, strings.TrimSuffix(string(r.Verdict), " converge"))
		})
	}
}

// Weekly prices and sales of canned tuna, of Chevalier, Kashyap and Rossi (2003).
func TestTunaGetsNoVerdict(t *testing.T) {
	content, err := os.ReadFile(sharedtest.Outside(t, "reference/field.json"))
	require.NoError(t, err)
	var file struct {
		Tuna []struct {
			Brands    []int
			WithTrend struct {
				referenceFit
				HalfWidths [][]float64 `json:"half_widths"`
			} `json:"with_trend"`
		}
	}
	require.NoError(t, json.Unmarshal(content, &file))
	require.NotEmpty(t, file.Tuna)
	for _, want := range file.Tuna {
		var c Columns
		for _, brand := range want.Brands {
			c.Decisions, c.Outcomes = append(c.Decisions, fmt.Sprint("LPRICE", brand)), append(c.Outcomes, fmt.Sprint("MOVE", brand))
		}
		c.Deployment = "WEEK"
		log, err := Load(sharedtest.Outside(t, "data/tuna.csv"), c)
		require.NoError(t, err)
		for i, sales := range log.means.Data {
			log.means.Data[i] = math.Log(sales)
		}
		r, err := Fit(log, nil)
		require.NoError(t, err)
		want.WithTrend.assertMatches(t, r)
		assertClose(t, slices.Concat(want.WithTrend.HalfWidths...), plain(slices.Concat(r.HalfWidths...)...), "half-widths")
		assert.Equal(t, CannotTell, r.Verdict)
		assert.Contains(t, r.Why, "memory")
	}
}
