package web

import (
	"net/url"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

type historyPage struct {
	Query   url.Values
	Entries historyTable
	// Unavailable says why the server has no history. Latest and Older link to other pages of it.
	Unavailable, Latest, Older string
}

type historyTable struct {
	Now  time.Time
	Rows []historyRow
}

type historyRow struct {
	*pb.HistoryEntry
	Ending        badge
	Ran, Reported string
}

func (v *visit) history() (*page, error) {
	p := historyPage{Query: v.query}
	resp, err := v.api.ListHistory(v.ctx, &pb.ListHistoryRequest{
		Request: v.query.Get("request"), Resource: v.query.Get("resource"), Submitter: v.query.Get("submitter"),
		NewestFirst: true, PageSize: 50, PageToken: v.query.Get("before"),
	})
	if status.Code(err) == codes.FailedPrecondition {
		p.Unavailable = status.Convert(err).Message()
	} else if err != nil {
		return nil, err
	}
	p.Entries = v.historyTable(resp.GetEntries())
	if v.query.Get("before") != "" {
		p.Latest = linkWith("history", v.query, "before", "")
	}
	if token := resp.GetNextPageToken(); token != "" {
		p.Older = linkWith("history", v.query, "before", token)
	}
	return &page{title: "History", template: "history", data: p}, nil
}

// recentHistory returns the latest entries that a request selects, or none if the server keeps no history.
func (v *visit) recentHistory(req *pb.ListHistoryRequest) ([]*pb.HistoryEntry, error) {
	req.NewestFirst, req.PageSize = true, 8
	resp, err := v.api.ListHistory(v.ctx, req)
	if status.Code(err) == codes.FailedPrecondition {
		return nil, nil
	}
	return resp.GetEntries(), err
}

func (v *visit) historyTable(entries []*pb.HistoryEntry) historyTable {
	t := historyTable{Now: v.now}
	for _, e := range entries {
		row := historyRow{HistoryEntry: e, Ending: badge{wire.Word(e.Cause), "warn"}}
		switch {
		case e.Result.GetOutcome() == pb.ClaimResult_OUTCOME_FAILED:
			row.Ending = badge{row.Ending.Text + ", failed", "bad"}
		case e.Cause == pb.Cause_CAUSE_DONE:
			row.Ending.Tone = "good"
		case e.Cause == pb.Cause_CAUSE_WITHDRAWN:
			row.Ending.Tone = ""
		}
		if e.Claim != nil {
			row.Ran = span(e.Ended.AsTime().Sub(e.Claim.Granted.AsTime()))
		}
		if reported, err := client.DecodeAd(e.Result.GetAttributes()); err == nil && reported.Len() > 0 {
			row.Reported = reported.String()
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
