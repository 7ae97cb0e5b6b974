package schedule

// If the policy says so, an intent that is pending or lacks only an optional part is looked at in
// its submitter's turn, among the requests. It stays on the agenda meanwhile. Repairs still go first.

func (s *Scheduler) waitsItsTurn(item *agendaItem) bool {
	return s.State.Policy.IntentsWait && item.urgency >= toBind
}

// hasTurns reports whether a request or an intent is ready for its turn.
func (s *Scheduler) hasTurns() bool {
	if s.queue.hasReady() {
		return true
	}
	last, ok := s.agenda.due.Max()
	return ok && s.waitsItsTurn(last)
}

// intentInTurn returns the intent whose turn it is, or nil if it is a request's.
// Within one subqueue, an intent goes before the requests that came after it.
func (s *Scheduler) intentInTurn() *agendaItem {
	if !s.State.Policy.IntentsWait || s.agenda.due.Len() == 0 {
		return nil
	}
	first := map[string]*agendaItem{} // by subqueue
	for item := range s.agenda.due.Scan {
		if s.waitsItsTurn(item) && first[s.subqueueOf(item)] == nil {
			first[s.subqueueOf(item)] = item
		}
	}
	q, subqueue := s.queue, ""
	if !s.State.Policy.InputOrder {
		for name := range first {
			if q.subqueues[name] == nil {
				q.turns.Add(name)
				defer q.turns.Remove(name)
			}
		}
		subqueue = q.turns.Next()
	}
	item := first[subqueue]
	if item != nil && q.subqueues[subqueue] != nil {
		if e, _ := q.subqueues[subqueue].Min(); s.State.RequestAt(e.row).Place < item.place {
			return nil
		}
	}
	return item
}

// subqueueOf returns that of the submitter of an intent's first member.
func (s *Scheduler) subqueueOf(item *agendaItem) string {
	if s.State.Policy.InputOrder {
		return ""
	}
	if members := s.State.Intent(item.name).Gang.Members; item.submitter == "" && len(members) > 0 {
		item.submitter = s.State.Policy.SubmitterOf(members[0].Ad)
	}
	return item.submitter
}
