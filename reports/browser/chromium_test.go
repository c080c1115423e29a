//go:build browser

package browser

import (
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

//go:embed print.js
var printFaults string

// startChromium starts a browser that lasts as long as the test.
// chromedp turns the sandbox off only for root, for whom Chromium requires it.
func startChromium(t *testing.T) inspector {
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
	return func(t *testing.T, path string, v view) []string { return inspectInChromium(browser, t, path, v) }
}

// inspectInChromium also checks the page as it would be printed.
func inspectInChromium(browser context.Context, t *testing.T, path string, v view) []string {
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
	layout, err := chromedp.Run(tab, chromedp.Evaluate[[]string](layoutFaults, chromedp.EvalAwaitPromise))
	require.NoError(t, err)

	const paper = 718 // A4 within its margins, in CSS pixels
	_, err = chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(tab, chromedp.EmulateViewport(paper, 800)))
	printed, err := chromedp.Run(tab, chromedp.Evaluate[[]string](printFaults))
	require.NoError(t, err)

	mutex.Lock()
	defer mutex.Unlock()
	return slices.Concat(layout, printed, faults)
}
