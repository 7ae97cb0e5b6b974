package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/capacity"
)

// A match is not yet a claim: the request must also fit, and the resource must be free.

// A Trial is how a changed subject would fare.
type Trial struct {
	Matches, Free int
	// RunsNow says that it would get a claim, and TooLarge that it fits in none of its matches, even once they are drained.
	RunsNow, TooLarge bool
	// Steps is the work that it took to find out.
	Steps int
}

// A proposal is a draft that has been tried.
type proposal struct {
	draft
	Trial
}

// givesUp reports whether a draft drops a clause or changes who asks, where another might only change a value.
func (d draft) givesUp() bool {
	return slices.ContainsFunc(d.edits, func(e *edit) bool { return e.cost >= costRemove })
}

func (e *edit) corrects() bool { return e.mends || e.cost <= costReorder }

// corrects reports whether a draft only puts right what was mistyped.
func (d draft) corrects() bool {
	return !slices.ContainsFunc(d.edits, func(e *edit) bool { return !e.corrects() })
}

func (d draft) onlyCorrectsOrResizes() bool {
	return !slices.ContainsFunc(d.edits, func(e *edit) bool { return !e.corrects() && amounts.Lookup(e.attribute) == nil })
}

func (p proposal) runsNow() bool { return p.RunsNow }

// suggest returns changes that lead to a claim. If the least ones would have to wait, it also
// looks among the free resources. With onlyNow, it leaves out those that would wait.
func (s *survey) suggest(mistakes []mistake, onlyNow bool) []Suggestion {
	var found []proposal
	if !onlyNow {
		found = s.propose(mistakes)
	}
	if s.Ledger != nil && !slices.ContainsFunc(found, proposal.runsNow) {
		s.allow(2)
		s.onlyFree = true
		now := s.propose(mistakes)
		if len(found) > 0 && found[0].corrects() {
			// What the user meant does match. Asking for less may help, but asking for something else does not.
			now = slices.DeleteFunc(now, func(p proposal) bool { return !p.onlyCorrectsOrResizes() })
		}
		found = append(now[:min(len(now), max(maxSuggestions-len(found), 1))], found...)
	}
	order := func(p proposal) (n int) {
		if p.corrects() {
			n -= 2
		} else if p.givesUp() {
			n += 2
		}
		if !p.RunsNow {
			n++
		}
		return n
	}
	slices.SortStableFunc(found, func(a, b proposal) int { return cmp.Compare(order(a), order(b)) })
	var suggestions []Suggestion
	for _, p := range found[:min(len(found), maxSuggestions)] {
		suggestion := p.suggestion()
		if s.isJob() {
			suggestion.Submit = submitLines(suggestion.Set)
		}
		suggestions = append(suggestions, suggestion)
	}
	return suggestions
}

// mayBeNearMiss reports whether a row is among those that suggestions are sought on.
func (p *probe) mayBeNearMiss(row int) bool {
	if !p.onlyFree {
		return true
	}
	l, free := p.Ledger(row)
	return free && l.Open()
}

// shortfall returns what keeps the subject from fitting in a row, or nil. It binds the row.
// Unless the change must run now, it is enough to fit once the row is drained.
func (p *probe) shortfall(row int) *capacity.Shortfall {
	defer p.bind(row)
	if p.Ledger == nil {
		return nil
	}
	l, _ := p.Ledger(row)
	if !p.onlyFree {
		l = l.Unclaimed()
	}
	p.bindAd(l.Ad())
	_, short := l.Fit(p.pair)
	return short
}

// shortGap says how far an amount is from fitting, from 0 to 1.
func shortGap(short *capacity.Shortfall) float64 {
	if short == nil {
		return 0
	}
	return distance(short.Asked, classad.Real(short.Left))
}

// shrink returns the edit that asks for no more than is left, or nil if nothing is.
func (p *probe) shrink(short *capacity.Shortfall) *edit {
	name := classad.NewName("Request" + short.Name)
	if !(short.Left > 0) || math.IsInf(short.Left, 0) || p.Subject.Lookup(name) == nil {
		return nil
	}
	e := assign(name, classad.Literal(capacity.Number(short.Left)), costValue+shortGap(short))
	e.from = " (from " + showValue(p.eval(p.own(), p.Subject.Lookup(name))) + ")"
	return e
}
