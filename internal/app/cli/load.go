package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/internal/lang/pairing"
)

// A loadedAd is an ad from a file.
type loadedAd struct {
	adfile.Entry
	// Name is the ad's identity. An ad that has none is called "#n", by its place,
	// from 1, among those that were loaded with it.
	Name string
	// repeated says that an earlier ad has the same name.
	repeated bool
	// format is that of its file.
	format adfile.Format
}

// A loader reads the files of one command.
type loader struct {
	cmd    *cobra.Command
	format *string
	// locate is [adfile.Reader.LocateAttributes].
	locate    bool
	readStdin bool
}

// newLoader adds --format.
func newLoader(cmd *cobra.Command) *loader {
	return &loader{cmd: cmd, format: addChoiceFlag(cmd, "format", "", "how the files of ads are written",
		"auto", "long", "new", "json", "jsonl", "xml")}
}

// load returns every ad of the files, in order. Ads with the same name are all
// there, and get a warning.
func (l *loader) load(files []string) ([]loadedAd, error) {
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			expectFile(info.Size())
		}
	}
	// One slice that grew by append would leave four times its size as garbage.
	const chunkAds = 256
	chunks := [][]loadedAd{nil}
	err := l.each(files, func(ad loadedAd) error {
		if len(chunks[len(chunks)-1]) == chunkAds {
			chunks = append(chunks, make([]loadedAd, 0, chunkAds))
		}
		chunks[len(chunks)-1] = append(chunks[len(chunks)-1], ad)
		return nil
	})
	return slices.Concat(chunks...), err
}

// each is load for a caller that need not hold all the ads at once.
func (l *loader) each(files []string, visit func(loadedAd) error) error {
	const mostWarnings = 10
	var warnings []string
	seen := map[string]adfile.Position{}
	count, repeats := 0, 0
	for _, file := range files {
		before, rewritten := count, false
		err := l.read(file, func(entry adfile.Entry, format adfile.Format) error {
			count++
			name, ok := identity.Of(entry.Ad)
			if !ok {
				name = "#" + strconv.Itoa(count)
			}
			first, again := seen[name]
			if !again {
				seen[name] = entry.Position
			} else if repeats++; repeats <= mostWarnings {
				warnings = append(warnings, fmt.Sprintf("%s: warning: repeated name %q, first at %s", entry.Position, name, first))
			}
			if !rewritten && lostItsEscapes(entry.Ad) {
				rewritten = true
				warnings = append(warnings, entry.String()+`: warning: Requirements is a string; `+
					`in JSON an expression is "\/Expr(...)\/", and tools such as jq drop those backslashes`)
			}
			return visit(loadedAd{entry, name, again, format})
		})
		if err != nil {
			return err
		}
		if count == before {
			warnings = append(warnings, "warning: no ads in "+file)
		}
	}
	for _, warning := range warnings {
		warn(l.cmd, "%s", warning)
	}
	if repeats > mostWarnings {
		warn(l.cmd, "warning: %d more repeated names", repeats-mostWarnings)
	}
	return nil
}

// lostItsEscapes reports whether an ad seems to come from JSON that another tool rewrote.
func lostItsEscapes(ad *classad.Ad) bool {
	v, _ := ad.Lookup(pairing.Requirements).Constant()
	text, _ := v.AsString()
	return strings.HasPrefix(text, "/Expr(")
}

func (l *loader) read(file string, visit func(adfile.Entry, adfile.Format) error) error {
	text, name, err := l.open(file)
	if err != nil {
		return err
	}
	defer text.Close()
	r := adfile.NewReader(text, name)
	r.LocateAttributes = l.locate
	if r.Format, err = adfile.ParseFormat(*l.format); err != nil {
		return err
	}
	for entry, err := range r.All() {
		if err == nil {
			err = visit(entry, r.Format)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An openFile is the uncompressed content of a file.
type openFile struct {
	io.Reader
	progress *progress
	file     *os.File // nil for standard input
}

func (f *openFile) Close() error {
	f.progress.finish()
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

// open returns what a file flag names, and the name to use in messages.
func (l *loader) open(file string) (io.ReadCloser, string, error) {
	f, source, size := &openFile{}, l.cmd.InOrStdin(), int64(-1)
	if file == "-" {
		if l.readStdin {
			return nil, "", errors.New("standard input can be read only once")
		}
		file, l.readStdin = "<stdin>", true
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
	f.progress = newProgress(l.cmd.ErrOrStderr(), file, size)
	buffered := bufio.NewReader(io.TeeReader(source, f.progress))
	f.Reader = buffered
	// By content, as standard input has no name to end in .gz.
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if f.Reader, err = gzip.NewReader(buffered); err != nil {
			return nil, "", errors.Join(fmt.Errorf("%s: %w", file, err), f.Close())
		}
	}
	return f, file, nil
}
