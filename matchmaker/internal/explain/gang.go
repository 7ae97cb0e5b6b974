package explain

import (
	"fmt"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/eval"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/gang"
)

func (c Case) isGangAd() bool { return c.Side == pairing.Left && gang.IsGang(c.Subject) }

// setBySearch reports whether the subject gets a name's value only when its gang is tried.
func (c Case) setBySearch(name classad.Name) bool {
	return c.Side == pairing.Left && gang.Supplies(c.Subject, name)
}

// awaitsGang returns a sentence if one of the subject's clauses means nothing outside a gang.
func (p *probe) awaitsGang(clause *classad.Expr) (sentence string) {
	if p.isGangAd() {
		return "It is a gang ad, and takes no resource itself. To try its members together, resolve the gang."
	}
	p.pair.Evaluator.Read = func(at *eval.Scope, name classad.Name) {
		if at == p.own() && p.setBySearch(name) {
			sentence = fmt.Sprintf("%s depends on the rest of its gang. To try the members together, resolve the gang.", quote(clause))
		}
	}
	p.eval(p.own(), clause)
	p.pair.Evaluator.Read = nil
	return sentence
}
