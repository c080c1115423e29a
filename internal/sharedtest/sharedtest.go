// Package sharedtest finds the files that the tests of several packages read.
//
// Reference values are in the checkout's testdata folder. Public data sets, and
// the values computed from them, are not ours to publish: they live in a folder
// named shared beside the checkout, and a test that needs one skips without it.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns the location of the named file, such as "reference/proofs.json"
// or "data/bank.csv": in testdata, or else [Outside].
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "testdata", name)
	if _, err := os.Stat(path); err != nil {
		return Outside(tb, name)
	}
	return path
}

// Outside returns the location of a file in the folder beside the checkout, and
// skips the test if it is absent.
func Outside(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("needs ../shared/%s, which is not part of the repository", name)
	}
	return path
}

// Read returns the content of the file at [Path].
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
