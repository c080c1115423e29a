package reports

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/doc/doctest"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

var loopcheckProgram = doc.Command{"loopcheck"}

type decay struct {
	Rate  float64   `json:"rate"`
	Start []float64 `json:"start"`
}

// decayClaim says that rate^t ≤ (factor rate)^t, which is false if factor < 1.
func decayClaim(info check.Info, factor float64) *check.Claim[decay] {
	run := func(p *check.Pass, d decay) error {
		for t := 1.0; t <= 5; t++ {
			p.Bound("distance", 0).AtMost(t, math.Pow(d.Rate, t), math.Pow(factor*d.Rate, t))
		}
		return nil
	}
	info.Evidence = check.Exact
	return &check.Claim[decay]{Info: info, Worked: []decay{{0.5, []float64{1, -2}}}, Run: run}
}

var (
	rateInfo = check.Info{
		ID: "rate", Title: "retraining converges", Source: "A talk, slide 3", Origin: check.Corrected, Evidence: check.Exact,
		Hypotheses: []string{"ρ < 1"}, Statement: "d_t ≤ ρ^t d_0", Note: "Equal when d_0 = 0.", Tight: []string{"distance"},
	}
	printedInfo = check.Info{
		ID: "rate/as-printed", Title: "retraining converges twice as fast", Origin: check.Printed, Evidence: check.Exact,
		Statement: "d_t ≤ (ρ/2)^t d_0", False: true, CorrectedBy: "rate",
	}
)

// mixedResult has a claim of each status, and a fault that survived.
func mixedResult() *check.Result {
	instance := json.RawMessage(`{"rate": 0.5, "start": [1, -2], "noise": {"kind": "gaussian"}}`)
	worst := &check.Witness{Bound: "distance", Ratio: 2, Instance: instance, Trace: []check.TracePoint{{T: 0, LHS: 1, RHS: 1}, {T: 1, LHS: 0.5, RHS: 0.25}}}
	failure := &check.Counterexample{
		Instance: instance, Message: "distance at t = 1: 0.5 exceeds 0.25", Violation: &check.Violation{Step: 1, LHS: 0.5, RHS: 0.25},
	}
	none := number.Undefined()
	return &check.Result{Seed: 7, Cases: 1000, Tighten: 1,
		Claims: []check.ClaimResult{
			{
				Info: rateInfo, Status: check.Held, Fuzzed: true, Cases: 1000, Discarded: 12, Replayed: 2, WorstRatio: 0.99951, Worst: worst,
				Bounds: []check.BoundResult{{Name: "distance", WorstRatio: 0.99951}, {Name: "gap", WorstRatio: 0.5}},
			},
			{Info: printedInfo, Status: check.Refuted, Cases: 1, WorstRatio: 2, Worst: worst, Failure: failure, Path: "out/printed.json"},
			{
				Info: check.Info{ID: "mine", Evidence: check.Sampled}, Status: check.Violated, Fuzzed: true, Cases: 31,
				WorstRatio: 2e6, Worst: worst, Failure: failure, Path: "-my out/mine.json",
			},
			{
				Info: check.Info{ID: "vacuous", Evidence: check.Numeric}, Status: check.Inconclusive, Fuzzed: true,
				Discarded: 9000, DiscardReason: "ρ = 2, want < 1", WorstRatio: none,
			},
			{
				Info: check.Info{ID: "broken", Evidence: check.Numeric}, Status: check.Errored, WorstRatio: none,
				Failure: &check.Counterexample{Instance: instance, Message: "cannot compare NaN with 1"},
			},
		},
		Faults: []check.FaultResult{
			{FaultInfo: check.FaultInfo{ID: "rate:stronger", Claim: "rate", Kind: check.BoundFault, Title: "10% stronger"}, CaughtBy: "rate", Cases: 3, Message: "1 exceeds 0.9"},
			{FaultInfo: check.FaultInfo{ID: "rate:stale", Claim: "rate", Kind: check.AlgorithmFault, Title: "a stale sample"}, Cases: 8000},
		},
	}
}

func junitOf(t *testing.T, result *check.Result) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, WriteJUnit(&b, result, loopcheckProgram))
	return b.String()
}

func TestVerifyForms(t *testing.T) {
	d := Verify(mixedResult(), loopcheckProgram)
	doctest.Golden(t, "verify.txt", doctest.Text(t, d, TextOptions{}))
	doctest.Golden(t, "verify.md", doctest.Markdown(t, d))
	doctest.Golden(t, "verify.html", doctest.Outline(t, d))
	doctest.Golden(t, "verify.xml", junitOf(t, mixedResult()))
}

