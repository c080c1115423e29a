package cli

import (
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const progressSteps = 1000

// A progressBar shows on a terminal only; mpb is silent elsewhere.
type progressBar struct {
	container *mpb.Progress
	bar       *mpb.Bar
}

func newProgressBar(w io.Writer, label string) progressBar {
	container := mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
	// One step is held back, so that the bar lasts until it is removed.
	return progressBar{container, container.AddBar(progressSteps+1,
		mpb.PrependDecorators(decor.Name(label, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.Percentage(decor.WCSyncSpaceR), decor.Elapsed(decor.ET_STYLE_GO)),
	)}
}

func (p progressBar) set(done float64) { p.bar.SetCurrent(int64(done * progressSteps)) }

func (p progressBar) remove() {
	p.bar.Abort(true)
	p.container.Wait()
}
