package schedule

// CancelPreemptions lifts every hold that preemption is making room for, and takes back the notices.
func (p Proposer) CancelPreemptions() {
	var preempting []string
	for r := range p.State.Requests("") {
		if p.State.Promised(r).Weight > 0 {
			preempting = append(preempting, r.Name)
		}
	}
	for _, name := range preempting {
		p.lift(p.State.Request(name))
	}
}