func TestVerifyVerdict(t *testing.T) {
	for _, test := range []struct {
		change func(r *check.Result)
		want   doc.Verdict
		junit  string
	}{
		{
			func(r *check.Result) { r.Claims, r.Faults = r.Claims[:2], r.Faults[:1] },
			doc.Verdict{Status: doc.Good, Text: "All is well: 1 claim held, 1 was refuted as expected and 1 fault was caught (seed 7)."}, `tests="3" failures="0" errors="0"`,
		},
		{
			func(r *check.Result) { r.Claims = r.Claims[:1] },
			doc.Verdict{Status: doc.Bad, Text: "The run failed: 1 planted fault survived and 1 claim held (seed 7)."}, `tests="3" failures="1" errors="0"`,
		},
		{
			func(r *check.Result) { r.Claims, r.Faults, r.Tighten = r.Claims[3:], nil, 0.9 },
			doc.Verdict{Status: doc.Warning, Text: "There is no verdict: 2 claims are undecided (bounds × 0.9, seed 7)."}, `tests="2" failures="0" errors="2"`,
		},
		{
			func(r *check.Result) {
				r.Claims, r.Faults, r.Shard = r.Claims[3:4], nil, check.Shard{Index: 2, Count: 3}
			},
			doc.Verdict{Status: doc.Good, Text: "All is well in shard 2/3: 1 claim is still open (seed 7)."}, `errors="0" skipped="1"`,
		},
		{
			func(r *check.Result) { r.Claims, r.Faults, r.Incomplete = r.Claims[:1], nil, true },
			doc.Verdict{Status: doc.Warning, Text: "The run is incomplete: 1 claim held (seed 7)."}, `tests="2" failures="0" errors="1"`,
		},
		{
			func(r *check.Result) { r.Claims, r.Faults, r.Incomplete = r.Claims[2:4], nil, true },
			doc.Verdict{Status: doc.Bad, Text: "The run is incomplete, and failed: 1 claim was violated and 1 is still open (seed 7)."}, `failures="1" errors="1" skipped="1"`,
		},
	} {
		result := mixedResult()
		test.change(result)
		assert.Equal(t, test.want, Verify(result, loopcheckProgram).Verdict)
		assert.Contains(t, junitOf(t, result), test.junit)
	}
}

func TestBudgetedRunSaysHowToRepeatIt(t *testing.T) {
	result := mixedResult()
	result.Budgeted, result.Cases = true, 52_000
	assert.Contains(t, doctest.Text(t, Verify(result, loopcheckProgram), TextOptions{}), "--seed 7 --cases 52000 --faults")
}

func TestHostileClaimAppearsLiterally(t *testing.T) {
	const hostile = "../../<script>]]>|=1+1"
	claim := decayClaim(check.Info{
		ID: hostile, Title: hostile, Statement: hostile, Hypotheses: []string{hostile}, Source: hostile, Note: hostile,
	}, 0.5)
	claims := []check.Checker{claim}
	result, err := check.Verify(t.Context(), claims, check.Config{})
	require.NoError(t, err)
	out := filepath.Join(t.TempDir(), "a", "out")
	require.NoError(t, result.SaveCounterexamples(out))
	assert.Equal(t, filepath.Join(out, "counterexamples"), filepath.Dir(string(result.Claims[0].Path)))
	replayed, err := check.Replay(claim, *result.Claims[0].Failure)
	require.NoError(t, err)

	for _, d := range []Document{
		Verify(result, loopcheckProgram), List(claims), Explain(claim, claims), Catalog(claims), Replay(*result.Claims[0].Failure, replayed),
	} {
		assert.Contains(t, doctest.Text(t, d, TextOptions{}), hostile, d.Title)
		page, markdown := doctest.HTML(t, d), doctest.Markdown(t, d)
		assert.Contains(t, doctest.Reading(page), hostile, d.Title)
		assert.Contains(t, markdown, `../../&lt;script&gt;\]\]&gt;\|=1+1`, d.Title)
		assert.NotContains(t, page+markdown, "<script", d.Title)
	}

	var parsed junitSuites
	require.NoError(t, xml.Unmarshal([]byte(junitOf(t, result)), &parsed))
	assert.Equal(t, hostile, parsed.Suites[0].Cases[0].Name)
	assert.Contains(t, parsed.Suites[0].Cases[0].Failure.Text, "Claim: "+hostile)

	var svg bytes.Buffer
	require.NoError(t, WorstCase(result.Claims[0]).Write(&svg, figures.SVG))
	var picture struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg.Bytes(), &picture))
	assert.Contains(t, picture.Texts, hostile)
}

func TestClaimDocuments(t *testing.T) {
	claims := []check.Checker{decayClaim(rateInfo, 1), decayClaim(printedInfo, 0.5)}
	doctest.Golden(t, "list.txt", doctest.Text(t, List(claims), TextOptions{}))
	doctest.Golden(t, "explain.txt", doctest.Text(t, Explain(claims[1], claims), TextOptions{}))
	doctest.Golden(t, "catalog.md", doctest.Markdown(t, Catalog(claims)))
}

