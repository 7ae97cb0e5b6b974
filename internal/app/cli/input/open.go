package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/symmatch/symmatch/internal/app/cli/terminal"
)

// An openFile is the uncompressed content of a file.
type openFile struct {
	io.Reader
	progress *terminal.Progress
	file     *os.File // nil for standard input
}

func (f *openFile) Close() error {
	f.progress.Finish()
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

// Open returns the uncompressed content of a file, and the name to use in messages.
func (l *Loader) Open(file string) (io.ReadCloser, string, error) {
	f, source, size := &openFile{}, l.Streams.InOrStdin(), int64(-1)
	if file == "-" {
		if l.stdinWasRead {
			return nil, "", errors.New("standard input can be read only once")
		}
		file, l.stdinWasRead = "<stdin>", true
	} else {
		var err error
		if f.file, err = os.Open(file); err != nil {
			return nil, "", err
		}
		if info, err := f.file.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
		source = f.file
	}
	f.progress = terminal.NewProgress(l.Streams.ErrOrStderr(), file, size)
	buffered := bufio.NewReader(io.TeeReader(source, f.progress))
	f.Reader = buffered
	// Gzip is recognised by its first bytes, as standard input has no name to end in .gz.
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if f.Reader, err = gzip.NewReader(buffered); err != nil {
			return nil, "", errors.Join(fmt.Errorf("%s: %w", file, err), f.Close())
		}
	}
	return f, file, nil
}
