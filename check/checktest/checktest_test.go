package checktest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/check/checktest"
)

func atMost(limit float64) func(*check.Pass, float64) error {
	return func(p *check.Pass, x float64) error {
		p.Bound("size", 0).AtMost(check.NoStep, x, limit)
		return nil
	}
}

// claim says that a number from [0, 10] is at most limit.
func claim(id string, limit float64) *check.Claim[float64] {
	return &check.Claim[float64]{
		Info:   check.Info{ID: id, Evidence: check.Exact},
		Family: func(d *check.Draw) float64 { return d.Range("x", 0, 10) },
		Run:    atMost(limit),
	}
}

func TestPassing(t *testing.T) {
	tight, refuted, plain, worked := claim("tight", 10), claim("refuted", 9), claim("plain", 10), claim("worked", 10)
	tight.Tight = []string{"size"}
	refuted.False = true
	plain.Family, plain.Gen = nil, rapid.Float64Range(0, 10)
	worked.Family, worked.Worked = nil, []float64{3}
	checktest.Run(t, tight, refuted, plain, worked)
	checktest.Faults(t, tight)
}

// A recorder is a test that fails without failing the real one.
type recorder struct {
	testing.TB
	log    strings.Builder
	failed bool
}

func (r *recorder) Logf(format string, args ...any)   { fmt.Fprintf(&r.log, format+"\n", args...) }
func (r *recorder) Errorf(format string, args ...any) { r.Logf(format, args...); r.failed = true }
func (r *recorder) Fatal(args ...any)                 { r.Errorf("%v", args); r.FailNow() }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...); r.FailNow() }
func (r *recorder) Skipf(format string, args ...any)  { r.Logf(format, args...); runtime.Goexit() }
func (r *recorder) Skip(args ...any)                  { r.Skipf("%v", args) }
func (r *recorder) Failed() bool                      { return r.failed }
func (*recorder) FailNow()                            { runtime.Goexit() }

func record(t *testing.T, test func(testing.TB)) *recorder {
	r := &recorder{TB: t}
	var done sync.WaitGroup
	done.Go(func() { test(r) })
	done.Wait()
	return r
}

// failure runs a test that must fail, in a new folder, and returns its output.
func failure(t *testing.T, test func(testing.TB)) string {
	t.Helper()
	t.Chdir(t.TempDir())
	r := record(t, test)
	require.True(t, r.failed, r.log.String())
	return r.log.String()
}

func TestViolationIsSavedAndReplays(t *testing.T) {
	wrong := claim("wrong", 4)
	output := failure(t, func(tb testing.TB) { checktest.Check(tb, wrong) })
	assert.Regexp(t, `violated: size: (\d|10|4\.\d+) exceeds 4\n`, output)
	assert.Contains(t, output, "-rapid.seed=")

	command := regexp.MustCompile(`go test -run '\^TestViolationIsSavedAndReplays\$' -(\S+) (\S+)`).FindStringSubmatch(output)
	require.NotNil(t, command, output)
	require.NoError(t, flag.Set(command[1], command[2]))
	t.Cleanup(func() { require.NoError(t, flag.Set(command[1], "")) })
	for _, test := range []struct {
		claim check.Checker
		fails bool
		says  string
	}{
		{wrong, true, "still fails: size:"},
		{claim("wrong", 10), false, "now passes"},
		{claim("other", 4), false, `a counterexample to "wrong"`},
	} {
		r := record(t, func(tb testing.TB) { checktest.Check(tb, test.claim) })
		assert.Equal(t, test.fails, r.failed)
		assert.Contains(t, r.log.String(), test.says)
	}
}

// rapid logs what it has shrunk, before loopcheck's own simplification.
func TestRapidItselfShrinksToShortNumbers(t *testing.T) {
	type instance struct {
		Rate, Step float64
		Start      []float64
	}
	wrong := &check.Claim[instance]{
		Info: check.Info{ID: "wrong", Evidence: check.Exact},
		Family: func(d *check.Draw) instance {
			return instance{d.Range("rate", 0, 1), d.Log("step", 1e-3, 1e3), d.Vector("start", d.Int("dim", 1, 8), -10, 10)}
		},
		Run: func(p *check.Pass, in instance) error {
			p.Holds("outside", !(in.Rate > 0.55 && in.Rate < 0.95 && in.Step > 2 && in.Start[0] < -1), "it is inside")
			return nil
		},
	}
	setFlag(t, "rapid.checks", "5000")
	for seed := range 10 {
		setFlag(t, "rapid.seed", strconv.Itoa(1+seed))
		output := failure(t, func(tb testing.TB) { checktest.Check(tb, wrong) })
		assert.Regexp(t, `\[rapid\] draw instance: \{"Rate":0\.\d,"Step":\d0*,"Start":\[-\d0?\]\}`, output)
	}
}

func setFlag(t *testing.T, name, value string) {
	t.Helper()
	old := flag.Lookup(name).Value.String()
	require.NoError(t, flag.Set(name, value))
	t.Cleanup(func() { require.NoError(t, flag.Set(name, old)) })
}

// FuzzWrong fails by design, so only TestFuzzFindsAndSaves runs it.
func FuzzWrong(f *testing.F) {
	if os.Getenv("LOOPCHECK_FUZZ_WRONG") == "" {
		f.Skip("it fails by design")
	}
	checktest.Fuzz(f, claim("right", 10), claim("wrong", -1))
}

func TestFuzzFindsAndSaves(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), self, "-test.run=FuzzWrong")
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "LOOPCHECK_FUZZ_WRONG=1")
	output, err := command.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "wrong violated: size: 0 exceeds -1")
	assert.NotContains(t, string(output), "right violated")
	assert.DirExists(t, filepath.Join(command.Dir, "out", "counterexamples"))
}

func TestOtherFailures(t *testing.T) {
	unrefuted, slack := claim("unrefuted", 10), claim("slack", 20)
	unrefuted.False = true
	slack.Tight = []string{"size"}
	assert.Contains(t, failure(t, func(tb testing.TB) { checktest.Check(tb, unrefuted) }), "did not refute it")
	assert.Contains(t, failure(t, func(tb testing.TB) { checktest.CheckFaults(tb, slack) }), "slack:stronger-size")
	assert.Contains(t, failure(t, func(tb testing.TB) { checktest.CheckFaults(tb, claim("bare", 10)) }), "no planted fault")
	assert.Contains(t, failure(t, func(tb testing.TB) { checktest.Check(tb, claim("", 10)) }), "no ID")
}
