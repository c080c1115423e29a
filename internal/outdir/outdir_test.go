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

func TestReplacesAFileAndLeavesNoDraft(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	for _, content := range []string{"a", "b"} {
		path, err := outdir.Write(dir, "f", outdir.Bytes([]byte(content)))
		require.NoError(t, err)
		assert.Equal(t, content, read(t, path))
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestFolderSparesAnInputUnderAnotherName(t *testing.T) {
	dir := t.TempDir()
	input, err := outdir.Write(dir, "data.csv", outdir.Bytes([]byte("mine")))
	require.NoError(t, err)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(input, link))

	folder := outdir.NewFolder(dir)
	defer folder.Close()
	require.NoError(t, folder.Protect(link))
	_, err = folder.Write("data.csv", outdir.Bytes(nil))
	require.ErrorContains(t, err, "will not replace")
	assert.Equal(t, "mine", read(t, input))
}

func TestFullDiskKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, err := outdir.Write(dir, "f", outdir.Bytes([]byte("whole")))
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
		_, err := outdir.Write(dir, name, outdir.Bytes(nil))
		require.ErrorContains(t, err, "not a plain file name")
	}
	file, err := outdir.Write(dir, "f", outdir.Bytes(nil))
	require.NoError(t, err)
	assert.ErrorContains(t, outdir.NewFolder(file).Open(), "cannot write "+file)
}
