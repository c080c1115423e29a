package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/loopcheck/loopcheck/internal/outdir"
	"github.com/loopcheck/loopcheck/internal/text"
)

// Format is the version of the results and counterexamples that this package stores.
const Format = 1

// SaveCounterexamples writes the counterexamples under a run's folder, and
// records the path of each.
func (r *Result) SaveCounterexamples(dir string) error {
	save := func(failure *Counterexample, path *Optional) error {
		if failure == nil {
			return nil
		}
		saved, err := failure.Save(filepath.Join(dir, "counterexamples"))
		*path = Optional(saved)
		return err
	}
	for i := range r.Claims {
		if err := save(r.Claims[i].Failure, &r.Claims[i].Path); err != nil {
			return err
		}
	}
	if r.Best == nil {
		return nil
	}
	return save(r.Best.Failure, &r.Best.Path)
}

// Save writes the counterexample into a folder and returns its path. The name
// depends on the content, and neither an earlier finding nor an edited one is replaced.
func (c *Counterexample) Save(dir string) (string, error) {
	content, err := json.Marshal(c)
	if err != nil {
		return "", fmt.Errorf("counterexample to %q: %w", c.Claim, err)
	}
	digest := sha256.Sum256(content)
	return outdir.Add(dir, fmt.Sprintf("%s-%x", slug(c.Claim), digest[:3]), c)
}

func slug(name string) string { return cmp.Or(text.Slug(name), "claim") }
