package simulation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

// The model's rules for ceilings, quotas and limits, from docs/policy.md.

// quantity returns how much of its resource's Cpus or GPUs a claim holds.
func (m *model) quantity(c *matchmaker.Claim, name string) float64 {
	if c.Whole {
		return numberOf(m.resource(c.Resource), name)
	}
	return amountOf(c, name).Quantity
}

// weigh knows the two weights that scripts use: Cpus, and 1.
func (m *model) weigh(c *matchmaker.Claim) float64 {
	if m.policy.Weight != nil {
		return 1
	}
	return m.quantity(c, "Cpus")
}

// charge fills in what a claim counts against the accounts.
func (m *model) charge(c *matchmaker.Claim, request *classad.Ad) {
	c.Submitter, c.Weight = textOf(request, "AccountingGroup"), m.weigh(c)
	if amount := map[string]float64{"db": 1, "db:2": 2}[textOf(request, "ConcurrencyLimits")]; amount > 0 {
		c.Charges = []matchmaker.Charge{{Limit: "db", Amount: amount}}
	}
}

// passed names the ceiling, quota or limit that a claim would pass beside some others, or returns "".
func (m *model) passed(c *matchmaker.Claim, others []*matchmaker.Claim) string {
	var passed string
	test := func(name string, most float64, count func(*matchmaker.Claim) float64) {
		total := count(c)
		for _, other := range others {
			total += count(other)
		}
		if most > 0 && count(c) > 0 && total > most {
			passed = fmt.Sprintf("%s, with %v of %v", name, total, most)
		}
	}
	only := func(counts bool, amount float64) float64 {
		if counts {
			return amount
		}
		return 0
	}
	test("the limit", m.policy.Limits["db"], func(c *matchmaker.Claim) (sum float64) {
		for _, charge := range c.Charges {
			sum += charge.Amount
		}
		return sum
	})
	test("its ceiling", cmp.Or(m.ceilings[c.Submitter], m.policy.Accounts[c.Submitter].Ceiling),
		func(other *matchmaker.Claim) float64 { return only(other.Submitter == c.Submitter, other.Weight) })
	for _, g := range m.policy.Groups {
		if g.AcceptSurplus {
			continue
		}
		inGroup := func(c *matchmaker.Claim) bool { return strings.HasPrefix(c.Submitter, g.Name+".") }
		test("the quota of "+g.Name, g.Quota, func(c *matchmaker.Claim) float64 { return only(inGroup(c), c.Weight) })
		test("the GPUs of "+g.Name, m.policy.Quotas[g.Name]["GPUs"], func(c *matchmaker.Claim) float64 { return only(inGroup(c), m.quantity(c, "GPUs")) })
	}
	return passed
}
