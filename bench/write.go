package bench

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

const benchmarkName = "BenchmarkSampleComplexity"

// Units is the metadata which tells benchstat that one run of a count is enough.
const Units = `Unit samples assume=exact better=lower
Unit deployments assume=exact better=lower
Unit %bound assume=exact better=lower
`

// Metrics returns the cost by unit, for [testing.B.ReportMetric]. The ratio is in
// percent, because go test prints no more than seven decimals.
func (c Cost) Metrics() map[string]float64 {
	metrics := map[string]float64{"samples": float64(c.Samples), "deployments": float64(c.Deployments)}
	if c.Ratio > 0 {
		metrics["%bound"] = 100 * c.Ratio
	}
	return metrics
}

// Write prints the counts as BenchmarkSampleComplexity does under go test. Samples
// and deployments keep every digit.
func Write(w io.Writer, counts []Count) error {
	var text strings.Builder
	text.WriteString(Units)
	for _, c := range counts {
		result := testing.BenchmarkResult{N: 1, Extra: c.Metrics()}
		fmt.Fprintf(&text, "%s/%s %s\n", benchmarkName, c.Name(), strings.Join(strings.Fields(result.String()), " "))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
