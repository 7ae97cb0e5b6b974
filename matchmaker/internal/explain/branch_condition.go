package explain

import "fmt"

// branchCondition names the condition that chose a leaf's branch, if the other branch would have passed.
func (p *probe) branchCondition(l leaf) string {
	fork := l.fork
	if fork == nil && l.clause.side != p.Side {
		// The other ad's clauses were cut out of their conditionals already.
		c := cutter{probe: p, side: l.clause.side, branching: true}
		c.visit = func(part clause) {
			if c.fork() != nil && part.expr.Equal(l.clause.expr) {
				fork = &leaf{expr: c.fork(), in: p.theirs(), want: true}
			}
		}
		c.run()
	}
	if fork == nil {
		return ""
	}
	operands := fork.expr.Operands()
	condition, untaken := fork.at(operands[0]).wanting(true), operands[1]
	taken := p.holds(condition)
	if taken {
		untaken = operands[2]
	}
	if !p.holds(fork.at(untaken)) {
		return ""
	}
	return fmt.Sprintf("%s applies only where %s is %v.", quote(l.expr), quote(condition.expr), taken)
}
