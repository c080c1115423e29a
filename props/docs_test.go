package props_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/props"
	"github.com/loopcheck/loopcheck/reports"
)

var update = flag.Bool("update", false, "rewrite docs/claims.md")

func TestCatalogPageIsFresh(t *testing.T) {
	const path = "../docs/claims.md"
	var page bytes.Buffer
	require.NoError(t, reports.Catalog(props.All()).WriteMarkdown(&page))
	if *update {
		require.NoError(t, os.WriteFile(path, page.Bytes(), 0o666))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(page.Bytes(), stored), "docs/claims.md is stale: run make docs")
}
