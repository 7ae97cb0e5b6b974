package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
)

// A record is the 18 numbers of a job's line. An unknown one is -1.
type record [18]int64

// The fields of a record that are used. The format's definition counts them from 1.
const (
	fieldNumber              = 0
	fieldSubmit              = 1
	fieldRun                 = 3
	fieldAllocatedProcessors = 4
	fieldRequestedProcessors = 7
	fieldEstimate            = 8
	fieldUser                = 11
	fieldGroup               = 12
	fieldQueue               = 14
)

func parseRecord(fields []string) (r record, err error) {
	if len(fields) < len(r) {
		return r, fmt.Errorf("it has %d of the %d fields of an SWF record", len(fields), len(r))
	}
	for i := range r {
		number, err := strconv.ParseFloat(fields[i], 64)
		if err != nil || math.IsNaN(number) || math.Abs(number) > 1e15 {
			return r, fmt.Errorf("field %d is %.40q, which is no number below 1e15", i+1, fields[i])
		}
		r[i] = int64(math.Ceil(number))
	}
	return r, nil
}

func (r *record) processors() int64 {
	return cmp.Or(max(r[fieldRequestedProcessors], 0), max(r[fieldAllocatedProcessors], 0))
}

func (r *record) estimate() int64 { return cmp.Or(max(r[fieldEstimate], 0), r[fieldRun]) }

// check says why a record gives no job on a machine with so many processors.
func (r *record) check(processors int64) error {
	switch {
	case r[fieldSubmit] < 0 || r[fieldSubmit] > maxSubmitSeconds:
		return errors.New("it has no submit time")
	case r[fieldRun] <= 0:
		return errors.New("it has no run time")
	case min(r[fieldRun], r.estimate()) > maxRunSeconds:
		return errTooLong
	case r.processors() == 0:
		return errors.New("it has no processors")
	case r.processors() > processors:
		return fmt.Errorf("it needs %d processors, and the machine has %d", r.processors(), processors)
	}
	return nil
}

var errTooLong = fmt.Errorf("it runs for more than %.0f seconds", maxRunSeconds)

// A header holds the numbers in lines such as "; MaxProcs: 100", by their labels in lower case.
type header map[string]int64

// note reads a comment. The first positive number for a label counts.
func (h header) note(comment string) {
	label, text, _ := strings.Cut(strings.ToLower(comment), ":")
	label = strings.Trim(label, "; \t")
	var number int64
	if _, err := fmt.Sscanf(text, "%d", &number); err == nil && number > 0 && number <= maxSubmitSeconds && h[label] == 0 {
		h[label] = number
	}
}

func readSWF(text io.Reader, file string, options Options) (*Trace, error) {
	type numbered struct {
		record
		line int
	}
	var records []numbered
	t, h, lines, line := &Trace{}, header{}, bufio.NewScanner(text), 1
	for ; lines.Scan(); line++ {
		if strings.Contains(strings.TrimSpace(lines.Text()), "\r") {
			return nil, fmt.Errorf("%s:%d: a carriage return inside a line; end lines with LF or CRLF", file, line)
		}
		data, comment, _ := strings.Cut(lines.Text(), ";")
		fields := strings.Fields(data)
		if len(fields) == 0 {
			h.note(comment)
		} else if r, err := parseRecord(fields); err != nil {
			t.Skipped = append(t.Skipped, Skip{Line: line, Reason: err.Error()})
		} else {
			records = append(records, numbered{r, line})
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: the line is longer than %d bytes, so this is no SWF log", file, line, bufio.MaxScanTokenSize)
	} else if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, line, err)
	}

	processors, requirements := int64(math.MaxInt64), fitsPlainResource
	if !options.OtherPool {
		processors, requirements = cmp.Or(h["maxprocs"], h["maxnodes"]), always
		if processors == 0 {
			return nil, fmt.Errorf(`%s: its header has no MaxProcs or MaxNodes; add a line such as "; MaxProcs: 128", or give --resources`, file)
		}
		t.Machine = machineOf(processors)
	}
	t.Jobs = make([]Job, 0, len(records))
	for _, r := range records {
		name := strconv.FormatInt(r.record[fieldNumber], 10)
		if err := r.check(processors); err != nil {
			t.Skipped = append(t.Skipped, Skip{r.line, name, err.Error()})
			continue
		}
		submit := time.Unix(h["unixstarttime"]+r.record[fieldSubmit], 0)
		run := time.Duration(min(r.record[fieldRun], r.estimate())) * time.Second
		t.Jobs = append(t.Jobs, Job{name, r.line, submit, run, r.ad(name, submit, requirements)})
	}
	return t, nil
}

var (
	always = classad.Literal(classad.Bool(true))
	// A claim on a plain resource takes all of it, however little that is, so the job must check.
	fitsPlainResource = classad.MustParseExpr("other.PartitionableSlot =?= true || other.Cpus >= RequestCpus")
)

func (r *record) ad(name string, submit time.Time, requirements *classad.Expr) *classad.Ad {
	owner := "anonymous"
	if r[fieldUser] >= 0 {
		owner = "user" + strconv.FormatInt(r[fieldUser], 10)
	}
	return classad.New(
		classad.Attr("Name", classad.String(name)),
		classad.Attr("Owner", classad.String(owner)),
		classad.Attr("GroupId", classad.Int(r[fieldGroup])),
		classad.Attr("QueueId", classad.Int(r[fieldQueue])),
		classad.Attr("QDate", classad.Int(submit.Unix())),
		classad.Attr("Runtime", classad.Int(r.estimate())),
		classad.Attr("RequestCpus", classad.Int(r.processors())),
		// HTCondor's slots match no job that leaves these two undefined.
		classad.Attr("RequestMemory", classad.Int(0)),
		classad.Attr("RequestDisk", classad.Int(0)),
		classad.Def("Requirements", requirements),
	)
}

func machineOf(processors int64) *classad.Ad {
	return classad.New(
		classad.Attr("Name", classad.String("machine")),
		classad.Attr("PartitionableSlot", classad.Bool(true)),
		classad.Attr("MachineResources", classad.String("Cpus")),
		classad.Attr("Cpus", classad.Int(processors)),
		classad.Def("Requirements", always),
	)
}
