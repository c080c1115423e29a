package figures

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/vg"
)

// everyLayer returns a panel that draws values with each kind of layer.
func everyLayer(values []float64, log bool) Panel {
	first, last := values[0], values[len(values)-1]
	return Panel{
		Title: "‖x_t − x̄‖^2",
		X:     Axis{Label: "x", Log: log},
		Y:     Axis{Label: "∇φ", Log: log},
		Layers: []Layer{
			Span{Label: "shade", From: first, To: last},
			Span{Label: "bar", From: first, To: last, Lane: 1},
			Field{Label: "field", At: func(x, y float64) (float64, float64) { return y * last, -x }},
			Line{Label: "line", X: values, Y: values, Marker: Ring},
			Line{Y: values, Dashed: true},
			Points{Label: "points", X: values, Y: values, Marker: Cross},
			Rule{Label: "level", At: first},
			Rule{At: last, Vertical: true},
		},
	}
}

// svgTexts returns the pieces of text of a well-formed SVG document.
func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	for name, values := range map[string][]float64{
		"ordinary":  {1, 3, 2, 10},
		"one point": {2},
		"zeros":     {0, 0, 0},
		"negative":  {-1, -5, 3},
		"undefined": {math.NaN(), math.Inf(1), math.Inf(-1)},
		"gaps":      {1, math.NaN(), 2, 3, math.Inf(1), 0, 4},
		"overflow":  {-math.MaxFloat64, 1, 1e299, math.MaxFloat64},
		"underflow": {5e-324, 1e-320},
		"rounding":  {1, 1 + 2e-16, 1 - 1e-16},
	} {
		for _, log := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " log=", log), func(t *testing.T) {
				svg := everyLayer(values, log).InlineSVG()
				assert.Contains(t, svgTexts(t, svg), "level")
				assert.NotRegexp(t, `NaN|Inf`, svg)
			})
		}
	}
}

func TestFormats(t *testing.T) {
	figure := Of(everyLayer([]float64{1, 3, 2}, false), halves(), Panel{}, Panel{})
	for format, start := range map[Format]string{SVG: "<?xml", PDF: "%PDF-", PNG: "\x89PNG"} {
		var file bytes.Buffer
		require.NoError(t, figure.Write(&file, format))
		assert.True(t, strings.HasPrefix(file.String(), start), format)
	}
	require.ErrorContains(t, figure.Write(io.Discard, "gif"), `"gif": use svg, pdf, png or csv`)
	require.ErrorContains(t, Figure{}.Write(io.Discard, SVG), "no panels")
}

// halves is a map that is blue below and orange above.
func halves() Panel {
	return Panel{Square: true, Layers: []Layer{Map{
		XMax: 1, YMax: 1, Cells: []int{0, 1}, Columns: 1, Classes: []Class{{Label: "low", Color: Blue}, {Label: "high", Color: Orange}},
	}}}
}

func TestMapRowsRunUpward(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, Of(halves()).Write(&file, PNG))
	picture, err := png.Decode(&file)
	require.NoError(t, err)
	size := picture.Bounds().Size()
	at := func(y int) color.RGBA { return color.RGBAModel.Convert(picture.At(size.X/2, y)).(color.RGBA) }
	top, bottom := at(size.Y/4), at(size.Y*2/3)
	assert.Greater(t, top.R, top.B)
	assert.Greater(t, bottom.B, bottom.R)
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{-1, 0.3, 1}, "−1 −0.5 0 0.5 1"},
		{Axis{}, []float64{1, 2, 3}, "1 2 3"},
		{Axis{Min: 0, Max: 0.3}, []float64{7}, "0 0.05 0.1 0.15 0.2 0.25 0.3"},
		{Axis{}, []float64{0, 3e6}, "0 1·10^{6} 2·10^{6} 3·10^{6}"},
		{Axis{Log: true}, []float64{0, 1e-9, 1}, "10^{−8} 10^{−6} 10^{−4} 10^{−2} 10^{0}"},
		{Axis{Log: true}, []float64{1, 20}, "1 2 5 10 20"},
		{Axis{Log: true}, []float64{0, 0}, "−1 0 1"},
	} {
		var labels []string
		for _, tick := range newScale(test.axis, test.values, false).ticks() {
			labels = append(labels, tick.Label)
		}
		assert.Equal(t, test.want, strings.Join(labels, " "))
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	path := make([]vg.Point, 100_000)
	for i := range path {
		path[i].X = vg.Length(i) / 400
	}
	path[31_415].Y, path[31_416].Y = 50, -20
	thinned := thin(path)
	assert.Less(t, len(thinned), 100)
	assert.Subset(t, thinned, []vg.Point{path[0], path[31_415], path[31_416], path[len(path)-1]})
}

func TestLongSeriesStaySmall(t *testing.T) {
	xs, ys := Sample(0, 1e5, 200_000, math.Sin)
	assert.Less(t, len(Panel{Layers: []Layer{Line{X: xs, Y: ys}}}.InlineSVG()), 50_000)
}

func TestLabelsStayText(t *testing.T) {
	const hostile = `<script>]]>|=1+1 &"`
	texts := svgTexts(t, Panel{
		Title:  hostile,
		X:      Axis{Label: "debt_ratio\x00\x1b"},
		Y:      Axis{Label: strings.Repeat("long ", 1000)},
		Layers: []Layer{Line{Label: hostile + "!"}},
	}.InlineSVG())
	assert.Subset(t, texts, []string{hostile, hostile + "!", "debt_ratio  "})
	assert.Regexp(t, `long[a-z ]{10,60}…`, strings.Join(texts, "\n"))
}

func TestLegendNamesEachLabelOnce(t *testing.T) {
	var panel Panel
	for i := range 200 {
		panel.Layers = append(panel.Layers, Line{Label: fmt.Sprint("series ", i/2), Color: Nth(i)})
	}
	entries, _ := panel.layOutLegend()
	assert.Equal(t, "series 1", entries[1].label)
	assert.Equal(t, "and more", entries[len(entries)-1].label)
}

func TestInlineSVGFollowsThePage(t *testing.T) {
	xs, ys := Circle(0, 0, 1)
	svg := Panel{Layers: []Layer{Line{X: xs, Y: ys, Color: Ink}}}.InlineSVG()
	assert.Contains(t, svg, "stroke:currentColor")
	assert.NotRegexp(t, `#1F2328|#FFFFFF|#000000`, svg)
}
