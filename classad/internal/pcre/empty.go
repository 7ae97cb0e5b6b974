package pcre

import "regexp/syntax"

// empties says where a pattern can match nothing. There Go's engine and PCRE agree
// on whether there is a match, but not always on where it lies.
type empties struct {
	whole    bool
	repeated bool // in the body of some loop that has no bound
}

func emptiesOf(re *syntax.Regexp) empties {
	var e empties
	all, some := true, false
	for _, sub := range re.Sub {
		inner := emptiesOf(sub)
		all, some, e.repeated = all && inner.whole, some || inner.whole, e.repeated || inner.repeated
	}
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
	case syntax.OpAlternate:
		e.whole = some
	case syntax.OpRepeat: // a translation has no other kind of loop
		e.whole, e.repeated = some || re.Min == 0, e.repeated || some && re.Max < 0
	case syntax.OpQuest, syntax.OpStar:
		e.whole = true
	default:
		e.whole = all
	}
	return e
}
