package matchmaker

import (
	"slices"
	"time"

	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
)

// A resource is an Entry with all that the pool has worked out about it.
type resource struct {
	Entry
	ledger *capacity.Ledger
	claims []*Claim // by id
	// indexed says that it has a row in each index.
	indexed       bool
	row, wholeRow index.Row
	passedOver    bool
	weight        float64 // of a claim on all of it; zero until one is drafted
	// foreign is the claim that its ad says it has in an HTCondor pool.
	foreign *Claim
	hold    Held
	// backedOff names the requests that it is kept apart from.
	backedOff map[string]bool
}

func (r *resource) free() bool {
	return !r.Cordoned && !r.passedOver && r.hold.Request == "" && r.ledger.Open()
}

func (p *Pool) putResource(e Entry, now time.Time) {
	r := p.resources.get(e.Name)
	if r == nil {
		r = &resource{}
		p.resources.put(e.Name, r)
	}
	if r.Ad != e.Ad || r.SetAside != e.SetAside {
		p.alert(e.Name)
	}
	if r.Ad != e.Ad {
		// The index may have withheld the old ad, and only a new row is rid of that.
		if p.forgive(r) {
			p.unindex(r)
		}
		p.uncount(r, now)
		r.Entry, r.ledger, r.passedOver = e, capacity.New(e.Ad), passedOver(Resource, e.Ad)
		r.weight = 0
		for _, c := range r.claims {
			r.ledger = r.ledger.Take(c.share())
		}
		p.count(r, now)
		p.endBackOffs(r)
		if r.indexed && p.whole != nil {
			p.whole.Update(r.wholeRow, capacity.New(e.Ad))
		}
	}
	r.Entry = e
	p.reindex(r)
	p.queue.stir()
}

func (p *Pool) deleteResource(r *resource, now time.Time) {
	p.forgive(r)
	p.unindex(r)
	p.uncount(r, now)
	p.endBackOffs(r)
	p.resources.delete(r.Name)
	p.queue.stir()
}

// forgive drops what was found against a resource, and reports whether anything was.
func (p *Pool) forgive(r *resource) bool {
	p.gatherBlames()
	before := len(p.blames)
	p.blames = slices.DeleteFunc(p.blames, func(b index.Blame) bool { return b.Name == r.Name })
	return len(p.blames) < before
}

func (p *Pool) gatherBlames() {
	p.blames = append(p.blames, p.left.TakeBlames()...)
	if p.whole != nil {
		p.blames = append(p.blames, p.whole.TakeBlames()...)
	}
}

// reindex shows the indexes a resource as it is now.
func (p *Pool) reindex(r *resource) {
	p.queue.forgetFailures()
	switch {
	case r.SetAside != "":
		p.unindex(r)
		return
	case r.indexed:
		p.left.Update(r.row, r.ledger)
	default:
		r.indexed, r.row = true, p.left.Add(r.Name, r.ledger)
		if int(r.row) == len(p.byRow) {
			p.byRow = append(p.byRow, nil)
		}
		p.byRow[r.row] = r
		p.addWhole(r)
	}
	p.left.SetFree(r.row, r.free())
}

func (p *Pool) addWhole(r *resource) {
	if p.whole != nil {
		r.wholeRow = p.whole.Add(r.Name, capacity.New(r.Ad))
		p.whole.SetFree(r.wholeRow, true)
	}
}

func (p *Pool) unindex(r *resource) {
	if !r.indexed {
		return
	}
	p.left.Remove(r.row)
	if p.whole != nil {
		p.whole.Remove(r.wholeRow)
	}
	r.indexed, p.byRow[r.row] = false, nil
}

// wholeIndex returns the index of the resources as if they had no claims.
func (p *Pool) wholeIndex(now time.Time) *index.Index {
	if p.whole == nil {
		p.whole = index.New(p.config.PreRank, p.config.PostRank)
		for _, r := range p.byRow {
			if r != nil {
				p.addWhole(r)
			}
		}
	}
	p.whole.SetClock(p.clock(now))
	return p.whole
}
