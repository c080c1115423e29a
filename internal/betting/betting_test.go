package betting_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/internal/betting"
)

// shapes are distributions of mean 1.
var shapes = []struct {
	name string
	draw func(*rand.Rand) float64
}{
	{"chi-square-1", func(r *rand.Rand) float64 { z := r.NormFloat64(); return z * z }},
	{"exponential", (*rand.Rand).ExpFloat64},
	{"lognormal-1.5", func(r *rand.Rand) float64 { return math.Exp(1.5*r.NormFloat64() - 1.125) }},
}

type sequentialTest interface{ Add(...float64) bool }

// alarmTimes returns, sorted, after how many samples of the given mean each
// trial alarmed. Trials that stay silent are left out.
func alarmTimes(trials, samples int, mean float64, draw func(*rand.Rand) float64, newTest func() sequentialTest) []int {
	random := rand.New(rand.NewPCG(1, 2))
	var times []int
	chunk := make([]float64, 10)
	for range trials {
		test := newTest()
		for n := len(chunk); n <= samples; n += len(chunk) {
			for i := range chunk {
				chunk[i] = mean * draw(random)
			}
			if test.Add(chunk...) {
				times = append(times, n)
				break
			}
		}
	}
	slices.Sort(times)
	return times
}

func upper(level float64) func() sequentialTest {
	return func() sequentialTest { return betting.NewUpperTest(1, level) }
}

func lower(level float64) func() sequentialTest {
	return func() sequentialTest { return betting.NewLowerTest(1, 3, level) }
}

func TestFalseAlarmsStayWithinTheLevel(t *testing.T) {
	const trials, level = 2000, 0.05
	for _, shape := range shapes {
		alarms := len(alarmTimes(trials, 2000, 1, shape.draw, upper(level)))
		t.Logf("%s: %.1f%% false alarms", shape.name, 100*float64(alarms)/trials)
		assert.LessOrEqual(t, alarms, int(level*trials), shape.name)
		assert.Positive(t, alarms, "a test that never alarms is within any level")
	}
	alarms := len(alarmTimes(trials, 2000, 1, shapes[0].draw, lower(level)))
	t.Logf("lower test: %.1f%% false alarms", 100*float64(alarms)/trials)
	assert.LessOrEqual(t, alarms, int(level*trials))
}

func TestPower(t *testing.T) {
	const trials, level = 20, 1e-15
	assert.Len(t, alarmTimes(trials, 3000, 1.5, shapes[0].draw, upper(level)), trials)
	assert.Len(t, alarmTimes(trials, 50_000, 1.1, shapes[0].draw, upper(level)), trials)
	assert.Len(t, alarmTimes(trials, 15_000, 0.8, shapes[0].draw, lower(level)), trials)
}

func TestDegenerateTests(t *testing.T) {
	assert.False(t, betting.NewUpperTest(0, 0.05).Add(0, 0))
	assert.True(t, betting.NewUpperTest(0, 0.05).Add(0, 1e-9, 0))
	assert.True(t, betting.NewUpperTest(1, 0.05).Add(math.NaN()))
	assert.False(t, betting.NewLowerTest(0, 3, 0.05).Add(0, 0))
	assert.True(t, betting.NewLowerTest(1, 3, 0.05).Add(math.NaN()))
}

// BenchmarkPower measures the figures in docs/evidence.md.
func BenchmarkPower(b *testing.B) {
	const trials, level = 500, 1e-15 // about that of a claim's thousandth case
	for _, shape := range shapes {
		for _, mean := range []float64{1.1, 1.5} {
			b.Run(fmt.Sprintf("shape=%s/mean=%v", shape.name, mean), func(b *testing.B) {
				var times []int
				for b.Loop() {
					times = alarmTimes(trials, math.MaxInt, mean, shape.draw, upper(level))
				}
				b.ReportMetric(float64(times[trials/2]), "median-samples")
				b.ReportMetric(float64(times[trials*99/100]), "p99-samples")
			})
		}
	}
}

func TestRenewedTestFindsALateRise(t *testing.T) {
	for share, want := range map[float64]bool{0: false, 1e-3: true} {
		test := betting.NewUpperTest(1, 1e-6)
		assert.False(t, test.Add(slices.Repeat([]float64{0, 2}, 10_000)...))
		test.Renew(share)
		assert.Equal(t, want, test.Add(slices.Repeat([]float64{2}, 100)...))
	}
}
