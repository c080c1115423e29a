package reports

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/prove"
)

// Proof reports a worst case. The commands that it suggests begin with program,
// and simulate holds the flags that run the same method.
func Proof(r *prove.Result, program, simulate doc.Command) Document {
	q := r.Question
	d := Document{Title: "Worst case of " + q.Method.Name}
	if r.Sweep != nil {
		d.Verdict = sweepVerdict(r.Sweep)
		d.Add(append(settingFacts(q.Setting, r.Sweep.Name), doc.Fact{"Asked", "the worst " + proofSubject(q)}), proofSweepFigure(r), proofSweepTable(r))
	} else {
		d.Verdict = proofVerdict(r)
		d.Add(append(settingFacts(q.Setting, ""), answerFacts(r)...))
	}
	if note := roundingNote(r); note != "" {
		d.Add(doc.Paragraph(note))
	}
	if r.Witness != nil {
		d.Add(worstCaseFigure(r))
	}
	if r.Sweep == nil && r.Certificate != nil {
		d.Add(lyapunovSections(r.Certificate)...)
	}
	if r.CertificateFile != "" {
		d.Add(doc.Paragraph("To check the certificate, with no solver:"), slices.Concat(program, doc.Command{"replay", string(r.CertificateFile)}))
	}
	if r.WitnessFile != "" {
		steps := doc.Command{"--steps", fmt.Sprint(len(r.Witness.Values) - 1)}
		d.Add(doc.Paragraph("To run the witness:"), slices.Concat(program, doc.Command{"simulate", string(r.WitnessFile)}, simulate, steps))
	}
	return d
}

// proofDigits is enough to tell bounds apart that are not tight.
const proofDigits = 7

func rationalFloat(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

// roundedUp formats an upper bound so that it stays one.
func roundedUp(v float64) string {
	text := doc.Digits(v, proofDigits)
	if shown, ok := new(big.Rat).SetString(text); ok && rationalFloat(shown) < v {
		return doc.Digits(v+0.5*lastPlace(v), proofDigits)
	}
	return text
}

func proofSubject(q prove.Question) string {
	if q.Steps == 0 {
		return "rate of dist2"
	}
	return fmt.Sprintf("%s after %s", q.Of, doc.Plural(q.Steps, "step"))
}

func proofVerdict(r *prove.Result) doc.Verdict {
	subject, upper, lower := proofSubject(r.Question), roundedUp(float64(r.Upper)), doc.Digits(r.Lower, proofDigits)
	v := doc.Verdict{Status: doc.Good, Text: fmt.Sprintf("The worst %s lies between %s and %s.", subject, lower, upper)}
	switch {
	case !r.Upper.Defined():
		return doc.Verdict{Status: doc.Warning, Text: fmt.Sprintf("No upper bound on the %s was certified. A problem attains %s.", subject, lower)}
	case r.Tight:
		v.Text = fmt.Sprintf("The worst %s is %s.", subject, upper)
	}
	switch {
	case r.Question.Steps > 0:
	case r.Upper < 1:
		v.Text += " The method converges on every problem of the class."
		if r.Witness != nil && r.Witness.Instance.Sigma2 > 0 {
			v.Text = strings.TrimSuffix(v.Text, ".") + ", up to its noise."
		}
	case r.Lower >= 1-1e-10:
		v.Status, v.Text = doc.Bad, v.Text+" The method does not converge on the witness."
	default:
		v.Status, v.Text = doc.Warning, v.Text+" That does not tell whether the method always converges."
	}
	return v
}

func answerFacts(r *prove.Result) (facts doc.Facts) {
	q := r.Question
	if q.Steps > 0 {
		facts = append(facts, doc.Fact{"Start", fmt.Sprintf("%s_0 ≤ %s", q.From, rational(q.Start))})
	}
	if r.Upper.Defined() {
		facts = append(facts, doc.Fact{"At most", roundedUp(float64(r.Upper)) + ", certified"})
	}
	if r.Witness != nil {
		kind := "quadratic"
		if r.Witness.Instance.Interpolant != nil {
			kind = "problem"
		}
		facts = append(facts, doc.Fact{"At least", fmt.Sprintf("%s, attained by a %s in %s", doc.Digits(r.Lower, proofDigits), kind, doc.Plural(r.Witness.Instance.Dim, "dimension"))})
	}
	if r.Floor.Defined() {
		facts = append(facts, doc.Fact{"Noise floor", fmt.Sprintf("at most %s, approached at the rate %s", roundedUp(float64(r.Floor)), roundedUp(float64(r.FloorRate)))})
	}
	if r.Catalog.Defined() {
		facts = append(facts, doc.Fact{"Catalog", doc.Digits(r.Catalog, proofDigits) + ", from " + r.CatalogID})
	}
	return facts
}

func roundingNote(r *prove.Result) string {
	var values []string
	for _, name := range r.Question.Rounded {
		if v := r.Question.Values[name]; v != nil && r.Sweep == nil {
			values = append(values, name+" = "+v.RatString())
		}
	}
	switch {
	case len(values) > 0:
		return "What is certified has " + strings.Join(values, " and ") + " in place of an irrational value."
	case !r.Exact:
		return roundedCoefficients
	}
	return ""
}

const roundedCoefficients = "What is certified has each irrational root, power or logarithm rounded to a rational of nine digits or more."

// ClaimProof reports the attempt to prove a claim. The commands that it suggests begin with program.
func ClaimProof(v *prove.Verdict, claim check.Info, program doc.Command) Document {
	status := map[prove.Status]doc.Status{prove.Proved: doc.Good, prove.Violated: doc.Bad, prove.Undecided: doc.Warning}[v.Status]
	d := Document{Title: "Proof of " + v.Claim, Verdict: doc.Verdict{Status: status, Text: fmt.Sprintf("%s is %s: %s.", v.Claim, v.Status, v.Scope)}}
	d.Add(doc.Facts{{"Given", strings.Join(claim.Hypotheses, "; ")}, {"Bound", claim.Statement}})
	if v.Status == prove.Proved && v.Factor.Defined() {
		d.Add(doc.Paragraph("What was certified is the bound times " + roundedUp(float64(v.Factor)) + "."))
	}
	if v.Certificate != nil {
		d.Add(doc.Detail{doc.Section{Title: "The certificate", Blocks: certifiedBlocks(v.Certificate)}})
		d.Add(doc.Paragraph("To check the certificate, with no solver:"), slices.Concat(program, doc.Command{"replay", string(v.CertificateFile)}))
	}
	if v.WitnessFile != "" {
		d.Add(doc.Paragraph("To run the counterexample again:"), slices.Concat(program, doc.Command{"replay", string(v.WitnessFile)}))
	}
	return d
}

// Certificate reports the check of a stored certificate, and what it states.
func Certificate(path string, r prove.Replayed) Document {
	d := Document{Title: "Certificate " + path}
	if !r.Valid {
		d.Verdict = doc.Verdict{Status: doc.Bad, Text: "Rejected: " + strings.TrimPrefix(r.Why, certificate.ErrInvalid.Error()+": ") + "."}
		return d
	}
	d.Verdict = doc.Verdict{Status: doc.Good, Text: "The certificate is valid, in exact arithmetic."}
	d.Add(certifiedBlocks(r.Certificate)...)
	if !r.Exact {
		d.Add(doc.Paragraph(roundedCoefficients))
	}
	return d
}
