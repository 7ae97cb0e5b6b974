package history

import (
	"cmp"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/server/message"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// An entry is a message that is yet to be written, and its request's ad, which is printed only then.
type entry struct {
	*pb.HistoryEntry
	ad *classad.Ad
}

func endsSomething(change store.Change) bool {
	switch c := change.What.(type) {
	case matchmaker.Ended:
		return true
	case matchmaker.Removed:
		return c.ID.Kind == matchmaker.Request
	}
	return false
}

// entriesOf returns the entries that a commit makes, given the pool before it.
func entriesOf(r *store.Record, before *matchmaker.View) []entry {
	// changed has the requests that the commit has advertised or patched so far.
	changed := map[string]matchmaker.Entry{}
	request := func(name string) matchmaker.Entry {
		e, ok := changed[name]
		if !ok {
			e, _ = before.Entry(matchmaker.ID{Kind: matchmaker.Request, Name: name})
		}
		return e
	}
	var entries []entry
	latest := map[string]*pb.HistoryEntry{}
	add := func(position int, name, submitter string, cause matchmaker.Cause, at time.Time) *pb.HistoryEntry {
		e := request(name)
		ad := cmp.Or(e.Ad, classad.New())
		if submitter == "" {
			submitter = matchmaker.SubmitterOf(ad)
		}
		latest[name] = &pb.HistoryEntry{
			Revision: message.Revision(r.Revision), Position: uint32(position),
			Request: name, Owner: e.Owner, Submitter: message.Brief(submitter), Group: before.GroupOf(submitter),
			Submitted: message.Time(e.Since), Ended: message.Time(cmp.Or(at, r.Time)), Cause: pb.Cause(cause),
		}
		entries = append(entries, entry{latest[name], ad})
		return latest[name]
	}
	for position, change := range r.Changes {
		switch c := change.What.(type) {
		case matchmaker.Advertised:
			if c.Entry.Kind == matchmaker.Request {
				changed[c.Entry.Name] = c.Entry
			}
		case matchmaker.Patched:
			if c.ID.Kind == matchmaker.Request {
				e := request(c.ID.Name)
				e.Ad = cmp.Or(e.Ad, classad.New()).With(c.Set...)
				changed[c.ID.Name] = e
			}
		case matchmaker.Ended:
			claim := *change.Claim
			claim.Amounts = before.AmountsOf(claim)
			e := add(position, claim.Request, claim.Submitter, c.Cause, c.At)
			e.Claim, e.Result = message.Claim(&claim), change.Result
		case matchmaker.Removed:
			if c.ID.Kind != matchmaker.Request {
				continue
			}
			e := latest[c.ID.Name]
			if e == nil || e.Left || e.Cause != pb.Cause(c.Cause) {
				e = add(position, c.ID.Name, "", c.Cause, c.At)
			}
			e.Left = true
		}
	}
	return entries
}
