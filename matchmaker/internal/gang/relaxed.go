package gang

import (
	"slices"

	"github.com/symmatch/symmatch/classad"
)

// Relaxed returns a request that matches whatever the member could, wherever the others are.
// It reports false if there is none, as more than its Requirements depends on them.
func (m *Member) Relaxed() (*classad.Ad, bool) {
	return m.Ad.With(m.overrides(m.ownConjuncts())...), !m.opaque
}

// ownConjuncts returns those that read no other member.
func (m *Member) ownConjuncts() []*classad.Expr {
	return slices.DeleteFunc(slices.Clone(m.conjuncts), func(c *classad.Expr) bool { return len(referencesIn(c)) > 0 })
}
