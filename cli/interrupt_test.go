//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	ossignal "os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

func TestSignalEndsTheRunAndKeepsWhatWasFinished(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			if signal == syscall.SIGHUP && ossignal.Ignored(signal) {
				t.Skip("the tests run under nohup")
			}
			out := t.TempDir()
			page := filepath.Join(out, "report.html")
			require.NoError(t, os.WriteFile(page, nil, 0o666))
			command := exec.CommandContext(t.Context(), "loopcheck", "verify", "--budget", "1h", "--out", out)
			require.NoError(t, command.Start())
			// The earlier page is removed after the signals are caught.
			require.Eventually(t, func() bool { _, err := os.Stat(page); return err != nil }, time.Minute, time.Millisecond)
			require.NoError(t, command.Process.Signal(signal))

			require.EqualError(t, command.Wait(), "exit status 130")
			result, err := check.LoadResult(out)
			require.NoError(t, err)
			assert.True(t, result.Incomplete)
			assert.FileExists(t, page)
		})
	}
}
