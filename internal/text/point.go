package text

import (
	"fmt"
	"strings"
)

// Point writes a point for a message, cut short if it is long.
func Point(x []float64) string {
	const mostShown = 6
	shown := strings.Fields(strings.Trim(fmt.Sprintf("%.6g", x[:min(len(x), mostShown)]), "[]"))
	switch {
	case len(x) == 1:
		return shown[0]
	case len(x) > mostShown:
		shown = append(shown, "...")
	}
	return "(" + strings.Join(shown, ", ") + ")"
}
