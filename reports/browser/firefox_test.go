//go:build browser

package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
)

// firefoxSettings sets the color scheme, and keeps Firefox from the network:
// it resolves no names, and has its own checks and updates off.
const firefoxSettings = `
user_pref("layout.css.prefers-color-scheme.content-override", %d);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
`

// startFirefox starts a browser for each color scheme, which is a setting of the profile.
func startFirefox(t *testing.T) inspector {
	t.Helper()
	schemes := map[string]*firefox{"dark": newFirefox(t, 0), "light": newFirefox(t, 1)}
	return func(t *testing.T, path string, v view) []string { return schemes[v.scheme].inspect(t, path, v.width) }
}

// A firefox is driven over WebDriver BiDi, one command at a time.
type firefox struct {
	socket *websocket.Conn
	tab    string
	faults []string // from the events since the page was opened
}

type object = map[string]any

func newFirefox(t *testing.T, scheme int) *firefox {
	t.Helper()
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, firefoxSettings, scheme), 0o600))
	esr, _ := exec.LookPath("firefox-esr")
	process := exec.Command(cmp.Or(os.Getenv("LOOPCHECK_FIREFOX"), esr, "firefox"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	stderr, err := process.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start(), "put Firefox on PATH, or set LOOPCHECK_FIREFOX")
	giveUp := time.AfterFunc(2*time.Minute, func() { _ = process.Process.Kill() })
	f := &firefox{}
	t.Cleanup(func() {
		giveUp.Reset(20 * time.Second)
		if f.socket != nil { // an orderly end stops its helpers from writing to the profile
			_ = wsjson.Write(context.Background(), f.socket, object{"id": 1, "method": "browser.close", "params": object{}})
		}
		_ = process.Wait()
		giveUp.Stop()
	})

	address, found := "", false
	for lines := bufio.NewScanner(stderr); !found && lines.Scan(); {
		address, found = strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on ")
	}
	require.True(t, found, "Firefox did not start")
	giveUp.Stop()
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	f.socket, _, err = websocket.Dial(t.Context(), address+"/session", nil)
	require.NoError(t, err)
	f.socket.SetReadLimit(-1)
	f.call(t, "session.new", object{"capabilities": object{}})
	f.tab = f.call(t, "browsingContext.create", object{"type": "tab"}).Context
	f.call(t, "session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}, "contexts": []string{f.tab}})
	return f
}

// An answer holds the fields that this test reads, of any command's result.
type answer struct {
	Context string
	Result  struct{ Value string }
}

// call sends a command, and notes the events that come before its answer.
func (f *firefox) call(t *testing.T, method string, params object) answer {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	require.NoError(t, wsjson.Write(ctx, f.socket, object{"id": 1, "method": method, "params": params}))
	for {
		var message struct {
			Type, Method, Message string
			Result                answer
			Params                struct {
				Navigation string
				Request    struct{ URL string }
			}
		}
		require.NoError(t, wsjson.Read(ctx, f.socket, &message), method)
		switch url := message.Params.Request.URL; {
		case message.Type != "event":
			require.Equal(t, "success", message.Type, "%s: %s", method, message.Message)
			return message.Result
		case message.Method == "log.entryAdded":
			f.faults = append(f.faults, "a message on the console")
		case message.Params.Navigation == "" && !strings.HasPrefix(url, "data:"):
			f.faults = append(f.faults, "request for "+url)
		}
	}
}

func (f *firefox) inspect(t *testing.T, path string, width int64) (layout []string) {
	t.Helper()
	f.faults = nil
	f.call(t, "browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": 800}})
	f.call(t, "browsingContext.navigate", object{"context": f.tab, "url": "file://" + path, "wait": "complete"})
	found := f.call(t, "script.evaluate", object{
		"expression": layoutFaults + ".then(JSON.stringify)", "target": object{"context": f.tab}, "awaitPromise": true,
	})
	require.NoError(t, json.Unmarshal([]byte(found.Result.Value), &layout))
	return append(layout, f.faults...)
}
