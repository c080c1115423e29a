package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/text"
)

// Select returns, in their order, the claims whose id matches any of the glob
// patterns, or all of them if there are none. A * also matches a slash, so
// "thm1-*" includes "thm1-ultimate-bound/as-printed". A pattern that matches
// nothing is an error.
func Select(claims []Checker, patterns ...string) ([]Checker, error) {
	for _, pattern := range patterns {
		if slices.ContainsFunc(claims, func(c Checker) bool { return matches(pattern, c) }) {
			continue
		}
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("pattern %q: %w", pattern, err)
		}
		return nil, fmt.Errorf("no claim matches %q%s", pattern, suggest(claims, pattern))
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c Checker) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(p string) bool { return matches(p, c) })
	}), nil
}

// Find returns the claim with the given id.
func Find(claims []Checker, id string) (Checker, error) {
	for _, c := range claims {
		if c.Describe().ID == id {
			return c, nil
		}
	}
	return nil, fmt.Errorf("no claim has the id %q%s", id, suggest(claims, id))
}

func matches(pattern string, c Checker) bool {
	id := c.Describe().ID
	hideSlash := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	matched, _ := path.Match(hideSlash(pattern), hideSlash(id)) // a malformed pattern matches nothing
	return matched || pattern == id
}

func suggest(claims []Checker, typed string) string {
	ids := make([]string, len(claims))
	for i, c := range claims {
		ids[i] = c.Describe().ID
	}
	if slices.ContainsFunc(ids, func(id string) bool { return typed != "" && strings.Contains(id, typed) }) {
		return fmt.Sprintf("; did you mean the pattern '*%s*'?", typed)
	}
	return text.Suggest(typed, ids)
}
