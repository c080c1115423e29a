//go:build browser

package browser

import (
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:embed layout.js
var layoutFaults string

// A view is a screen width in CSS pixels and a color scheme.
type view struct {
	width  int64
	scheme string
}

// An inspector opens a file in its browser, and returns what is wrong with it.
type inspector func(t *testing.T, path string, v view) []string

func startBrowsers(t *testing.T) map[string]inspector {
	t.Helper()
	return map[string]inspector{"Chromium": startChromium(t), "Firefox": startFirefox(t)}
}

// The middle width is the least at which tables are not turned into cards.
var views = []view{{1280, "light"}, {961, "dark"}, {360, "light"}, {360, "dark"}}

func TestReports(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "loopcheck")
	output, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/loopcheck").CombinedOutput()
	require.NoError(t, err, "%s", output)
	browsers := startBrowsers(t)

	// The runs under nights are the history of a later one.
	folder := t.TempDir()
	for _, run := range []struct{ name, arguments string }{
		{"verify", "verify --seed 1 --faults"},
		{"nights/1", "verify thm1-* --seed 1 --cases 20"},
		{"nights/2", "verify thm1-* --seed 2 --cases 20 --tighten 0.9"},
		{"trend", "verify thm1-* --seed 3 --cases 20 --history " + filepath.Join(folder, "nights")},
		{"analyze", "analyze examples/credit.toml"},
		{"simulate", "simulate examples/chasing-the-mean.toml --method sg --step 0.1 --steps 200 --seed 1"},
		{"methods", "simulate examples/pricing.toml --method rgd,perfgd,two-stage --steps 200 --seed 1"},
		{"fit", "fit examples/waiting-times.csv --decisions posted_north,posted_south --outcomes wait_north,wait_south"},
		{"conjecture", "verify examples/false-conjecture.toml --seed 1"},
		{"prove", "prove --method asg --set L=10,rho=0.3,eta=1/L --steps 5 --of gap"},
		{"rate", "prove --method heavy-ball --set L=10,rho=0.1"},
		{"audit", "audit examples/chasing-the-mean.toml examples/stale-gradient.csv --method rgd --step 0.1"},
		{"line", "basins example:bernoulli --step 0.1"},
		{"plane", "basins example:hahn"},
		{"compare", "compare bench/testdata/baseline.txt bench/testdata/baseline.txt"},
		{"figures", "figures"},
	} {
		t.Run(run.name, func(t *testing.T) {
			out := filepath.Join(folder, run.name)
			command := exec.Command(binary, append(strings.Fields(run.arguments), "--out", out)...)
			command.Dir = "../.."
			output, _ := command.CombinedOutput() // a finding is a report too
			page := filepath.Join(out, "report.html")
			info, err := os.Stat(page)
			require.NoError(t, err, "%s", output)
			assert.Less(t, info.Size(), int64(3e6))
			for name, inspect := range browsers {
				for _, v := range views {
					assert.Empty(t, inspect(t, page, v), "%s, %+v", name, v)
				}
			}
		})
	}
}

func TestInspectionFindsFaults(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	page := filepath.Join(t.TempDir(), "faulty.html")
	require.NoError(t, os.WriteFile(page, fmt.Appendf(nil, `<!DOCTYPE html>
		<body style="background: white">
		<div style="overflow: hidden"><table><tr><td style="min-width: 2000px">wide</td></tr></table></div>
		<a href="#kept">stuck</a> <details><summary>title</summary><p id="kept" hidden>text</p></details>
		<img src="%s/pixel.png"> <a href="#nowhere">lost</a> <script>console.error("oops")</script>`, server.URL), 0o600))

	for name, inspect := range startBrowsers(t) {
		faults := strings.Join(inspect(t, page, view{360, "dark"}), "\n")
		for _, want := range []string{"clipped table", "request for " + server.URL, "console", "script", "dead link", "does not open", "theme"} {
			assert.Contains(t, faults, want, name)
		}
		assert.Equal(t, name == "Chromium", strings.Contains(faults, "not printed"), name)
	}
}
