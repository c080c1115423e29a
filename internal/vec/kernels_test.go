package vec

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// inputs are three blocks of d rows by w columns, and smaller operands to match.
type inputs struct {
	d, w      int
	x, y, z   []float64
	perRow    []float64
	perColumn []float64
	matrix    []float64 // d by d
	indices   []int     // w numbers below w
}

func newInputs(d, w int, draw func() float64) *inputs {
	values := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = draw()
		}
		return x
	}
	in := &inputs{
		d: d, w: w, x: values(d * w), y: values(d * w), z: values(d * w),
		perRow: values(d), perColumn: values(w), matrix: values(d * d),
	}
	for r := range w {
		in.indices = append(in.indices, (7*r+3)%w)
	}
	return in
}

func (in *inputs) diagonal() []float64 {
	a := make([]float64, in.d*in.d)
	for i, entry := range in.perRow {
		a[i*in.d+i] = entry
	}
	return a
}

// A kernelCase runs a kernel, and says in plain arithmetic what row i, column
// r of its result should be.
type kernelCase struct {
	name  string
	shape func(d, w int) (rows, columns int)
	run   func(dst []float64, in *inputs)
	want  func(in *inputs, i, r int) float64
}

func wholeBlock(d, w int) (int, int)   { return d, w }
func onePerRow(d, _ int) (int, int)    { return d, 1 }
func onePerColumn(_, w int) (int, int) { return 1, w }
func oneNumber(_, _ int) (int, int)    { return 1, 1 }

func elementwiseCase(name string, run func(dst, x, y, z []float64), want func(x, y, z float64) float64) kernelCase {
	return kernelCase{
		name, wholeBlock,
		func(dst []float64, in *inputs) { run(dst, in.x, in.y, in.z) },
		func(in *inputs, i, r int) float64 { return want(in.x[i*in.w+r], in.y[i*in.w+r], in.z[i*in.w+r]) },
	}
}

func unaryCase(name string, run func(dst, x []float64), want func(float64) float64) kernelCase {
	return elementwiseCase(name, func(dst, x, _, _ []float64) { run(dst, x) }, func(x, _, _ float64) float64 { return want(x) })
}

func binaryCase(name string, run func(dst, x, y []float64), want func(x, y float64) float64) kernelCase {
	return elementwiseCase(name, func(dst, x, y, _ []float64) { run(dst, x, y) }, func(x, y, _ float64) float64 { return want(x, y) })
}

func sumOver(n int, term func(int) float64) (sum float64) {
	for i := range n {
		sum += term(i)
	}
	return sum
}

func shrunk(x, c float64) float64 { return math.Copysign(max(math.Abs(x)-c, 0), x) }

func (in *inputs) at(block []float64, i, r int) float64 { return block[i*in.w+r] }

func (in *inputs) product(i, r int) float64 {
	return sumOver(in.d, func(j int) float64 { return in.matrix[i*in.d+j] * in.at(in.x, j, r) })
}

func (in *inputs) distance(_, r int) float64 {
	return sumOver(in.d, func(i int) float64 { return math.Pow(in.at(in.x, i, r)-in.perRow[i], 2) })
}

