package reports

import (
	"io"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/doc/doctest"
	"github.com/loopcheck/loopcheck/reports/figures"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func analyzeBasins(t *testing.T, d symbolic.Definition, options basin.Options) *basin.Result {
	t.Helper()
	model, err := symbolic.New(d)
	require.NoError(t, err)
	system, err := basin.FromModel(model)
	require.NoError(t, err)
	system.Effort = 0.05
	result, err := basin.Analyze(t.Context(), system, options)
	require.NoError(t, err)
	return result
}

func TestBasinsText(t *testing.T) {
	bernoulli := symbolic.Definition{Loss: "(x - z)^2/2", Outcome: "bernoulli(smoothstep(y))", Domain: basin.Box{{-2, 3}}}
	result := analyzeBasins(t, bernoulli, basin.Options{Update: &basin.Update{Step: 0.1, Steps: 10, Replicas: 100}})
	doctest.Golden(t, "basins.txt", doctest.Text(t, Basins("bernoulli.toml", result), TextOptions{}))
}

func TestBasinsSayWhatIsKnown(t *testing.T) {
	line, plane := basin.Box{{-3, 3}}, basin.Box{{-2, 2}, {-2, 2}}
	for _, test := range []struct {
		model  symbolic.Definition
		status doc.Status
		want   string
	}{
		{symbolic.Definition{Risk: "(x - y/2)^2", Domain: line}, doc.Good, "From every start"},
		{symbolic.Definition{Risk: "x", Domain: line}, doc.Bad, "No equilibrium in the domain attracts"},
		{symbolic.Definition{Risk: "(x - y)^2", Domain: line}, doc.Warning, "No attractor was found"},
		{symbolic.Definition{Risk: "x - log(x)", Domain: line}, doc.Warning, "pole or no value"},
		{symbolic.Definition{Risk: "x^4", Domain: line}, doc.Good, "may hide several equilibria"},
		{symbolic.Definition{Risk: "cos(50*x)", Domain: line}, doc.Good, "8 more are in the JSON result"},
		{symbolic.Definition{Loss: "(x - z)^2", Outcome: "normal(y/2, 1)", Domain: line}, doc.Good, "not certified"},
		{symbolic.Definition{Risk: "x1 - log(x1) + x2^2", Domain: plane}, doc.Warning, "reaches no attractor found"},
		{symbolic.Definition{Risk: "x1^2 - x1^3 + x2^2 + x3^2", Domain: append(plane, line...)}, doc.Noted, "plane of x1 and x2"},
	} {
		document := Basins("p.toml", analyzeBasins(t, test.model, basin.Options{Resolution: 8}))
		assert.Equal(t, test.status, document.Verdict.Status, test.want)
		assert.Contains(t, doctest.Text(t, document, TextOptions{Width: 500}), test.want)
		require.NoError(t, document.WriteHTML(io.Discard))
	}
}

func TestBasinPanelTracesTheCertifiedEdge(t *testing.T) {
	disc := symbolic.Definition{Risk: "(x1^2 + x2^2)/2 - (x1*y1 + x2*y2)*(y1^2 + y2^2) + x1*y2 - x2*y1", Domain: basin.Box{{-2, 2}, {-2, 2}}}
	corners := 0
	for _, layer := range BasinPanel(analyzeBasins(t, disc, basin.Options{Resolution: 8})).Layers {
		if edge, ok := layer.(figures.Line); ok {
			assert.Equal(t, edge.X[0], edge.X[len(edge.X)-2], "one closed curve")
			for i, x := range edge.X[:len(edge.X)-1] {
				require.InDelta(t, 1, math.Hypot(x, edge.Y[i]), 0.03)
				corners++
			}
		}
	}
	assert.Greater(t, corners, 400)
}

func TestBasinPanelTellsProvedFromObserved(t *testing.T) {
	hahn := symbolic.Definition{Risk: "x1*(y1 - 2*y1^2*y2) + x2*y2", Domain: basin.Box{{-3, 3}, {-3, 3}}}
	m, _ := BasinPanel(analyzeBasins(t, hahn, basin.Options{Resolution: 64})).Layers[0].(figures.Map)
	assert.Equal(t, []figures.Class{
		{Label: "proved to reach (0, 0)", Fill: figures.Strong},
		{Label: "only observed to reach (0, 0)", Fill: figures.Pale},
		{Label: "observed to go far away", Color: figures.Gray, Fill: figures.Hatched},
	}, m.Classes)

	labels := map[figures.Color]string{}
	for _, layer := range BasinPanel(analyzeBasins(t, symbolic.Definition{Risk: "-cos(3*x)", Domain: basin.Box{{-9, 9}}}, basin.Options{})).Layers {
		if line, ok := layer.(figures.Line); ok && !line.Dashed {
			assert.Contains(t, []string{"", line.Label}, labels[line.Color], "one meaning for each color")
			labels[line.Color] = line.Label
		}
	}
	assert.Len(t, labels, 7)
}

func TestAWideDomainHidesNoAttractor(t *testing.T) {
	r := analyzeBasins(t, symbolic.Definition{Risk: "(x - 2*tanh(y))^2/2", Domain: basin.Box{{-1e21, 1e21}}}, basin.Options{})
	require.Len(t, r.Attractors, 2)
	assert.InDelta(t, 1.915008, r.Attractors[1].X[0], 1e-6)
}

func TestPrintedRegionsClaimNoMoreThanIsProved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lo := rapid.Float64Range(-1e6, 1e6).Draw(t, "lo")
		hi := lo + rapid.Float64Range(1e-6, 1e6).Draw(t, "length")
		for _, ends := range [][2]float64{{lo, hi}, {hi, lo}} {
			printed, err := strconv.ParseFloat(roundedToward(ends[0], ends[1]), 64)
			require.NoError(t, err)
			require.True(t, lo <= printed && printed <= hi, printed)
			require.InDelta(t, ends[0], printed, (hi-lo)/500)
		}
	})
}
