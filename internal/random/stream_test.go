package random

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/internal/simd"
)

var _ rand.Source = (*Stream)(nil)

// assertCounts applies a two-sided chi-square test at level 2e-6.
func assertCounts(t *testing.T, counts []float64, probability func(bin int) float64) {
	t.Helper()
	total := stat.Mean(counts, nil) * float64(len(counts))
	expected := make([]float64, len(counts))
	for bin := range expected {
		expected[bin] = total * probability(bin)
	}
	p := distuv.ChiSquared{K: float64(len(counts) - 1)}.CDF(stat.ChiSquare(counts, expected))
	t.Logf("chi-square quantile %.4f", p)
	assert.InDelta(t, 0.5, p, 0.5-1e-6)
}

func assertEvenCounts(t *testing.T, counts []float64) {
	t.Helper()
	assertCounts(t, counts, func(int) float64 { return 1 / float64(len(counts)) })
}

func TestGeneratorsMatchTheirPublishedOutput(t *testing.T) {
	for path := range simd.Paths() {
		var s state
		s[0][5], s[1][5], s[2][5], s[3][5] = 1, 2, 3, 4
		words := make([]uint64, 4*lanes)
		s.words(words)
		assert.Equal(t, []uint64{41943041, 58720359, 3588806011781223, 3591011842654386},
			[]uint64{words[5], words[13], words[21], words[29]}, path)
	}
	assert.Equal(t, uint64(0xe220a8397b1dcdaf), new(splitMix).next())
}

// The digest holds every path and architecture to the same bits.
func TestEveryMachineGivesTheSameBits(t *testing.T) {
	for path := range simd.Paths() {
		s, digest := New(1, 2), fnv.New64a()
		for n := range 1100 {
			normals, uniforms, indices := make([]float64, n), make([]float64, n%70), make([]int, n%90)
			s.Normals(normals)
			s.Uniforms(uniforms)
			s.Indices(indices, n+1)
			require.NoError(t, binary.Write(digest, binary.LittleEndian, append(normals, uniforms...)))
			_, err := fmt.Fprint(digest, indices, s.Uint64())
			require.NoError(t, err)
		}
		assert.Equal(t, uint64(0x9ff93eaf01d46c4b), digest.Sum64(), path)
	}
}

func TestDrawsDoNotDependOnHowTheyAreRequested(t *testing.T) {
	for name, c := range map[string]struct {
		many func(*Stream, []float64)
		one  func(*Stream) float64
	}{
		"normal":  {(*Stream).Normals, (*Stream).Normal},
		"uniform": {(*Stream).Uniforms, func(s *Stream) float64 { return unit(s.Uint64()) }},
	} {
		bulk, single := New(3, 4), New(3, 4)
		for _, n := range []int{0, 1, 63, 64, 65, 5, 3000, 2, 128} {
			want, got := make([]float64, n), make([]float64, n)
			for i := range want {
				want[i] = c.one(single)
			}
			c.many(bulk, got)
			assert.Equal(t, want, got, name)
		}
	}
}

func TestResetForgetsBufferedDraws(t *testing.T) {
	used, fresh := New(1, 1), New(5, 6)
	used.Normal()
	used.Uint64()
	used.Reset(5, 6)
	assert.Equal(t, []any{fresh.Normal(), fresh.Uint64()}, []any{used.Normal(), used.Uint64()})
}

func TestUniformsAreUniformInPairs(t *testing.T) {
	draws := make([]float64, 1<<20)
	New(1, 0).Uniforms(draws)
	for _, lag := range []int{1, lanes} {
		counts := make([]float64, 32*32)
		for i := range draws {
			if i/lag%2 == 1 {
				counts[32*int(32*draws[i-lag])+int(32*draws[i])]++
			}
		}
		assertEvenCounts(t, counts)
	}
}

func TestIndicesAreUniform(t *testing.T) {
	indices, counts := make([]int, 1<<20), make([]float64, 1237)
	New(2, 0).Indices(indices, len(counts))
	for _, index := range indices {
		counts[index]++
	}
	assertEvenCounts(t, counts)
	assert.Panics(t, func() { New(2, 0).Indices(indices, 0) })
}

func TestNeighboringStreamsAreIndependent(t *testing.T) {
	for name, pair := range map[string]func(uint64) (a, b *Stream){
		"next index": func(i uint64) (a, b *Stream) { return New(0, 2*i), New(0, 2*i+1) },
		"next seed":  func(i uint64) (a, b *Stream) { return New(2*i, 0), New(2*i+1, 0) },
		"swapped":    func(i uint64) (a, b *Stream) { return New(i+1, 0), New(0, i+1) },
	} {
		t.Run(name, func(t *testing.T) {
			counts := make([]float64, 16*16)
			for i := range uint64(50_000) {
				a, b := pair(i)
				counts[int(16*unit(a.Uint64()))*16+int(16*unit(b.Uint64()))]++
			}
			assertEvenCounts(t, counts)
		})
	}
}

func TestUnitExcludesOne(t *testing.T) {
	assert.Zero(t, unit(0))
	assert.Less(t, unit(math.MaxUint64), 1.0)
}

func BenchmarkStream(b *testing.B) {
	s, values, indices := New(1, 1), make([]float64, 1024), make([]int, 1024)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"Reset", func() { s.Reset(1, 2) }},
		{"Normal", func() { s.Normals(values[:1]) }},
		{"Normals", func() { s.Normals(values) }},
		{"Uniforms", func() { s.Uniforms(values) }},
		{"Indices", func() { s.Indices(indices, 1000) }},
	} {
		for path := range simd.Paths() {
			b.Run(fmt.Sprintf("name=%s/path=%s", c.name, path), func(b *testing.B) {
				for b.Loop() {
					c.run()
				}
			})
		}
	}
}
