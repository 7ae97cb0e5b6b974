package trace

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/matchmaker"
)

func readAds(text io.Reader, file string, options Options) (*Trace, error) {
	t, reader := &Trace{}, adfile.NewReader(text, file)
	reader.Format = options.Format
	for entry, err := range reader.All() {
		if err != nil {
			return nil, err
		}
		name := cmp.Or(matchmaker.NameOf(entry.Ad), "#"+strconv.Itoa(len(t.Jobs)+len(t.Skipped)+1))
		job, err := jobOf(entry.Ad)
		if err != nil {
			t.Skipped = append(t.Skipped, Skip{entry.Line, name, err.Error()})
			continue
		}
		job.Name, job.Line = name, entry.Line
		t.Jobs = append(t.Jobs, job)
	}
	// A history lists the last job to leave first. Those submitted in one second arrived in the order of their ids.
	slices.SortStableFunc(t.Jobs, func(a, b Job) int {
		if order := a.Submit.Compare(b.Submit); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(number(a.Ad, "ClusterId"), number(b.Ad, "ClusterId")), cmp.Compare(number(a.Ad, "ProcId"), number(b.Ad, "ProcId")))
	})
	return t, nil
}

// jobOf returns a finished job as it was when it was idle.
func jobOf(ad *classad.Ad) (Job, error) {
	submit, known := ad.Value("QDate").AsNumber()
	if !known || math.IsNaN(submit) || submit < 0 || submit > maxSubmitSeconds {
		return Job{}, errors.New("it has no submit time in QDate")
	}
	run := math.Ceil(runSeconds(ad))
	if run == 0 {
		return Job{}, errors.New("it has no run time, such as RemoteWallClockTime")
	} else if run > maxRunSeconds {
		return Job{}, errTooLong
	}
	var edits []classad.Attribute
	if ad.Get("JobStatus") != nil {
		edits = append(edits, classad.Attr("JobStatus", classad.Int(1)))
	}
	if ad.Get("Runtime") == nil {
		edits = append(edits, classad.Attr("Runtime", classad.Int(int64(run))))
	}
	return Job{Submit: time.Unix(int64(submit), 0), Run: time.Duration(run) * time.Second, Ad: ad.With(edits...)}, nil
}

// runSeconds returns how long a job ran, or 0. Its last run comes first, as RemoteWallClockTime includes the runs that were evicted.
func runSeconds(ad *classad.Ad) float64 {
	since := func(attr string) float64 {
		if start := number(ad, attr); start > 0 {
			return max(number(ad, "CompletionDate")-start, 0)
		}
		return 0
	}
	return cmp.Or(since("JobCurrentStartDate"), number(ad, "RemoteWallClockTime"), since("JobStartDate"), number(ad, "Runtime"))
}

// number returns an attribute's value if that is a positive, finite number, and otherwise 0.
func number(ad *classad.Ad, attr string) float64 {
	if n, _ := ad.Value(attr).AsNumber(); n > 0 && !math.IsInf(n, 0) {
		return n
	}
	return 0
}
