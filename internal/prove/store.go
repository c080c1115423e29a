package prove

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A Result is the answer to a question, or to a sweep, with its files.
type Result struct {
	Format   int      `json:"format"`
	Question Question `json:"question"`
	*Answer
	Sweep *Sweep `json:"sweep,omitempty"`

	CertificateFile check.Optional `json:"certificate"`
	WitnessFile     check.Optional `json:"witness"`
}

// Result returns the result of the question that was answered.
func (a *Answer) Result(q Question) *Result {
	return &Result{Format: check.Format, Question: q, Answer: a}
}

// Result returns the result of a sweep. Its certificate is that of the first edge.
func (s *Sweep) Result() *Result {
	r := unanswered().Result(s.Question)
	if r.Sweep = s; len(s.Edges) > 0 {
		r.Certificate = s.Edges[0].Certificate
	}
	r.Exact = !slices.ContainsFunc(s.Points, func(p SweepPoint) bool { return p.Why == "" && !p.Exact })
	return r
}

type storedCertificate struct {
	Format int `json:"format"`
	*certificate.Certificate
}

type storedWitness struct {
	Format   int          `json:"format"`
	Instance gen.Instance `json:"instance"`
}

// Save writes the certificate and the witness into a folder, and records their paths.
func (r *Result) Save(dir string) (err error) {
	if r.CertificateFile, err = saveCertificate(dir, r.Certificate); err == nil && r.Witness != nil {
		r.WitnessFile, err = save(dir, "witness", storedWitness{check.Format, r.Witness.Instance})
	}
	return err
}

// Save writes the certificate or the counterexample into a folder, and records its path.
func (v *Verdict) Save(dir string) (err error) {
	if v.CertificateFile, err = saveCertificate(dir, v.Certificate); err != nil || v.Counterexample == nil {
		return err
	}
	path, err := v.Counterexample.Save(dir)
	v.WitnessFile = check.Optional(path)
	return err
}

// saveCertificate writes a certificate, if there is one, into a folder.
func saveCertificate(dir string, c *certificate.Certificate) (check.Optional, error) {
	if c == nil {
		return "", nil
	}
	return save(dir, "certificate", storedCertificate{check.Format, c})
}

// save names a file by its content, so that an earlier run's is not replaced.
func save[T any](dir, stem string, document T) (check.Optional, error) {
	content, err := json.Marshal(document)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(content)
	path, err := outdir.Add(dir, fmt.Sprintf("%s-%x", stem, digest[:3]), document)
	return check.Optional(path), err
}

const maxCertificateSize = 64 * text.MiB

// LoadCertificate reads a stored certificate. It returns nil if the file holds
// anything else, or cannot be read at all.
func LoadCertificate(path string) (*certificate.Certificate, error) {
	var keys map[string]json.RawMessage
	content, err := text.Read(path, maxCertificateSize)
	if err != nil || json.Unmarshal(content, &keys) != nil || keys["upper"] == nil || keys["method"] == nil {
		return nil, nil //nolint:nilerr // the reader of counterexamples says what is wrong
	}
	stored := storedCertificate{Certificate: &certificate.Certificate{}}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&stored); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if stored.Format != check.Format {
		return nil, fmt.Errorf("%s: the format is %d, but this loopcheck reads %d", path, stored.Format, check.Format)
	}
	maps.DeleteFunc(stored.Values, func(_ string, v *big.Rat) bool { return v == nil })
	return stored.Certificate, nil
}

// A Replayed certificate has been checked.
type Replayed struct {
	Format int    `json:"format"`
	Valid  bool   `json:"valid"`
	Why    string `json:"why,omitempty"`
	// Exact is false if the coefficients were rounded to rationals along the way.
	Exact bool     `json:"exact"`
	Upper *big.Rat `json:"upper"`

	Certificate *certificate.Certificate `json:"-"`
}

// Replay checks a certificate, with no solver.
func Replay(c *certificate.Certificate) Replayed {
	exact, err := c.Check()
	r := Replayed{Format: check.Format, Valid: err == nil, Exact: exact, Upper: c.Upper, Certificate: c}
	if err != nil {
		r.Why = err.Error()
	}
	return r
}
