package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// patience is how long a load may take before it shows a bar.
const patience = 300 * time.Millisecond

// A progress counts the bytes written to it, and on a terminal draws a bar once
// that has gone on for long.
type progress struct {
	terminal   io.Writer // nil if there is none
	label      string
	done, size int64 // size is -1 if unknown
	start      time.Time
	bar        *progressbar.ProgressBar
}

func newProgress(stderr io.Writer, label string, size int64) *progress {
	p := &progress{label: label, size: size}
	if f, ok := stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = f
	}
	return p
}

func (p *progress) Write(read []byte) (int, error) {
	if p.done == 0 {
		p.start = time.Now()
	}
	p.done += int64(len(read))
	if p.bar == nil && p.terminal != nil && time.Since(p.start) > patience {
		p.bar = progressbar.NewOptions64(p.size,
			progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetDescription(printable(p.label)),
			progressbar.OptionShowBytes(true),
			progressbar.OptionSetWidth(24),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	if p.bar != nil {
		_ = p.bar.Set64(p.done) // a bar that cannot be drawn must not fail the load
	}
	return len(read), nil
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish() // as in Write
	}
}