var elementwiseCases = []kernelCase{
	binaryCase("Add", Add, func(x, y float64) float64 { return x + y }),
	binaryCase("Sub", Sub, func(x, y float64) float64 { return x - y }),
	binaryCase("Mul", Mul, func(x, y float64) float64 { return x * y }),
	binaryCase("Div", Div, func(x, y float64) float64 { return x / y }),
	binaryCase("Min", Min, math.Min),
	binaryCase("Max", Max, math.Max),
	elementwiseCase("MulAdd", MulAdd, math.FMA),
	unaryCase("Abs", Abs, math.Abs),
	unaryCase("Sqrt", Sqrt, math.Sqrt),
	unaryCase("Exp", Exp, math.Exp),
	unaryCase("Log", Log, math.Log),
	unaryCase("Tanh", Tanh, math.Tanh),
	unaryCase("Sigmoid", Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	unaryCase("Softplus", Softplus, func(x float64) float64 { return math.Log1p(math.Exp(x)) }),
	unaryCase("Fill", func(dst, _ []float64) { Fill(dst, 0.3) }, func(float64) float64 { return 0.3 }),
	unaryCase("Scale", func(dst, x []float64) { Scale(dst, 0.3, x) }, func(x float64) float64 { return 0.3 * x }),
	unaryCase("Linear", func(dst, x []float64) { Linear(dst, 0.3, x, 7) }, func(x float64) float64 { return 0.3*x + 7 }),
	unaryCase("Clip", func(dst, x []float64) { Clip(dst, x, 0, 1.5) }, func(x float64) float64 { return min(max(x, 0), 1.5) }),
	unaryCase("SoftThreshold", func(dst, x []float64) { SoftThreshold(dst, x, 0.3) }, func(x float64) float64 { return shrunk(x, 0.3) }),
	unaryCase("SoftThresholdZero", func(dst, x []float64) { SoftThreshold(dst, x, 0) }, func(x float64) float64 { return x }),
	binaryCase("AddScaled", func(dst, x, y []float64) { AddScaled(dst, x, 0.3, y) }, func(x, y float64) float64 { return x + 0.3*y }),
	binaryCase("Combine", func(dst, x, y []float64) { Combine(dst, 0.3, x, 7, y) }, func(x, y float64) float64 { return 0.3*x + 7*y }),
	binaryCase("Step", func(dst, x, y []float64) { Step(dst, x, y, 0.3, 0.2, 0.9) },
		func(x, y float64) float64 { return 0.9 * shrunk(x-0.3*y, 0.2) }),
	binaryCase("PlainStep", func(dst, x, y []float64) { Step(dst, x, y, 0.3, 0, 1) }, func(x, y float64) float64 { return x - 0.3*y }),
	binaryCase("StepToward", func(dst, x, y []float64) { StepToward(dst, x, x, y, 0.3, 0.2, 0.9) },
		func(x, y float64) float64 { return 0.9 * shrunk(x-0.3*(x-y), 0.2) }),
	elementwiseCase("Advance", func(dst, x, y, z []float64) { Advance(dst, x, y, []float64{0.3, 7}, [][]float64{z, x}) },
		func(x, y, z float64) float64 { return x + y*(0.3*z+7*x) }),
	elementwiseCase("AddErrorSquares", func(dst, x, y, z []float64) { copy(dst, x); AddErrorSquares(dst, y, z, x, 0.3, 7) },
		func(x, y, z float64) float64 { return x + math.Pow(y/(0.3+7*max(math.Abs(z), math.Abs(x))), 2) }),
}

var blockCases = []kernelCase{
	{
		"Broadcast", wholeBlock, func(dst []float64, in *inputs) { Broadcast(dst, in.perRow) },
		func(in *inputs, i, _ int) float64 { return in.perRow[i] },
	},
	{
		"SubVector", wholeBlock, func(dst []float64, in *inputs) { SubVector(dst, in.x, in.perRow) },
		func(in *inputs, i, r int) float64 { return in.at(in.x, i, r) - in.perRow[i] },
	},
	{
		"ScaleColumns", wholeBlock, func(dst []float64, in *inputs) { ScaleColumns(dst, in.x, in.perColumn) },
		func(in *inputs, i, r int) float64 { return in.at(in.x, i, r) * in.perColumn[r] },
	},
	{
		"CombineColumns", wholeBlock, func(dst []float64, in *inputs) { CombineColumns(dst, in.perColumn, in.x, 0.3, in.y) },
		func(in *inputs, i, r int) float64 { return in.perColumn[r]*in.at(in.x, i, r) + 0.3*in.at(in.y, i, r) },
	},
	{
		"Gather", wholeBlock, func(dst []float64, in *inputs) { Gather(dst, in.x, in.indices) },
		func(in *inputs, i, r int) float64 { return in.x[in.indices[r]*in.d+i] },
	},
	{
		"Transpose", wholeBlock, func(dst []float64, in *inputs) { Transpose(dst, in.x, in.w) },
		func(in *inputs, i, r int) float64 { return in.x[r*in.d+i] },
	},
	{
		"ColumnDots", onePerColumn, func(dst []float64, in *inputs) { ColumnDots(dst, in.x, in.y) },
		func(in *inputs, _, r int) float64 {
			return sumOver(in.d, func(i int) float64 { return in.at(in.x, i, r) * in.at(in.y, i, r) })
		},
	},
	{"ColumnDistances", onePerColumn, func(dst []float64, in *inputs) { ColumnDistances(dst, in.x, in.perRow) }, (*inputs).distance},
	{
		"SquaredDistance", oneNumber, func(dst []float64, in *inputs) { dst[0] = SquaredDistance(in.x, in.perRow) },
		func(in *inputs, _, _ int) float64 {
			return sumOver(in.w, func(r int) float64 { return in.distance(0, r) })
		},
	},
	{
		"DotDifference", oneNumber, func(dst []float64, in *inputs) { dst[0] = DotDifference(in.z, in.x, in.y) },
		func(in *inputs, _, _ int) float64 {
			return sumOver(len(in.x), func(k int) float64 { return in.z[k] * (in.x[k] - in.y[k]) })
		},
	},
	{
		"RowSums", onePerRow, func(dst []float64, in *inputs) { RowSums(dst, in.x) },
		func(in *inputs, i, _ int) float64 {
			return sumOver(in.w, func(r int) float64 { return in.at(in.x, i, r) })
		},
	},
	{
		"RowDots", onePerRow, func(dst []float64, in *inputs) { RowDots(dst, in.x, in.perColumn) },
		func(in *inputs, i, _ int) float64 {
			return sumOver(in.w, func(r int) float64 { return in.at(in.x, i, r) * in.perColumn[r] })
		},
	},
	{"Product", wholeBlock, func(dst []float64, in *inputs) { Product(dst, nil, in.matrix, in.x, in.w) }, (*inputs).product},
	{
		"ProductInPlace", wholeBlock, func(dst []float64, in *inputs) { copy(dst, in.y); Product(dst, dst, in.matrix, in.x, in.w) },
		func(in *inputs, i, r int) float64 { return in.at(in.y, i, r) + in.product(i, r) },
	},
}

var affineCases = []kernelCase{
	{
		"Dense", wholeBlock, func(dst []float64, in *inputs) { NewAffine(in.d, in.matrix, in.perRow).Add(dst, in.y, in.x) },
		func(in *inputs, i, r int) float64 { return in.at(in.y, i, r) + in.perRow[i] + in.product(i, r) },
	},
	{
		"OneRow", onePerColumn, func(dst []float64, in *inputs) { NewAffine(1, row(in.matrix, 0, in.d), []float64{7}).Apply(dst, in.x) },
		func(in *inputs, _, r int) float64 { return 7 + in.product(0, r) },
	},
	{
		"Diagonal", wholeBlock, func(dst []float64, in *inputs) { NewAffine(in.d, in.diagonal(), nil).Apply(dst, in.x) },
		func(in *inputs, i, r int) float64 { return in.perRow[i] * in.at(in.x, i, r) },
	},
	{
		"DiagonalWithBase", wholeBlock, func(dst []float64, in *inputs) { NewAffine(in.d, in.diagonal(), in.perRow).Add(dst, in.y, in.x) },
		func(in *inputs, i, r int) float64 { return in.at(in.y, i, r) + in.perRow[i]*(1+in.at(in.x, i, r)) },
	},
}

var allCases = slices.Concat(elementwiseCases, blockCases, affineCases)

// result runs the kernel, and fails if it writes outside its destination.
func (c kernelCase) result(t *testing.T, in *inputs) []float64 {
	const margin, untouched = 8, 12345.0
	rows, columns := c.shape(in.d, in.w)
	n := rows * columns
	memory := slices.Repeat([]float64{untouched}, n+2*margin)
	c.run(memory[margin:margin+n:margin+n], in)
	for i := range margin {
		if memory[i] != untouched || memory[margin+n+i] != untouched {
			require.FailNow(t, "wrote out of bounds", "%s, %d by %d", c.name, in.d, in.w)
		}
	}
	return memory[margin : margin+n]
}

// eachShape covers every remainder of the tile sizes and unrolled loops.
func eachShape(draw func() float64, visit func(*inputs)) {
	for w := 1; w <= 73; w++ {
		for _, d := range []int{1, 2, 3, 7, 12} {
			visit(newInputs(d, w, draw))
		}
	}
	for d := 4; d <= 70; d++ {
		visit(newInputs(d, 1, draw))
		visit(newInputs(d, 9, draw))
	}
}

func ordinary(source rand.Source) func() float64 {
	return func() float64 { return float64(int64(source.Uint64())) / (1 << 61) }
}

var edgeValues = []float64{
	0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1, -1, 0.3, -0.3, 1.5, 20, -20,
	math.MaxFloat64, -math.MaxFloat64, 5e-324, -5e-324, 0x1p-1022, 0x1p-1023, 709.7, 709.8, -709, -745.1, -745.2,
}

// awkward mixes ordinary numbers with edge values and arbitrary bit patterns.
func awkward(source rand.Source) func() float64 {
	return func() float64 {
		switch source.Uint64() % 4 {
		case 0:
			return edgeValues[source.Uint64()%uint64(len(edgeValues))]
		case 1:
			return math.Float64frombits(source.Uint64())
		}
		return ordinary(source)()
	}
}

func bitsOf(x []float64) []uint64 {
	words := make([]uint64, len(x))
	for i, v := range x {
		if math.IsNaN(v) {
			v = math.NaN()
		}
		words[i] = math.Float64bits(v)
	}
	return words
}

func TestKernelsMatchTheirFormulas(t *testing.T) {
	eachShape(ordinary(rand.NewPCG(1, 1)), func(in *inputs) {
		for _, c := range allCases {
			_, columns := c.shape(in.d, in.w)
			for k, got := range c.result(t, in) {
				want := c.want(in, k/columns, k%columns)
				if math.IsNaN(want) != math.IsNaN(got) || math.Abs(got-want) > 1e-13*(1+math.Abs(want)) {
					require.Equal(t, want, got, "%s, %d by %d, element %d", c.name, in.d, in.w, k)
				}
			}
		}
	})
}

func TestEveryPathGivesTheSameBits(t *testing.T) {
	for _, draw := range []func() float64{ordinary(rand.NewPCG(2, 2)), awkward(rand.NewPCG(3, 3))} {
		eachShape(draw, func(in *inputs) {
			for _, c := range allCases {
				var want []uint64
				for path := range simd.Paths() {
					got := bitsOf(c.result(t, in))
					if want == nil {
						want = got
					} else if !slices.Equal(want, got) {
						require.Equal(t, want, got, "%s on %s, %d by %d", c.name, path, in.d, in.w)
					}
				}
			}
		})
	}
}

// The digest holds other architectures and compilers to the same bits.
func TestEveryMachineGivesTheSameBits(t *testing.T) {
	digest := fnv.New64a()
	for _, draw := range []func() float64{ordinary(rand.NewPCG(4, 4)), awkward(rand.NewPCG(5, 5))} {
		for _, shape := range [][2]int{{1, 1}, {3, 1}, {40, 1}, {3, 5}, {17, 100}} {
			in := newInputs(shape[0], shape[1], draw)
			for _, c := range allCases {
				_, err := fmt.Fprint(digest, bitsOf(c.result(t, in)))
				require.NoError(t, err)
			}
		}
	}
	assert.Equal(t, uint64(0x984f0fab51eeb649), digest.Sum64())
}

func TestDestinationMayBeAnInput(t *testing.T) {
	for path := range simd.Paths() {
		for _, c := range elementwiseCases[:len(elementwiseCases)-1] { // the last accumulates
			in := newInputs(3, 15, ordinary(rand.NewPCG(6, 6)))
			want := c.result(t, in)
			c.run(in.x, in)
			assert.Equal(t, bitsOf(want), bitsOf(in.x), "%s on %s", c.name, path)
		}
	}
}

func TestEmptyBlocks(t *testing.T) {
	for range simd.Paths() {
		for _, c := range allCases {
			for _, in := range []*inputs{newInputs(3, 0, rand.Float64), newInputs(0, 9, rand.Float64)} {
				_, columns := c.shape(in.d, in.w)
				for k, got := range c.result(t, in) {
					assert.Equal(t, bitsOf([]float64{c.want(in, k/columns, k%columns)}), bitsOf([]float64{got}), c.name)
				}
			}
		}
	}
}

func TestNaNThresholdIsNotLost(t *testing.T) {
	x := slices.Repeat([]float64{1}, 8)
	SoftThreshold(x, x, math.NaN())
	assert.True(t, math.IsNaN(x[0]))
}

func TestMismatchesPanic(t *testing.T) {
	short, long := make([]float64, 16), make([]float64, 24)
	for name, call := range map[string]func(){
		"lengths":        func() { Add(long, long, short) },
		"ragged block":   func() { SquaredDistance(long, short) },
		"no rows":        func() { Broadcast(long, nil) },
		"matrix":         func() { Product(short, nil, long, long, 8) },
		"short base":     func() { NewAffine(3, long[:9], nil).Add(long, short, long) },
		"short stage":    func() { Advance(long, long, long, []float64{1}, [][]float64{short}) },
		"index too high": func() { Gather(short, long, []int{7: 12}) },
		"negative index": func() { Gather(short, long, []int{7: -1}) },
	} {
		assert.Panics(t, call, name)
	}
}

func BenchmarkKernel(b *testing.B) {
	source := rand.NewPCG(1, 1)
	in := newInputs(32, 32, func() float64 { return math.Abs(ordinary(source)()) })
	for _, c := range slices.Concat(elementwiseCases, blockCases) {
		rows, columns := c.shape(in.d, in.w)
		dst := make([]float64, rows*columns)
		for path := range simd.Paths() {
			b.Run(fmt.Sprintf("name=%s/path=%s", c.name, path), func(b *testing.B) {
				for b.Loop() {
					c.run(dst, in)
				}
			})
		}
	}
}
