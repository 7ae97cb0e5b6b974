package cli

import (
	"os"
	"strings"
	"testing"
)

func TestTSVEscapesControlCharactersOnlyForATerminal(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer pty.Close()
	const cell = "a\x1b[2J\u009b\tb"
	if got := newTable(pty, outputTSV).escape(cell); strings.ContainsAny(got, "\x1b\u009b\t") {
		t.Errorf("a terminal gets %q", got)
	}
	if got := newTable(new(strings.Builder), outputTSV).escape(cell); got != "a\x1b[2J\u009b\\tb" {
		t.Errorf("a script gets %q", got)
	}
}
