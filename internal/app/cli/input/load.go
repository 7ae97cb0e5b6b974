// Package input reads the files that a command is given.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/lang/identity"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/tosca"
)

// An Ad is an ad from a file.
type Ad struct {
	adfile.Entry
	// Name is the ad's identity. An ad that has none is called "#n", where n is its
	// position, from 1, among those that were loaded with it.
	Name string
	// Repeated says that an earlier ad has the same name.
	Repeated bool
	// Format is that of its file.
	Format adfile.Format
}

// Streams gives a command's standard input and standard error, as a cobra.Command does.
type Streams interface {
	InOrStdin() io.Reader
	ErrOrStderr() io.Writer
}

// A Loader reads the files of one command. A file may be gzipped, and "-" is standard input.
type Loader struct {
	Streams Streams
	// Format points to the value of --format.
	Format *string
	// LocateAttributes is [adfile.Reader.LocateAttributes].
	LocateAttributes bool

	stdinWasRead bool

	// Strict makes warnings about TOSCA files errors.
	Strict bool
	warned map[tosca.Error]bool
}

// Warnf writes a line about the input to standard error.
func (l *Loader) Warnf(format string, args ...any) {
	fmt.Fprintf(l.Streams.ErrOrStderr(), format+"\n", args...)
}

// WarnOfTemplate writes the warnings about a TOSCA file to standard error, each once.
// Under Strict it returns them as an error instead.
func (l *Loader) WarnOfTemplate(warnings []*tosca.Error) error {
	var errs []error
	for _, w := range warnings {
		printable := tosca.Error{Position: w.Position, Message: terminal.Printable(w.Message)}
		if l.Strict {
			errs = append(errs, &printable)
		} else if !l.warned[printable] {
			l.Warnf("%v: warning: %s", w.Position, printable.Message)
		}
		if l.warned == nil {
			l.warned = map[tosca.Error]bool{}
		}
		l.warned[printable] = true
	}
	return errors.Join(errs...)
}

// Load returns every ad of the files, in order. Ads with the same name are all
// there, and get a warning.
func (l *Loader) Load(files []string) ([]Ad, error) {
	for _, file := range files {
		var size int64 // unknown for standard input
		if info, err := os.Stat(file); err == nil {
			size = info.Size()
		}
		expectFile(size)
	}
	// One slice that grew by append would leave four times its size as garbage.
	const chunkAds = 256
	chunks := [][]Ad{nil}
	err := l.Each(files, func(ad Ad) error {
		if len(chunks[len(chunks)-1]) == chunkAds {
			chunks = append(chunks, make([]Ad, 0, chunkAds))
		}
		chunks[len(chunks)-1] = append(chunks[len(chunks)-1], ad)
		return nil
	})
	return slices.Concat(chunks...), err
}

// Each is Load for a caller that need not hold all the ads at once.
func (l *Loader) Each(files []string, visit func(Ad) error) error {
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
			if again {
				repeats++
			} else {
				seen[name] = entry.Position
			}
			if again && repeats <= mostWarnings {
				warnings = append(warnings, fmt.Sprintf("%s: warning: repeated name %q, first at %s", entry.Position, name, first))
			}
			if !rewritten && lostItsEscapes(entry.Ad) {
				rewritten = true
				warnings = append(warnings, entry.String()+`: warning: Requirements is a string; `+
					`in JSON an expression is "\/Expr(...)\/", and tools such as jq drop those backslashes`)
			}
			return visit(Ad{entry, name, again, format})
		})
		if err != nil {
			return err
		}
		if count == before {
			warnings = append(warnings, "warning: no ads in "+file)
		}
	}
	for _, warning := range warnings {
		l.Warnf("%s", warning)
	}
	if repeats > mostWarnings {
		l.Warnf("warning: %d more repeated names", repeats-mostWarnings)
	}
	return nil
}

// lostItsEscapes reports whether an ad seems to come from JSON that another tool rewrote.
func lostItsEscapes(ad *classad.Ad) bool {
	v, _ := ad.Lookup(pairing.Requirements).Constant()
	text, _ := v.AsString()
	return strings.HasPrefix(text, "/Expr(")
}

// NewReader returns a reader of ads in the command's format. The name is for messages.
func (l *Loader) NewReader(text io.Reader, name string) (r *adfile.Reader, err error) {
	r = adfile.NewReader(text, name)
	r.LocateAttributes = l.LocateAttributes
	r.Format, err = adfile.ParseFormat(*l.Format)
	return r, err
}

func (l *Loader) read(file string, visit func(adfile.Entry, adfile.Format) error) error {
	text, name, err := l.Open(file)
	if err != nil {
		return err
	}
	defer text.Close()
	var start opening
	r, err := l.NewReader(io.TeeReader(text, &start), name)
	if err != nil {
		return err
	}
	for entry, err := range r.All() {
		if err != nil {
			return cmp.Or(start.otherKind(name), err)
		}
		if err := visit(entry, r.Format); err != nil {
			return err
		}
	}
	return nil
}
