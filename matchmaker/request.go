package matchmaker

import "github.com/symmatch/symmatch/matchmaker/internal/index"

// A request is an Entry with all that the pool has worked out about it.
type request struct {
	Entry
	submitter  string
	passedOver bool
	// query is for the index of what is left, and wholeQuery for the other.
	query      index.Request
	wholeQuery *index.Request
	claim      *Claim
	holds      *resource
	backOffs   []BackedOff
	// intent is the one that it is a member of, and heads the gang that it is the ad of.
	intent *intent
	heads  *gangAd
	place
}

// waits reports whether negotiation should look for a resource for it.
func (r *request) waits() bool {
	return r.claim == nil && !r.passedOver && r.SetAside == "" && r.intent == nil && r.heads == nil
}

func (p *Pool) putRequest(e Entry) {
	r := p.requests.get(e.Name)
	if r == nil {
		r = &request{intent: p.intentOf(e.Name)}
		p.requests.put(e.Name, r)
	}
	p.queue.remove(r)
	changed := r.Ad != e.Ad
	p.promise(r, -1)
	if r.Entry = e; changed {
		r.submitter, r.passedOver = SubmitterOf(e.Ad), passedOver(Request, e.Ad)
		r.query, r.wholeQuery = index.NewRequest(e.Ad), nil
		if p.config.Order == OrderFair {
			r.jobOrder = jobOrderOf(e.Ad)
		}
		p.endBackOffsOf(r)
	}
	p.regroup(r, e.Ad)
	if p.promise(r, 1); r.holds != nil {
		p.queue.stir() // the promise may have moved to another account
	}
	p.setDrainTimer(r, true)
	p.enqueue(r)
}

// enqueue has a request tried in the next step, if there is anything to decide about it.
func (p *Pool) enqueue(r *request) {
	if p.queue.remove(r); r.waits() || r.holds != nil {
		p.queue.add(r)
	}
}

func (p *Pool) deleteRequest(r *request) {
	p.queue.remove(r)
	p.endBackOffsOf(r)
	p.setDrainTimer(r, false)
	p.requests.delete(r.Name)
	p.regroup(r, nil)
}
