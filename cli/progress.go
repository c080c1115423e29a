package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/loopcheck/loopcheck/internal/progress"
)

// progressDelay spares a quick command the flicker.
const progressDelay = 500 * time.Millisecond

// watch shows, on a terminal, that a command is at work: a spinner and the time,
// or a bar if it reports its [progress]. stop removes that line, and may be called again.
func watch(ctx context.Context, w io.Writer, command string) (_ context.Context, stop func()) {
	if _, onTerminal := terminalWidth(w); !onTerminal {
		return ctx, func() {}
	}
	var meter progress.Meter
	due := make(chan any)
	timer := time.AfterFunc(progressDelay, func() { close(due) })
	container := mpb.New(mpb.WithOutput(w), mpb.WithWidth(30), mpb.WithRenderDelay(due))
	bar, _ := container.Add(0, meterFiller(&meter), // only a finished container refuses a bar
		mpb.PrependDecorators(decor.Name(command), decor.Any(func(decor.Statistics) string {
			if stage, _, _ := meter.Read(); stage != "" {
				return ": " + stage
			}
			return ""
		})),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)),
	)
	return meter.Watch(ctx), sync.OnceFunc(func() {
		timer.Stop()
		bar.Abort(true)
		container.Wait()
	})
}

func meterFiller(meter *progress.Meter) mpb.BarFillerFunc {
	bar, spinner := mpb.BarStyle().Build(), mpb.SpinnerStyle().Build()
	return func(w io.Writer, s decor.Statistics) error {
		_, done, known := meter.Read()
		if !known {
			s.RequestedWidth = 1
			return spinner.Fill(w, s)
		}
		s.Total, s.Current = 100, int64(100*done)
		s.AvailableWidth -= len(" 100%")
		if err := bar.Fill(w, s); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, " %d%%", s.Current)
		return err
	}
}

// afterProgress is an output that removes the progress line before it is written to.
type afterProgress struct {
	io.Writer
	stop func()
}

func (w afterProgress) Write(text []byte) (int, error) {
	w.stop()
	return w.Writer.Write(text)
}
