package terminal

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// barDelay is how long a load may take before it shows a bar.
const barDelay = 300 * time.Millisecond

// A Progress counts the bytes written to it, or other work. On a terminal, it draws a bar if that takes long.
type Progress struct {
	terminal   io.Writer // nil if there is none
	label      string
	done, size int64 // size is -1 if unknown
	inBytes    bool
	start      time.Time
	bar        *progressbar.ProgressBar
}

// NewProgress starts a count of size bytes, or of an unknown number if size is -1.
func NewProgress(stderr io.Writer, label string, size int64) *Progress {
	p := NewCount(stderr, label, size)
	p.inBytes = true
	return p
}

// NewCount starts a count of so many pieces of work.
func NewCount(stderr io.Writer, label string, size int64) *Progress {
	p := &Progress{label: label, size: size}
	if Is(stderr) {
		p.terminal = stderr
	}
	return p
}

func (p *Progress) Write(read []byte) (int, error) {
	p.Set(p.done + int64(len(read)))
	return len(read), nil
}

// Set says how much is done.
func (p *Progress) Set(done int64) {
	if p.start.IsZero() {
		p.start = time.Now()
	}
	p.done = done
	if p.bar == nil && p.terminal != nil && time.Since(p.start) > barDelay {
		p.bar = progressbar.NewOptions64(p.size,
			progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetDescription(Printable(p.label)),
			progressbar.OptionShowBytes(p.inBytes),
			progressbar.OptionSetWidth(24),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	if p.bar != nil {
		_ = p.bar.Set64(p.done) // a bar that cannot be drawn must not fail the load
	}
}

// Finish clears the bar.
func (p *Progress) Finish() {
	if p.bar != nil {
		_ = p.bar.Finish() // as in Set
	}
}
