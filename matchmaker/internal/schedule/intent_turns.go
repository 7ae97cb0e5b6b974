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
// Within one line, an intent goes before the requests that came after it.
func (s *Scheduler) intentInTurn() *agendaItem {
	if !s.State.Policy.IntentsWait || s.agenda.due.Len() == 0 {
		return nil
	}
	first := map[string]*agendaItem{} // by line
	for item := range s.agenda.due.Scan {
		if s.waitsItsTurn(item) && first[s.lineOf(item)] == nil {
			first[s.lineOf(item)] = item
		}
	}
	q, line := s.queue, ""
	if !s.State.Policy.InputOrder {
		for name := range first {
			if q.lines[name] == nil {
				q.turns.Add(name)
				defer q.turns.Remove(name)
			}
		}
		line = q.turns.Next()
	}
	item := first[line]
	if item != nil && q.lines[line] != nil {
		if j, _ := q.lines[line].Min(); s.State.RequestAt(j.row).Place < item.place {
			return nil
		}
	}
	return item
}

// lineOf returns that of the submitter of an intent's first member.
func (s *Scheduler) lineOf(item *agendaItem) string {
	if s.State.Policy.InputOrder {
		return ""
	}
	if members := s.State.Intent(item.name).Gang.Members; item.submitter == "" && len(members) > 0 {
		item.submitter = s.State.Policy.SubmitterOf(members[0].Ad)
	}
	return item.submitter
}
