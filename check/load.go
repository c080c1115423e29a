package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/internal/text"
)

const (
	maxResultSize         = 256 * text.MiB
	maxCounterexampleSize = 4 * text.MiB
)

// LoadResult reads the result that loopcheck verify wrote into a folder.
func LoadResult(dir string) (*Result, error) {
	return load(filepath.Join(dir, outdir.Result), maxResultSize, "result of loopcheck verify", (*Result).validate)
}

// LoadCounterexample reads a stored counterexample.
func LoadCounterexample(path string) (*Counterexample, error) {
	return load(path, maxCounterexampleSize, "counterexample", (*Counterexample).validate)
}

// LoadCorpus reads the .json files of a folder as counterexamples, for
// [Config.Corpus]. It is an error if one names none of the given claims or
// cannot be replayed against its own: a regression case must not lapse unnoticed.
// Those of a conjecture that is absent, or was amended to exclude them, are left out.
func LoadCorpus(dir string, claims []Checker) ([]Counterexample, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("corpus: %w", err)
	}
	var corpus []Counterexample
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".json") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		stored, err := LoadCounterexample(path)
		if err != nil {
			return nil, err
		}
		claim, err := Find(claims, stored.Claim)
		excused := stored.Definition != "" // a conjecture may have been left out of the run
		if err == nil {
			// It may also have been amended to exclude its counterexample.
			excused = excused && stored.Definition != claim.Describe().Definition
			_, err = Replay(claim, *stored)
		}
		switch {
		case err == nil:
			corpus = append(corpus, *stored)
		case !excused:
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return corpus, nil
}

func load[T any](path string, limit int64, kind string, validate func(*T) error) (*T, error) {
	content, err := text.Read(path, limit)
	if err != nil {
		return nil, err
	}
	var header struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(content, &header); err != nil {
		return nil, jsonError(path, content, kind, err)
	}
	switch {
	case header.Format > Format:
		return nil, fmt.Errorf("%s: it has format %d, and this loopcheck reads up to format %d: upgrade loopcheck", path, header.Format, Format)
	case header.Format < 1:
		return nil, fmt.Errorf(`%s: not a %s: it has no "format"`, path, kind)
	}
	document := new(T)
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(document); err != nil {
		return nil, jsonError(path, content, kind, err)
	}
	if err := validate(document); err != nil {
		return nil, fmt.Errorf("%s: not a %s: %w", path, kind, err)
	}
	return document, nil
}

func jsonError(path string, content []byte, kind string, err error) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(content[:min(offset, int64(len(content)))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON, or cut short: %w", path, line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: not a %s: %q cannot be a %s", path, line(mismatch.Offset), kind, mismatch.Field, mismatch.Value)
	}
	return fmt.Errorf("%s: not a %s: %s", path, kind, strings.TrimPrefix(err.Error(), "json: "))
}

func (r *Result) validate() error {
	if len(r.Claims) == 0 {
		return errors.New(`it has no "claims"`)
	}
	for i, c := range r.Claims {
		failed := c.Status == Violated || c.Status == Refuted || c.Status == Errored
		switch {
		case c.ID == "":
			return fmt.Errorf(`claim %d has no "id"`, i+1)
		case !failed && !slices.Contains([]Status{Held, Inconclusive}, c.Status):
			return fmt.Errorf("claim %q has the unknown status %q", c.ID, c.Status)
		case failed != (c.Failure != nil):
			return fmt.Errorf(`the status and the "failure" of claim %q disagree`, c.ID)
		}
	}
	return r.Shard.validate()
}

func (c *Counterexample) validate() error {
	switch {
	case c.Claim == "":
		return errors.New(`it has no "claim"`)
	case c.Tighten < 0:
		return errors.New(`its "tighten" is negative`)
	case c.Level < 0 || c.Level > FalseAlarmRate:
		return fmt.Errorf(`its "level" is not between 0 and %g`, FalseAlarmRate)
	}
	return nil
}
