package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns `; did you mean "NAME"?` for the known name nearest to a
// mistyped one, or "" if none is near. It is meant to end an error message.
func Suggest(typed string, known []string) string {
	const longestName = 200 // the distance takes quadratic time
	if len(typed) > longestName {
		return ""
	}
	length := utf8.RuneCountInString(typed)
	nearest, least := "", min(max(2, length/3), length/2)+1 // at least half must be right
	for _, name := range known {
		if name == "" || len(name) > longestName {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); distance < least {
			nearest, least = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
