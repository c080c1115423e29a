package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/loopcheck/loopcheck/internal/progress"
)

func TestProgressShowsAShareOnlyWhereOneIsKnown(t *testing.T) {
	var meter progress.Meter
	ctx := meter.Watch(t.Context())
	line := func() string {
		var line strings.Builder
		require.NoError(t, meterFiller(&meter)(&line, decor.Statistics{AvailableWidth: 80, RequestedWidth: 10}))
		return line.String()
	}
	assert.Len(t, []rune(line()), 1, "a spinner")
	progress.Report(ctx, "running", 0.5)
	assert.Equal(t, "[===>----] 50%", line())
	progress.Stage(ctx, "writing")
	assert.Len(t, []rune(line()), 1)
}
