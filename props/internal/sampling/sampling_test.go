package sampling

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/sim"
)

func TestNormalArea(t *testing.T) {
	for _, test := range []struct {
		other distuv.Normal
		want  float64
	}{
		{distuv.Normal{Sigma: 1}, 0},
		{distuv.Normal{Mu: 3, Sigma: 1}, 3},
		{distuv.Normal{Sigma: 3}, 2 * math.Sqrt(2/math.Pi)},
		{distuv.Normal{}, math.Sqrt(2 / math.Pi)},
	} {
		assert.InDelta(t, test.want, normalArea(distuv.UnitNormal, test.other), 1e-13)
	}
}

func TestLaw(t *testing.T) {
	location := sim.Location{Mean: []float64{1}, Feedback: [][]float64{{2}}, Scale: [][]float64{{3}}, Noise: sim.Laplace{}}
	data, err := sim.NewStrategic([][]float64{{1}, {5}}, []float64{0, 1}, []float64{2})
	assert.NoError(t, err)
	for _, test := range []struct {
		m    sim.Map
		u    []float64
		want []float64
	}{
		{location, []float64{2}, []float64{6, 36, 6}},
		{sim.Bernoulli{Probability: sim.Ramp{Slope: []float64{0.25}}}, []float64{1}, []float64{0.25, 0.1875, 4}},
		{data, []float64{1, 2}, []float64{2, 9, 2}},
	} {
		l := lawOf(test.m, []float64{1}, test.u)
		assert.Equal(t, test.want, []float64{l.mean, l.variance, l.kurtosis})
	}
}
