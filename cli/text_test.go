package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/cli"
)

// awkward holds what means something to a page, XML, a table and a spreadsheet.
const awkward = "<script>]]>|=1+1"

// falseClaim has awkward text in every field, and fails, so that a counterexample is saved.
func falseClaim(id string) check.Checker {
	return &check.Claim[float64]{
		Info: check.Info{
			ID: id, Title: "title " + awkward, Statement: "statement " + awkward, Hypotheses: []string{"given " + awkward},
			Source: "source " + awkward, Note: "note " + awkward, Evidence: check.Exact,
		},
		Worked: []float64{2},
		Run: func(p *check.Pass, x float64) error {
			p.Bound("bound "+awkward, 0).AtMost(1, x, 1)
			return nil
		},
	}
}

func runForFinding(t *testing.T, claim check.Checker, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Equal(t, 1, cli.Run(t.Context(), args, &stdout, &stderr, claim), stderr.String())
	return stdout.String()
}

func TestClaimTextStaysText(t *testing.T) {
	const id = "=1+1" + awkward
	out := t.TempDir()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err)
		return string(data)
	}
	terminal := runForFinding(t, falseClaim(id), "verify", "--out", out)
	assert.Contains(t, terminal, id)
	assert.Contains(t, terminal, "bound "+awkward)

	for _, document := range []string{read("result.json"), runForFinding(t, falseClaim(id), "verify", "--out", out, "--json")} {
		var result check.Result
		require.NoError(t, json.Unmarshal([]byte(document), &result))
		assert.Equal(t, falseClaim(id).Describe(), result.Claims[0].Info)
	}

	page := read("report.html")
	assert.NotContains(t, page, "<script")
	shown := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, ""))
	assert.Contains(t, shown, id)
	for _, field := range []string{"title", "statement", "given", "source", "note", "bound"} {
		assert.Contains(t, shown, field+" "+awkward)
	}

	var junit struct {
		Case struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal([]byte(read("junit.xml")), &junit))
	assert.Equal(t, id, junit.Case.Name)
	assert.Contains(t, junit.Case.Failure, "title "+awkward)

	const escaped = `&lt;script&gt;\]\]&gt;\|=1+1`
	summary := read("summary.md")
	assert.NotContains(t, summary, "<script")
	assert.Contains(t, summary, "| ✗ =1+1"+escaped+" | ", "one cell")
	assert.Contains(t, summary, "bound "+escaped)
}

func TestAClaimFileMayHaveAnyID(t *testing.T) {
	const id = "../../" + awkward
	t.Chdir(t.TempDir())
	claim := fmt.Sprintf("[claim]\nid = %q\nfamily = 'quadratic'\nmethod = 'rgd'\nbound = 'dist2 <= dist2_0'", id)
	require.NoError(t, os.WriteFile("claim.toml", []byte(claim), 0o666))
	assert.Contains(t, runForFinding(t, falseClaim("other"), "verify", "--claim", "claim.toml"), id)
	saved, err := filepath.Glob("out/verify/counterexamples/*.json")
	require.NoError(t, err)
	assert.Len(t, saved, 1)
}

func TestIDCannotSteerAFile(t *testing.T) {
	for _, id := range []string{"../../x", "../../" + awkward, `..\..\x`, "..", "../report.html", "/x"} {
		root := t.TempDir()
		out := filepath.Join(root, "a", "b", "out")
		runForFinding(t, falseClaim(id), "verify", "--out", out)
		saved, err := filepath.Glob(filepath.Join(out, "counterexamples", "*.json"))
		require.NoError(t, err)
		require.Len(t, saved, 1, id)
		assert.Contains(t, runForFinding(t, falseClaim(id), "replay", saved[0]), id)
		require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasPrefix(path, out+string(filepath.Separator)) {
				return fmt.Errorf("the id %q wrote %s", id, path)
			}
			return err
		}))
	}
}
