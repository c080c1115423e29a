//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	makeCommand  = regexp.MustCompile("(?m)(?:^ *|`)make ([a-z0-9-]+)")
	localLink    = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	searches     = regexp.MustCompile(`verify|prove`)
)

// eachPage runs a subtest for the README and for each page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path, content string)) {
	root := sharedtest.Root(t)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	for _, path := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, path, string(content))
		})
	}
}

// TestManualShowsRealOutput runs each page's console blocks in turn, beside a
// copy of the examples. A line "..." stands for output that is left out.
func TestManualShowsRealOutput(t *testing.T) {
	eachPage(t, func(t *testing.T, _, content string) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(sharedtest.Root(t), "examples"))))
		for _, block := range consoleBlock.FindAllStringSubmatch(content, -1) {
			for _, exchange := range prompt.Split(strings.ReplaceAll(block[1], "\\\n", ""), -1)[1:] {
				line, shown, _ := strings.Cut(exchange, "\n")
				command := exec.CommandContext(t.Context(), "sh", "-c", line)
				command.Dir = dir
				output, err := command.CombinedOutput()
				if shown == "" {
					assert.NoError(t, err, "%s\n%s", line, output)
				}
				printed, repeats := newPassage(string(output)), repeatable(line, string(output))
				for want := range strings.Lines(shown) {
					if !printed.contains(newPassage(strings.Trim(want, " .\n")), repeats) {
						t.Errorf("the page shows\n%sbut %s prints\n%s", want, line, output)
						break
					}
				}
			}
		}
	})
}

// repeatable reports whether a command prints the same numbers every time. One
// that draws its seed does not, and a search takes other turns on another architecture.
func repeatable(line, output string) bool {
	drewSeed := strings.Contains(output, "seed ") && !strings.Contains(line, "--seed")
	return !drewSeed && (runtime.GOARCH == "amd64" || !searches.MatchString(line))
}

func TestManualNamesWhatExists(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(sharedtest.Root(t), "Makefile"))
	require.NoError(t, err)
	eachPage(t, func(t *testing.T, path, content string) {
		for _, target := range makeCommand.FindAllStringSubmatch(content, -1) {
			assert.True(t, strings.Contains(string(makefile), "\n"+target[1]+":"), "no make target %s", target[1])
		}
		for _, link := range localLink.FindAllStringSubmatch(content, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), link[1]))
			assert.NoError(t, err)
		}
	})
}

func TestPagesShowTheFilesThatTheyRun(t *testing.T) {
	root := sharedtest.Root(t)
	for page, name := range map[string]string{"README.md": "my-method.toml", "docs/conjectures.md": "false-conjecture.toml"} {
		content, err := os.ReadFile(filepath.Join(root, page))
		require.NoError(t, err)
		example, err := os.ReadFile(filepath.Join(root, "examples", name))
		require.NoError(t, err)
		_, tables, found := strings.Cut(string(example), "\n[") // after the opening comment
		require.True(t, found)
		assert.Contains(t, string(content), "["+tables+"```", page)
	}
}