func TestReplayVerdict(t *testing.T) {
	stored := check.Counterexample{Instance: json.RawMessage(`{"rate":0.5, "start":[1]}`), Tighten: 0.9}
	for factor, want := range map[float64]string{
		2:           "✓ The claim holds on this instance.",
		1:           "✗ The instance still violates the claim.",
		math.Inf(1): "? The instance ends in an error.",
	} {
		replayed, err := check.Replay(decayClaim(rateInfo, factor), stored)
		require.NoError(t, err)
		text := doctest.Text(t, Replay(stored, replayed), TextOptions{})
		assert.Contains(t, text, want)
		assert.Contains(t, text, "rate = 0.5")
		assert.Contains(t, text, "× 0.9")
	}
}

func TestWorstCaseChoosesItsAxes(t *testing.T) {
	axes := func(step func(i float64) (t, value float64)) [2]figures.Axis {
		w := &check.Witness{Bound: "gap"}
		for i := range 30 {
			t, value := step(float64(i))
			w.Trace = append(w.Trace, check.TracePoint{T: number.Float(t), LHS: number.Float(value), RHS: number.Float(2 * value)})
		}
		panel := WorstCase(check.ClaimResult{Worst: w}).Panels[0]
		return [2]figures.Axis{panel.X, panel.Y}
	}
	assert.Equal(t, [2]figures.Axis{{Label: "t"}, {Label: "gap", Log: true}},
		axes(func(i float64) (float64, float64) { return i, math.Exp(-i) }))
	assert.Equal(t, [2]figures.Axis{{Label: "t", Log: true}, {Label: "gap"}},
		axes(func(i float64) (float64, float64) { return math.Exp(i), 0 }))
	assert.Equal(t, [2]figures.Axis{{Label: "bound"}, {Label: "gap"}},
		axes(func(float64) (float64, float64) { return check.NoStep, 1 }))
	single := check.ClaimResult{Worst: &check.Witness{Trace: []check.TracePoint{{LHS: 4, RHS: 2.4}}}}
	assert.Contains(t, WorstCase(single).Panels[0].InlineSVG(), "bound: 2.4")
	require.ErrorContains(t, WorstCase(check.ClaimResult{}).Write(os.Stdout, figures.SVG), "no panels")
}

func TestPassingCaseExplainsPointsAboveItsBound(t *testing.T) {
	const excuse = "only by numerical or sampling error"
	plot := func(last number.Float, failure *check.Counterexample) string {
		w := &check.Witness{Trace: []check.TracePoint{{T: 0, LHS: 1, RHS: 1}, {T: 1, LHS: last, RHS: 1e-20}}}
		return WorstCase(check.ClaimResult{Worst: w, Failure: failure}).Panels[0].InlineSVG()
	}
	assert.Contains(t, plot(1e-16, nil), excuse)
	assert.NotContains(t, plot(1e-20, nil), excuse)
	assert.NotContains(t, plot(1e-16, &check.Counterexample{}), excuse)
}

func TestInstanceText(t *testing.T) {
	for instance, want := range map[string]string{
		`{"b": 0.30000000000000004, "a": [[1], []], "c": {"d": true}}`: "b = 0.30000000000000004, a = [[1], []], c = {d = true}",
		`0.5`:  "0.5",
		`"{"`:  "{",
		`null`: doc.Undefined,
		``:     doc.Undefined,
	} {
		assert.Equal(t, want, instanceText(json.RawMessage(instance)))
	}
	assert.Equal(t, "eta = 0.123457, steps = 1234567", roundedInstanceText(json.RawMessage(`{"eta": 0.123456789, "steps": 1234567}`)))
	assert.Equal(t, "knots = (in the JSON), eta = 2", instanceText(json.RawMessage(`{"knots": [`+strings.Repeat("1,", 500)+`1], "eta": 2}`)))
	assert.Less(t, len(instanceText(json.RawMessage("["+strings.Repeat("1,", 5000)+"1]"))), 1000)
}

// BenchmarkVerify writes every form of a run of 100 claims with full traces.
func BenchmarkVerify(b *testing.B) {
	claim := mixedResult().Claims[0]
	for t := range 120 {
		decay := number.Float(math.Exp(-float64(t) / 10))
		claim.Worst.Trace = append(claim.Worst.Trace, check.TracePoint{T: number.Float(t + 2), LHS: decay * decay, RHS: decay})
	}
	result := &check.Result{Claims: slices.Repeat([]check.ClaimResult{claim}, 100)}
	for b.Loop() {
		d := Verify(result, loopcheckProgram)
		require.NoError(b, errors.Join(d.WriteText(io.Discard, TextOptions{}), d.WriteMarkdown(io.Discard),
			d.WriteHTML(io.Discard), WriteJUnit(io.Discard, result, loopcheckProgram)))
	}
}
