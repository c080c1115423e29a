package check

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/loopcheck/loopcheck/internal/outdir"
)

// Format is the version of the results and counterexamples that this package stores.
const Format = 1

// SaveCounterexamples writes the counterexamples under a run's folder, and
// records the path of each.
func (r *Result) SaveCounterexamples(dir string) error {
	for i := range r.Claims {
		c := &r.Claims[i]
		if c.Failure == nil {
			continue
		}
		path, err := c.Failure.Save(filepath.Join(dir, "counterexamples"))
		if err != nil {
			return err
		}
		c.Path = Optional(path)
	}
	return nil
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

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// slug reduces a name to what is safe in a file name and a shell command.
func slug(name string) string {
	const longest = 60
	name = notAlphanumeric.ReplaceAllString(strings.ToLower(name), "-")
	if name = strings.Trim(name[:min(len(name), longest)], "-"); name == "" {
		return "claim"
	}
	return name
}
