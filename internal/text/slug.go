package text

import (
	"regexp"
	"strings"
)

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// Slug reduces a name to what is safe in a file name and a shell command, which may be nothing.
func Slug(name string) string {
	const longest = 60
	name = notAlphanumeric.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}
