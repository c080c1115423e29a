package conjecture

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/problem"
)

var claimSeeds = flag.Uint64("claim-seeds", 0, "give each stored claim a full run on this many seeds, in place of a short one")

const falseConjecture = "../examples/false-conjecture.toml"

func verifyClaim(t *testing.T, c *Conjecture, config check.Config) check.ClaimResult {
	t.Helper()
	result, err := check.Verify(t.Context(), []check.Checker{c.Claim()}, config)
	require.NoError(t, err)
	return result.Claims[0]
}

func loadClaim(t *testing.T, path string) *Conjecture {
	t.Helper()
	c, err := Load(path)
	require.NoError(t, err)
	return c
}

// Each file's name says whether its claim is true. The false ones fail only in a corner.
func TestStoredClaimsGetTheRightVerdict(t *testing.T) {
	paths, err := filepath.Glob("testdata/claims/*.toml")
	require.NoError(t, err)
	require.Len(t, paths, 21)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if *claimSeeds == 0 && strings.Contains(path, "average-bias") {
				t.Skip("it takes seconds; give -claim-seeds")
			}
			c, config, want := loadClaim(t, path), check.Config{}, check.Violated
			if strings.HasPrefix(filepath.Base(path), "true") {
				if want = check.Held; *claimSeeds == 0 {
					config.Cases = 30
				}
			}
			for seed := range max(*claimSeeds, 1) {
				config.Seed = seed + 1
				assert.Equal(t, want, verifyClaim(t, c, config).Status, "seed %d", config.Seed)
			}
		})
	}
}

func TestFalseExampleIsRefutedInShortNumbers(t *testing.T) {
	c := loadClaim(t, falseConjecture)
	for seed := range uint64(5) {
		result := verifyClaim(t, c, check.Config{Seed: seed})
		require.Equal(t, check.Violated, result.Status)
		assert.NotRegexp(t, `[1-9]\.?\d\.?\d\.?[1-9]`, string(result.Failure.Instance))
	}
}

func TestTrueExampleIsTight(t *testing.T) {
	result := verifyClaim(t, loadClaim(t, "../examples/true-conjecture.toml"), check.Config{Seed: 1, Cases: 100})
	assert.Equal(t, check.Held, result.Status)
	assert.Greater(t, float64(result.WorstRatio), 0.99)
}

func TestStoredCounterexampleReplaysAndReproduces(t *testing.T) {
	stored, err := check.LoadCounterexample("testdata/claims/counterexample.json")
	require.NoError(t, err)
	c, err := Restore("definition", *stored)
	require.NoError(t, err)
	replayed, err := check.Replay(c.Claim(), *stored)
	require.NoError(t, err)
	require.NotNil(t, replayed.Failure)
	assert.Equal(t, "dist2 at t = 2: 18.1 exceeds 10", replayed.Failure.Message)

	reproduction, err := Reproduce(*stored)
	require.NoError(t, err)
	assert.Equal(t, "sg --steps 2 --start 0 --step 1 --exact", reproduction.Method+" "+strings.Join(reproduction.Arguments, " "))
	p, err := problem.Parse("problem.toml", reproduction.Problem)
	require.NoError(t, err)
	constants, err := p.Constants()
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1, 0.9, 10}, []float64{constants.L, constants.GammaBeta, constants.Sigma2}, 1e-12)

	stored.Definition = ""
	_, err = Reproduce(*stored)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestAnyInstanceHasAProblemFile(t *testing.T) {
	stored := check.Counterexample{
		Definition: "[claim]\nid = 'a'\nfamily = 'logistic'\nmethod = 'inexact-rm'\naverage = true\nbound = 'gap <= 0'\nschedule = 'c/(α*j)'\nparameters = {c = 0.5}",
		Instance:   json.RawMessage(`{"family":"logistic","dim":1,"alpha":1,"kappa":2,"rho":0,"distance":0,"ball":3,"atoms":[[-1],[1]],"labels":[1,1],"steps":4}`),
	}
	reproduction, err := Reproduce(stored)
	require.NoError(t, err)
	assert.Equal(t, "--steps 4 --start 0 --schedule let c = 0.5; let α = 1; c/(α*j) --average --replicas 32768", strings.Join(reproduction.Arguments, " "))
	asJSON, err := json.Marshal(stored)
	require.NoError(t, err)
	for _, source := range [][]byte{reproduction.Problem, asJSON} {
		p, err := LoadProblem(writeTemp(t, "instance", string(source)))
		require.NoError(t, err)
		penalty, _ := p.Penalty()
		assert.InDeltaSlice(t, []float64{3, 2}, []float64{penalty.Radius, p.Facts().L}, 0)
	}
	for source, want := range map[string]string{
		"{}": "holds no instance", `{"instance": {"c1": 1}}`: `unknown field "c1"`, "[instance]\nfamily = 'quadratic'": "instance.alpha is missing",
		"[instance]\ndim = ": "line 2", string(reproduction.Problem) + "[regularizer]": "nothing else",
	} {
		_, err := LoadProblem(writeTemp(t, "instance", source))
		assert.ErrorContains(t, err, want)
	}
}

