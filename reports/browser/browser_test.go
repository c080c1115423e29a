//go:build browser

package browser

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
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

// The middle width is the least at which tables are not turned into cards.
var views = []view{{1280, "light"}, {961, "dark"}, {360, "light"}, {360, "dark"}}

func TestReports(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "loopcheck")
	output, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/loopcheck").CombinedOutput()
	require.NoError(t, err, "%s", output)
	browser := startBrowser(t)

	// The runs under nights are the history of a later one.
	folder := t.TempDir()
	for _, run := range []struct{ name, arguments string }{
		{"verify", "verify --seed 1 --faults"},
		{"nights/1", "verify thm1-* --seed 1 --cases 20"},
		{"nights/2", "verify thm1-* --seed 2 --cases 20 --tighten 0.9"},
		{"trend", "verify thm1-* --seed 3 --cases 20 --history " + filepath.Join(folder, "nights")},
		{"analyze", "analyze examples/credit.toml"},
		{"simulate", "simulate examples/chasing-the-mean.toml --method sg --step 0.1 --steps 200 --seed 1"},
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
			for _, v := range views {
				assert.Empty(t, inspect(browser, t, page, v), "%+v", v)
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
		<img src="%s/pixel.png"> <a href="#nowhere">lost</a> <script>console.error("oops")</script>`, server.URL), 0o600))

	faults := strings.Join(inspect(startBrowser(t), t, page, view{360, "dark"}), "\n")
	for _, want := range []string{"clipped table", "request for " + server.URL, "console", "script", "dead link", "theme"} {
		assert.Contains(t, faults, want)
	}
}

// startBrowser returns the context of a browser that lasts as long as the test.
// chromedp turns the sandbox off only for root, for whom Chromium requires it.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if path := os.Getenv("LOOPCHECK_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(browser), "put Chromium on PATH, or set LOOPCHECK_CHROMIUM")
	return browser
}

// inspect opens a file in a new tab and returns what is wrong with it.
func inspect(browser context.Context, t *testing.T, path string, v view) []string {
	t.Helper()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	tab, cancel := context.WithTimeout(tab, 2*time.Minute)
	defer cancel()

	var (
		mutex  sync.Mutex
		faults []string
	)
	require.NoError(t, chromedp.Listen(tab, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != e.DocumentURL && !strings.HasPrefix(e.Request.URL, "data:") {
				faults = append(faults, "request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			faults = append(faults, "browser log: "+e.Entry.Text)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			faults = append(faults, "a message on the console")
		}
	}))
	_, err := chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: v.scheme}},
	})
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(tab, chromedp.EmulateViewport(v.width, 800), chromedp.Navigate("file://"+path)))
	layout, err := chromedp.Run(tab, chromedp.Evaluate[[]string](layoutFaults))
	require.NoError(t, err)

	mutex.Lock()
	defer mutex.Unlock()
	return append(layout, faults...)
}
