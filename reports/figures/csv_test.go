package figures_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/reports/figures"
)

func TestCSVHoldsEveryNumberAndNoFormula(t *testing.T) {
	var got strings.Builder
	require.NoError(t, figures.Of(figures.Panel{Y: figures.Axis{Label: "error, squared"}, Layers: []figures.Layer{
		figures.Line{Label: "=1+1", Y: []float64{1.0 / 3, math.NaN()}},
		figures.Points{X: []float64{-2}, Y: []float64{1e-300}},
		figures.Rule{Label: "limit", At: 1},
		figures.Rule{Label: "limit", At: 2, Vertical: true},
		figures.Map{XMax: 2, YMax: 4, Columns: 2, Cells: []int{0, -1, -1, 0}, Classes: []figures.Class{{Label: "basin"}}},
	}}).Write(&got, figures.CSV))
	assert.Equal(t, `plot,series,x,y
"error, squared",'=1+1,0,0.3333333333333333
"error, squared",'=1+1,1,
"error, squared",series,-2,1e-300
"error, squared",limit,,1
"error, squared",limit (2),2,
"error, squared",basin,0.5,1
"error, squared",basin,1.5,3
`, got.String())
}