func TestClaimFilesAsPeopleSaveThem(t *testing.T) {
	source, err := os.ReadFile(falseConjecture)
	require.NoError(t, err)
	clean, wide := string(source), []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := verifyClaim(t, loadClaim(t, falseConjecture), check.Config{Seed: 1}).Failure
	for name, content := range map[string]string{
		"BOM and CRLF":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"bare CR":        strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":         string(wide),
		"capitals":       strings.NewReplacer("[claim]", "[Claim]", "family", "FAMILY", `"sg"`, `" SG "`).Replace(clean),
		"one assumption": strings.NewReplacer(`["rho < 1", "eta <= 1/L"]`, `"rho < 1 and eta <= 1/L"`).Replace(clean),
		"from a paper":   strings.NewReplacer("<=", "≤", " - ", " − ", "eta", "η", "rho", "ρ", "alpha", "α", "*", "·").Replace(clean),
	} {
		got := verifyClaim(t, loadClaim(t, writeTemp(t, "claim.toml", content)), check.Config{Seed: 1}).Failure
		require.NotNil(t, got, name)
		assert.JSONEq(t, string(want.Instance), string(got.Instance), name)
	}
}

const claimHead = "[claim]\nid = 'a'\nfamily = 'quadratic'\nmethod = 'sg'\n"

var badClaims = map[string]string{
	"":                                    "c.toml: claim: this key is required",
	claimHead:                             "c.toml:1:2: claim.bound: this key is required",
	claimHead + "bound = dist2 <= 1":      "put text and formulas in quotes",
	claimHead + "bound = 'dist <= 1'":     `c.toml:5:1: claim.bound: column 1: unknown name "dist"; did you mean "dist2"?`,
	claimHead + "bound = 'dist2 <= beta'": `unknown name "beta"; did you mean "gamma_beta"?`,
	claimHead + "bound = 'dist2 <= eta'\nschedule = '1/t'":                                           "c.toml:6:1: claim.schedule: with a schedule there is no one eta",
	claimHead + "bound = 'dist2 <= 1'\nschedule = '1/j'":                                             `claim.schedule: column 3: unknown name "j"`,
	claimHead + "bound = 'dist2 <= 1'\nbatch = '1/gap'":                                              "claim.batch: this may hold only t and constants",
	claimHead + "bound = 'dist2 <= 1'\ninner_steps = 3":                                              "claim.inner_steps: sg takes one step",
	claimHead + "bound = 'dist2 <= 1'\naverage = 'tail'":                                             `expected true, false or "mean"`,
	claimHead + "bound = 'sum(k, 1, t, dist2) <= 1'":                                                 "a sum may hold only t and constants",
	claimHead + "bound = 'dist2 <= 1'" + ownMethod:                                                   "also has a [method] table",
	"[claim]\nid = 'a'\nbound = 'dist2 <= 1'" + ownMethod:                                            `c.toml:6:20: method.update: column 9: unknown name "c"`,
	"[claim]\nid = 'a'\nbound = 'dist2 <= 1'\nparameters = {c = 1}\nregularizers = 'l1'" + ownMethod: "calls neither prox nor retrain",
	"[claim]\nid = 'a'\nbound = 'dist2 <= 1'\nmethod = 'absent.toml'":                                "c.toml:4:1: claim.method: absent.toml: ",
	"[claim]\nid = 'a'\nbound = 'dist2_opt <= 1'\nmethod = 'sg'\nfamily = 'logistic'":                "the optimum is known only",
	claimHead + "bounds = 'dist2 <= 1'":                                                              `claim.bounds: unknown key; did you mean "bound"?`,
	claimHead + "bound = ['dist2 <= 1']":                                                             "expected text in quotes",
	claimHead + "bound = 'gap <= 1'\n[regularizer]\nridge = 1":                                       `regularizers = ["ridge"]`,
	claimHead + "bound = 'gap <= 1'\nparameters = {c = [2, 1]}":                                      "c.toml:6:15: claim.parameters.c: the range is [2, 1]",
	claimHead + "bound = 'gap <= 1'\nparameters = {c = []}":                                          "expected a number, or a range",
	claimHead + "bound = 'gap <= 1'\nparameters = {c = nan}":                                         "finite numbers",
}

func TestBadClaimsNameThePlaceAndCause(t *testing.T) {
	for source, want := range badClaims {
		_, err := Parse("c.toml", source)
		assert.ErrorContains(t, err, want, source)
	}
	_, err := Load("absent.toml")
	assert.ErrorContains(t, err, "absent.toml")
}

// FuzzParse also runs a case of each claim that it can read.
func FuzzParse(f *testing.F) {
	for source := range badClaims {
		f.Add(source)
	}
	f.Add(claimHead + "assume = ['c*rho < 1', 't >= 2']\nbound = 'gap <= (t < 9 ? c : 1/t)'\nparameters = {c = [0, 2]}\nregularizers = ['l1']")
	f.Add("[claim]\nid = 'f'\nfamily = 'flow'\nassume = 't <= 1/c3'\nbound = 's <= 2*r + delta'")
	f.Fuzz(func(t *testing.T, source string) {
		c, err := Parse("c.toml", source)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "c.toml"), err)
			return
		}
		if failure := verifyClaim(t, c, check.Config{Cases: 1}).Failure; failure != nil {
			require.NotContains(t, failure.Message, "panic")
		}
	})
}

func writeTemp(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
