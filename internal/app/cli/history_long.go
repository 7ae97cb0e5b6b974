package cli

import (
	"fmt"
	"io"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/terminal"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// HTCondor's values of JobStatus for a job that has left the queue.
const (
	jobRemoved   = 3
	jobCompleted = 4
)

// printJobAds prints an ad for each request that left, and for each finished task of an array.
func printJobAds(w io.Writer, entries []*pb.HistoryEntry) error {
	out := adfile.NewWriter(w, adfile.Long)
	for _, e := range entries {
		ad, err := jobAd(e)
		if err == nil && ad != nil {
			err = out.Write(ad)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", terminal.Printable(e.Request), err)
		}
	}
	return out.Close()
}

// jobAd returns nil for a claim that its job outlived.
func jobAd(e *pb.HistoryEntry) (*classad.Ad, error) {
	ad, err := wire.DecodeAd(e.RequestAd)
	if err != nil {
		return nil, err
	}
	result, err := wire.DecodeAd(e.Result.GetAttributes())
	if err != nil {
		return nil, err
	}
	done, isTask := e.Cause == pb.Cause_CAUSE_DONE, ad.Get("ArraySize") != nil && e.Claim != nil
	if finishedTask := isTask && done; !e.Left && !finishedTask {
		return nil, nil
	}
	var attrs []classad.Attribute
	for name, def := range result.All() {
		if ad.Lookup(name) == nil { // a worker cannot change what was asked for
			attrs = append(attrs, classad.Attribute{Name: name, Expr: def})
		}
	}
	ad, attrs = ad.With(attrs...), nil
	number := func(name string, n int64) { attrs = append(attrs, classad.Attr(name, classad.Int(n))) }
	number("QDate", e.Submitted.GetSeconds())
	number("EnteredCurrentStatus", e.Ended.GetSeconds())
	if done {
		number("JobStatus", jobCompleted)
		number("CompletionDate", e.Ended.GetSeconds())
	} else {
		number("JobStatus", jobRemoved)
	}
	if e.Claim != nil {
		number("JobStartDate", e.Claim.Granted.GetSeconds())
		number("JobCurrentStartDate", e.Claim.Granted.GetSeconds())
		attrs = append(attrs,
			classad.Attr("RemoteWallClockTime", classad.Real(e.Ended.AsTime().Sub(e.Claim.Granted.AsTime()).Seconds())),
			classad.Attr("LastRemoteHost", classad.String(e.Claim.Resource)))
	}
	if isTask {
		attrs = append(attrs, classad.Def("ArraySize", nil), classad.Attr("Name", classad.String(fmt.Sprintf("%s.%d", e.Request, e.Claim.GetIndex()))))
	}
	return ad.With(attrs...), nil
}
