package gallery

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/reports/figures"
)

func computed(t *testing.T, name string) []figures.Panel {
	t.Helper()
	recipes, err := Recipes(name)
	require.NoError(t, err)
	g, err := Compute(t.Context(), recipes)
	require.NoError(t, err)
	panels := g.Pictures[0].Figure.Panels
	for _, p := range panels {
		assert.NotEmpty(t, p.X.Label)
		assert.NotEmpty(t, p.Y.Label)
	}
	return panels
}

// line returns the first line of a panel whose label starts as given.
func line(t *testing.T, p figures.Panel, label string) figures.Line {
	t.Helper()
	for _, layer := range p.Layers {
		if l, ok := layer.(figures.Line); ok && strings.HasPrefix(l.Label, label) {
			return l
		}
	}
	require.FailNow(t, "no such line", "%q in %q", label, p.Title)
	return figures.Line{}
}

func last(values []float64) float64 { return values[len(values)-1] }

func zeros(l figures.Line) (xs []float64) {
	for i := 1; i < len(l.Y); i++ {
		if (l.Y[i-1] < 0) != (l.Y[i] < 0) {
			xs = append(xs, l.X[i-1]+(l.X[i]-l.X[i-1])*l.Y[i-1]/(l.Y[i-1]-l.Y[i]))
		}
	}
	return xs
}

// Each test below holds a figure to what its caption says.

func TestGradientsVanishAtTheKnownEquilibria(t *testing.T) {
	bernoulli, adversarial := computed(t, "bernoulli"), computed(t, "adversarial")
	assert.InDeltaSlice(t, []float64{0, 0.227360, 1}, zeros(line(t, bernoulli[2], "RGD")), 1e-3)
	assert.InDeltaSlice(t, []float64{0, 0.398966, 1}, zeros(line(t, bernoulli[2], "PRM")), 1e-3)
	assert.InDeltaSlice(t, []float64{-0.893927, -0.582549, 2.001563}, zeros(line(t, adversarial[1], "RGD")), 1e-3)
	assert.InDeltaSlice(t, []float64{0.340299}, zeros(line(t, adversarial[3], "RGD")), 1e-3)
}

func TestChasingTheMean(t *testing.T) {
	fields, paths := computed(t, "chasing-fields"), computed(t, "chasing-paths")
	for i, rho := range []float64{0.25, 0.5, 0.99, 1.25} {
		fixed, _ := fields[i].Layers[0].(figures.Field).At(1, 1)
		deployed, _ := fields[i].Layers[1].(figures.Field).At(1, 1)
		assert.InDeltaSlice(t, []float64{-2, -2 * (1 - rho)}, []float64{fixed, deployed}, 1e-12)

		path := line(t, paths[i], "")
		assert.Equal(t, rho > 1, math.Hypot(last(path.X), last(path.Y)) > 10, "ρ = %v", rho)
	}
}

func TestProxPointHelpsOnlyAgainstOvershoot(t *testing.T) {
	for i, p := range computed(t, "prox-point") {
		assert.Greater(t, last(line(t, p, "repeated").Y), 0.5, p.Title)
		assert.Equal(t, i < 2, last(line(t, p, "proximal point, η = 0.2").Y) < 1e-4, p.Title)
	}
}

func TestAccelerationTakesTheSquareRoot(t *testing.T) {
	panels := computed(t, "acceleration") // κ grows sixteenfold
	for label, want := range map[string]float64{"SG": 16, "accelerated": 4} {
		var steps [2]float64
		for i, p := range panels {
			l := line(t, p, label)
			steps[i] = l.X[slices.IndexFunc(l.Y, func(gap float64) bool { return gap < 1e-3 })]
		}
		assert.InEpsilon(t, want, steps[1]/steps[0], 0.3, label)
	}
	assert.Greater(t, last(line(t, panels[1], "accelerated").Y), last(line(t, panels[1], "SG").Y))
}

func TestOnlyTheGradientModelDiverges(t *testing.T) {
	p := computed(t, "models")[0]
	gradient := line(t, p, "gradient")
	assert.Greater(t, last(gradient.Y), 1e50)
	for _, label := range []string{"clipped", "proximal"} {
		assert.InEpsilon(t, gradient.Y[0], line(t, p, label).Y[0], 0.01)
		assert.Less(t, slices.Max(line(t, p, label).Y), 1.0)
	}
}

func TestSave(t *testing.T) {
	recipes, err := Recipes("models", "bernoulli", "models")
	require.NoError(t, err)
	g, err := Compute(t.Context(), recipes)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, g.Save(t.Context(), dir, []figures.Format{figures.SVG, figures.PDF}))
	require.Len(t, g.Pictures, 2)
	assert.Equal(t, []string{filepath.Join(dir, "models.svg"), filepath.Join(dir, "models.pdf")}, g.Pictures[1].Files)

	var page strings.Builder
	require.NoError(t, g.Document().WriteHTML(&page))
	assert.Equal(t, 4, strings.Count(page.String(), "<svg "))
}

func TestUnknownName(t *testing.T) {
	_, err := Recipes("bernouli")
	require.ErrorContains(t, err, `no figure "bernouli"; the figures are bernoulli, `)
}

func TestEveryRecipeStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	recipes, err := Recipes()
	require.NoError(t, err)
	_, err = Compute(ctx, recipes)
	require.ErrorIs(t, err, context.Canceled)
	for _, recipe := range recipes {
		if _, err := recipe.Compute(ctx); err != nil { // those with no loop to speak of just finish
			require.ErrorIs(t, err, context.Canceled, recipe.Name)
		}
	}
}

func TestCurvatureMatchesThePaper(t *testing.T) {
	panels := computed(t, "curvature")
	at := func(l figures.Line, r float64) float64 {
		return l.Y[slices.IndexFunc(l.X, func(x float64) bool { return x > r-1e-9 })]
	}
	assert.InDelta(t, 0.5, at(line(t, panels[0], "c_1"), 0.4), 1e-6)
	assert.InDelta(t, 1.774396, at(line(t, panels[0], "c_2"), 0.4), 1e-6)
	assert.InDelta(t, 0.21, at(line(t, panels[0], "r√"), 0.4), 0.005)
	assert.InDelta(t, 4.399843, at(line(t, panels[1], "c_4"), 0.4), 1e-6)
	lower, upper := line(t, panels[2], "c_1"), line(t, panels[2], "c_2")
	for i, risk := range line(t, panels[2], "PR").Y {
		assert.True(t, lower.Y[i] <= risk+1e-9 && risk <= upper.Y[i]+1e-9, "x = %v", lower.X[i])
	}
}

func TestBasinMapsShowBothKindsOfEvidence(t *testing.T) {
	var all string
	for _, p := range computed(t, "basins") {
		assert.Contains(t, p.InlineSVG(), "proved to", p.Title)
		all += p.InlineSVG()
	}
	assert.Contains(t, all, "only observed to", "on a line, the proofs leave nothing to observe")
}

func TestSamplesStayUnderTheirBound(t *testing.T) {
	for _, p := range computed(t, "samples") {
		bound := line(t, p, "N(ε)")
		for i, samples := range line(t, p, "needed").Y {
			assert.Positive(t, samples, p.Title)
			assert.LessOrEqual(t, samples, bound.Y[i], p.Title)
		}
	}
}
