package text

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.txt")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestReadGivesTheSameTextForEveryForm(t *testing.T) {
	for name, content := range map[string]string{
		"clean":     "é\n\nb\n",
		"BOM":       "\xef\xbb\xbfé\n\nb\n",
		"CRLF":      "é\r\n\r\nb\r\n",
		"bare CR":   "é\r\rb\r",
		"mixed":     "é\r\n\rb\n",
		"UTF-16 LE": "\xff\xfe\xe9\x00\r\x00\n\x00\n\x00b\x00\n\x00",
		"UTF-16 BE": "\xfe\xff\x00\xe9\x00\n\x00\n\x00b\x00\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Read(save(t, content), KiB)
			require.NoError(t, err)
			assert.Equal(t, "é\n\nb\n", string(got))
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for _, test := range []struct {
		path  string
		limit int64
		want  string
	}{
		{save(t, "abcd"), 3, "limit of 3 bytes"},
		{save(t, strings.Repeat("a", KiB+1)), KiB, "limit of 1 KiB"},
		{save(t, strings.Repeat("a", MiB+1)), MiB, "limit of 1 MiB"},
		{save(t, "a\x00b\x00"), KiB, "not a text file"},
		{t.TempDir(), MiB, ""},
	} {
		_, err := Read(test.path, test.limit)
		require.ErrorContains(t, err, test.want)
		assert.True(t, strings.HasPrefix(err.Error(), test.path+": "), err)
	}
	_, err := Read("absent.txt", KiB)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestReadAcceptsAFileAtTheLimit(t *testing.T) {
	got, err := Read(save(t, "abc"), 3)
	require.NoError(t, err)
	assert.Equal(t, "abc", string(got))
}

func TestSuggest(t *testing.T) {
	known := []string{"", "hessian", "feedback"}
	assert.Equal(t, `; did you mean "hessian"?`, Suggest("Hesian", known))
	assert.Empty(t, Suggest("covariance", known))
	assert.Empty(t, Suggest(strings.Repeat("a", 1000), known))
}
