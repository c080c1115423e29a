package linear_test

import (
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/theory"
)

func load(t *testing.T, source string) (*linear.Form, error) {
	path := filepath.Join(t.TempDir(), "m.toml")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	return linear.Load(path)
}

const nesterov = `[method]
state      = { x = "x0", p = "x0" }
update     = ["y = x + beta*(x - p)", "p = x", "x = prox(y - eta*grad(y), eta)"]
parameters = { beta = "(root - 1)/(root + 1)", root = "sqrt(kappa)" }
`

func texts(row []*big.Rat) string {
	var weights []string
	for _, weight := range row {
		weights = append(weights, weight.RatString())
	}
	return strings.Join(weights, " ")
}

func TestTableauIsExact(t *testing.T) {
	form, err := load(t, nesterov)
	require.NoError(t, err)
	pass, err := form.Exact(map[string]*big.Rat{"kappa": big.NewRat(9, 4), "eta": big.NewRat(1, 10)})
	require.NoError(t, err)
	assert.True(t, pass.Exact)
	require.Len(t, pass.Calls, 2)
	assert.Equal(t, "6/5 -1/5 0 0", texts(pass.Calls[0].Deployed))
	assert.Equal(t, "6/5 -1/5 -1/10 0", texts(pass.Calls[1].At))
	assert.Equal(t, "0 0 0 1", texts(pass.Next[0]))
	assert.Equal(t, "1 0 0 0", texts(pass.Next[1]))

	bound, err := form.Bind(map[string]float64{"beta": 0.25})
	require.NoError(t, err)
	evaluator := bound.NewEvaluator()
	require.NoError(t, evaluator.At(1, 0.5))
	assert.Equal(t, []float64{1.25, -0.25, -0.5, 0}, evaluator.Tableau().Calls[1].At)
	assert.ErrorIs(t, evaluator.At(1, -1), theory.ErrHypothesis)
}

func TestIrrationalParametersAreNamed(t *testing.T) {
	form, err := load(t, nesterov)
	require.NoError(t, err)
	pass, err := form.Exact(map[string]*big.Rat{"kappa": big.NewRat(2, 1), "eta": big.NewRat(1, 10)})
	require.NoError(t, err)
	assert.False(t, pass.Exact)
	assert.Equal(t, "1.41421356237", pass.Rounded["root"].FloatString(11))

	_, err = form.Exact(nil)
	require.ErrorContains(t, err, "kappa has no value")
	_, err = form.Bind(nil)
	require.ErrorContains(t, err, "a known kappa")
}

func TestDecimalsAreReadAsTyped(t *testing.T) {
	form, err := load(t, `[method]
state  = { x = "x0" }
update = """
	# odd passes have no value
	c = -0.1000000000000000000001 + (t % 2 == 0 ? 2^-t : 1/0)
	x = x0 + c*x  # back to the start
"""`)
	require.NoError(t, err)
	pass, err := form.Exact(map[string]*big.Rat{"t": big.NewRat(2, 1)})
	require.NoError(t, err)
	assert.True(t, pass.Exact)
	assert.Equal(t, "0.1499999999999999999999", pass.Next[0][0].FloatString(22))
	assert.Equal(t, "0 1", texts(pass.Next[1]), "the start is kept")
	_, err = form.Exact(map[string]*big.Rat{"t": big.NewRat(1, 1)})
	assert.ErrorContains(t, err, "no finite value")
}

// Without a limit, a few dozen products would fill any memory.
func TestFractionsPastTheLimitAreRounded(t *testing.T) {
	form, err := linear.Definition{State: map[string]string{"x": "x0"}, Update: []string{"a = 1 - eta^200000", "x = a*(2 - a)*x"}}.Compile()
	require.NoError(t, err)
	pass, err := form.Exact(map[string]*big.Rat{"eta": big.NewRat(1, 4)})
	require.NoError(t, err)
	assert.False(t, pass.Exact)
}

func TestAPrintedMethodReadsBack(t *testing.T) {
	form, err := load(t, nesterov)
	require.NoError(t, err)
	again, err := load(t, form.String())
	require.NoError(t, err)
	assert.Equal(t, form.Definition, again.Definition)
}

func TestMistakesAreLocated(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"beta*(x - p)", "x*(x - p)", ":3:25: method.update: column 10: this is a product of two vectors"},
		{"beta*(x - p)", "beta/(x - p)", ":3:28: method.update: column 13: this divides by a vector"},
		{"beta*(x - p)", "beta", ":3:22: method.update: column 7: one side of this + is a vector"},
		{"beta*(x - p)", "sqrt(p)", ":3:29: method.update: column 14: a vector cannot stand here"},
		{"beta*(x - p)", "betta*p", `:3:24: method.update: column 9: unknown name "betta"; did you mean`},
		{"grad(y)", "gradient(y)", `:3:66: method.update: column 18: unknown function "gradient"`},
		{"grad(y)", "grad(y, y, y)", "write grad(x) or grad(x, y)"},
		{"grad(y)", "grad(eta)", "argument 1 is a number"},
		{", eta)", ", y)", "must be a number"},
		{`"p = x"`, `"p = 1"`, ":3:40: method.update: column 1: p is a vector"},
		{`"p = x"`, `"p += x"`, "want a name, = and its new value"},
		{`"p = x"`, `"eta = x"`, "eta already has a meaning"},
		{`"p = x"`, `"p = later", "later = x"`, `unknown name "later"`},
		{`"p = x", `, "", ":2:26: method.state.p: no line of the update sets p"},
		{`p = "x0"`, `p = "x1"`, `:2:26: method.state.p: a state is a vector that starts at "x0" or at "0"`},
		{`x = "x0"`, `x = 0`, `the output must start at "x0"`},
		{`p = "x0"`, `L = "x0"`, "L already has a meaning"},
		{"sqrt(kappa)", "beta", "depend on themselves"},
		{"sqrt(kappa)", "sqrt(kapa)", `:4:61: method.parameters.root: column 6: unknown name "kapa"`},
		{"parameters", "output = 'z'\nparameters", `:4:1: method.output: the method has no vector "z"; set output to one of p, x, y`},
		{"update ", "steps ", "unknown key"},
		{`"p = x"`, `"p = x"` + strings.Repeat(`, "p = 2*p"`, 600), "more than the limit of 500"},
	} {
		_, err := load(t, strings.Replace(nesterov, c.old, c.new, 1))
		assert.ErrorContains(t, err, c.want)
	}
}
