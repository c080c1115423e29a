// Package doctest writes documents for tests, and compares them with golden files.
package doctest

import (
	"flag"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/doc"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

// Golden compares got with the file of that name under testdata.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *updateGolden {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got, "if the change is intended, run: go test with -update")
}

// Text returns the document as terminal text.
func Text(t *testing.T, d doc.Document, options doc.TextOptions) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteText(&b, options))
	return b.String()
}

// Markdown returns the document as Markdown.
func Markdown(t *testing.T, d doc.Document) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteMarkdown(&b))
	return b.String()
}

// HTML returns the document as a page.
func HTML(t *testing.T, d doc.Document) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteHTML(&b))
	return b.String()
}

var (
	styleAndPlots = regexp.MustCompile(`(?s)<style>.*?</style>|<svg .*?</svg>\n`)
	htmlTag       = regexp.MustCompile(`<[^>]*>`)
)

// Outline returns the page without its styles and plots.
func Outline(t *testing.T, d doc.Document) string {
	t.Helper()
	return styleAndPlots.ReplaceAllString(HTML(t, d), "…")
}

// Reading returns the text that a browser would show of a page.
func Reading(page string) string { return html.UnescapeString(htmlTag.ReplaceAllString(page, "")) }
