package outdir_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/outdir"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestReplacesItsOwnFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	for _, content := range []string{"a", "a", "b"} {
		require.NoError(t, outdir.Prepare(dir, "f"))
		path, err := outdir.WriteBytes(dir, "f", []byte(content))
		require.NoError(t, err)
		assert.Equal(t, content, read(t, path))
	}
	hidden, err := os.ReadDir(filepath.Join(dir, ".loopcheck"))
	require.NoError(t, err)
	assert.Len(t, hidden, 1, "one receipt and no drafts")
}

func TestLeavesOtherFilesAlone(t *testing.T) {
	dir := t.TempDir()
	_, err := outdir.WriteJSON(dir, "edited", 1)
	require.NoError(t, err)
	for _, name := range []string{"foreign", "edited"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666))
	}
	require.NoError(t, os.Symlink("foreign", filepath.Join(dir, "link")))
	for _, name := range []string{"foreign", "edited", "link"} {
		require.ErrorContains(t, outdir.Prepare(dir, name), "will not replace")
		_, err := outdir.WriteBytes(dir, name, nil)
		require.ErrorContains(t, err, "will not replace")
		assert.Equal(t, "mine", read(t, filepath.Join(dir, name)))
	}
}

func TestFullDiskKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, err := outdir.WriteBytes(dir, "f", []byte("whole"))
	require.NoError(t, err)
	_, err = outdir.Write(dir, "f", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return &os.PathError{Op: "write", Path: "draft", Err: syscall.ENOSPC}
	})
	require.EqualError(t, err, "cannot write "+path+": "+syscall.ENOSPC.Error())
	assert.Equal(t, "whole", read(t, path))
}

func TestRefusesBadPlaces(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"../f", "/f", "a/b", ""} {
		_, err := outdir.WriteBytes(dir, name, nil)
		require.ErrorContains(t, err, "not a plain file name")
	}
	file, err := outdir.WriteBytes(dir, "f", nil)
	require.NoError(t, err)
	assert.ErrorContains(t, outdir.Prepare(file), "cannot write "+file)
}
