package matchmaker

// Snapshot returns changes that bring an empty pool to the state of this one.
// They stay as they are whatever the pool does next.
func (v *View) Snapshot() []Change {
	s := v.state
	changes := make([]Change, 0, 1+s.ResourceCount()+s.RequestCount()+s.ClaimCount())
	changes = append(changes, Numbered{ClaimID(s.LastClaim), s.LastPlace})
	for r := range s.Resources("") {
		changes = append(changes, Advertised{entryOf(Resource, r.Entry), r.Since})
	}
	for o := range s.Overrides("") {
		changes = append(changes, overriddenOf(o))
	}
	// These must follow the claims.
	var last []Change
	for in := range s.Intents("") {
		changes = append(changes, IntentApplied{intentOf(in), in.Place, in.Since})
		last = append(last, IntentRepaired{Intent: in.Name, Status: statusOf(in.IntentStatus)})
	}
	for r := range s.Requests("") {
		changes = append(changes, Advertised{entryOf(Request, r.Entry()), r.Since})
		for _, b := range r.BackOffs {
			last = append(last, BackedOff{r.Name, b.Resource, b.Until})
		}
		for _, held := range s.AllHeldBy(r) {
			last = append(last, Held(held.HoldFor(r.Name)))
		}
		if progress, ok := progressOf(s, r); ok {
			last = append(last, progress)
		}
	}
	for c := range s.Claims(0) {
		changes = append(changes, Granted{claimOf(c)})
	}
	for _, reservation := range v.Reservations() {
		last = append(last, Reserved{reservation})
	}
	for _, a := range s.Books.Stored() {
		realPriority, at := a.Stored()
		last = append(last, AccountSet{a.Name, Terms(a.Set), realPriority, at})
	}
	return append(changes, last...)
}
