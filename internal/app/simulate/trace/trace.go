// Package trace reads logs of jobs: the Standard Workload Format (SWF), and job ads with submit and run times.
package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
)

// A Trace is the jobs of one log.
type Trace struct {
	// Jobs are in order of arrival. There is at least one.
	Jobs    []Job
	Skipped []Skip
	// Machine is the one that an SWF log's header describes, or nil.
	Machine *classad.Ad
}

// A Job is a request, with when it arrives and how long it really runs.
type Job struct {
	Name   string
	Line   int
	Submit time.Time
	Run    time.Duration
	Ad     *classad.Ad
}

// A Skip is a line or an ad that gives no job.
type Skip struct {
	Line int `json:"line"`
	// Job is empty if the line has no job's number.
	Job    string `json:"job,omitempty"`
	Reason string `json:"reason"`
}

// Options say how to read a log.
type Options struct {
	// Format is that of job ads.
	Format adfile.Format
	// OtherPool says that an SWF log's jobs will not run on the machine in its header.
	OtherPool bool
}

// These bound a log's times, so that sums of them cannot overflow.
const (
	maxRunSeconds    = 1e9
	maxSubmitSeconds = 1e11
)

// Read reads a log of either kind. The file's name is for messages.
func Read(r io.Reader, file string, options Options) (*Trace, error) {
	const headBytes = 64 << 10
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	read := readAds
	if isSWF(head) {
		read = readSWF
	}
	t, err := read(text, file, options)
	switch {
	case err != nil:
		return nil, err
	case len(t.Jobs) == 0 && len(t.Skipped) == 0:
		return nil, fmt.Errorf("%s has no jobs; give an SWF log, or the output of condor_history -long", file)
	case len(t.Jobs) == 0:
		return nil, fmt.Errorf("%s:%d: %s, and no other job can be used either", file, t.Skipped[0].Line, t.Skipped[0].Reason)
	}
	slices.SortStableFunc(t.Jobs, func(a, b Job) int { return a.Submit.Compare(b.Submit) })
	slices.SortStableFunc(t.Skipped, func(a, b Skip) int { return cmp.Compare(a.Line, b.Line) })
	return t, nil
}

// isSWF reports whether the start of a file has an SWF header or record.
func isSWF(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte(";")) {
		return true
	}
	for line := range strings.Lines(string(head)) {
		if _, err := parseRecord(strings.Fields(line)); err == nil {
			return true
		}
	}
	return false
}

// Start returns when the first job arrives.
func (t *Trace) Start() time.Time { return t.Jobs[0].Submit }

// MoveTo shifts every arrival by as much, so that the first is at start.
func (t *Trace) MoveTo(start time.Time) {
	shift := start.Unix() - t.Start().Unix()
	for i := range t.Jobs {
		job := &t.Jobs[i]
		job.Submit = time.Unix(job.Submit.Unix()+shift, 0)
		job.Ad = job.Ad.With(classad.Attr("QDate", classad.Int(job.Submit.Unix())))
	}
}
