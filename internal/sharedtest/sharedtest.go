// Package sharedtest finds the reference values and data sets that some tests
// read. They are not ours to publish, so they live in a folder named shared
// beside the checkout.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns the location of the named file, such as "data/bank.csv", and
// skips the test if it is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("needs ../shared/%s, which is not part of the repository", name)
	}
	return path
}

// Read returns the content of the named file, or skips the test.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile(Path(tb, name))
	require.NoError(tb, err)
	return content
}

// Root returns the top folder of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	require.NoError(tb, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		require.NotEqual(tb, dir, parent, "no go.mod above the working directory")
		dir = parent
	}
}
