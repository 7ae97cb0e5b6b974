package matchmaker

// Snapshot returns changes that bring an empty pool to the state of this one.
// They stay as they are whatever the pool does next.
func (p *Pool) Snapshot() []Change {
	changes := make([]Change, 0, 1+p.resources.len()+p.requests.len()+p.claims.Len())
	changes = append(changes, Numbered{p.lastClaim, p.lastPlace})
	for r := range p.resources.after("") {
		changes = append(changes, Advertised{Entry: r.Entry, At: r.Since})
	}
	var last []Change
	for in := range p.intents.after("") {
		changes = append(changes, IntentApplied{in.Intent, in.place, in.Since})
		last = append(last, IntentRepaired{Intent: in.Name, Status: in.clone()})
	}
	for r := range p.requests.after("") {
		changes = append(changes, Advertised{Entry: r.Entry, At: r.Since})
		for _, b := range r.backOffs {
			last = append(last, b)
		}
		if r.holds != nil {
			last = append(last, r.holds.hold)
		}
	}
	for c := range p.Claims(0) {
		changes = append(changes, Granted{c})
	}
	for _, a := range p.shares.Stored() {
		realPriority, at := a.Stored()
		last = append(last, AccountSet{a.Name, Terms(a.Set), realPriority, at})
	}
	return append(changes, last...)
}

func (c Numbered) apply(p *Pool) {
	p.lastClaim, p.lastPlace = max(p.lastClaim, c.Claim), max(p.lastPlace, c.Place)
}
