package policy_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/matchmaker"
)

func load(t *testing.T, text string) (matchmaker.Config, []string, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("p.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return policy.Load("p.yaml")
}

func TestLoad(t *testing.T) {
	c, others, err := load(t, "\uFEFF# ours\r\nlisten: x\r\npolicy:\r\n  order: Input\r\n  half_life: 2h\r\n  post_rank: -Cpus\r\n"+
		"  groups:\r\n    a: &half {fraction: 0.5}\r\n    a.b: *half\r\n    c:\r\n    d: {quota: 010}\r\n  preemption: {grace: 0s}\r\n")
	groups := []matchmaker.Group{{Name: "a", Fraction: 0.5}, {Name: "a.b", Fraction: 0.5}, {Name: "c"}, {Name: "d", Quota: 10}}
	if err != nil || c.Order != matchmaker.OrderInput || c.HalfLife != 2*time.Hour || c.PostRank.String() != "-Cpus" ||
		!slices.Equal(c.Groups, groups) || c.Preemption.Grace != 0 || !slices.Equal(others, []string{"listen"}) {
		t.Errorf("got %+v, %v, %v", c, others, err)
	}
}

func TestMergeKeysAndDays(t *testing.T) {
	c, _, err := load(t, `policy:
  half_life: 7d
  back_off: 1.5d30m
  groups:
    a: &a {quota: 1, factor: 2, <<: *a}
    b: &b {quota: 3, accept_surplus: true}
    c: {<<: [*a, *b], factor: 5}`)
	want := matchmaker.Group{Name: "c", Quota: 1, Factor: 5, AcceptSurplus: true}
	if err != nil || c.HalfLife != 7*24*time.Hour || c.BackOff != 36*time.Hour+30*time.Minute || c.Groups[2] != want {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestTheServersLimitsAreNotThePolicys(t *testing.T) {
	c, others, err := load(t, "limits: {max_ads: 5}\npolicy:\n  limits: {matlab: 1}")
	if err != nil || len(c.Limits) != 1 || !slices.Equal(others, []string{"limits"}) {
		t.Errorf("got %+v, %v, %v", c, others, err)
	}
}

func TestNonsenseIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"policy:\n  groups:\n    a.b: {quota: 1}":                 `p.yaml:3:5: a.b: its parent group "a" is not listed`,
		"policy:\n  groups:\n    a: {fraction: 1.5}":              `p.yaml:3:9: fraction: 1.5 is not between 0 and 1`,
		"policy:\n  groups:\n    a: {fraction: .nan}":             `p.yaml:3:9: fraction: NaN is not`,
		"policy:\n  groups:\n    a: {fraction: 50%}":              `p.yaml:3:19: fraction must be a number`,
		"policy:\n  groups:\n    a: {quota: 1, fraction: 1}":      `p.yaml:3:5: a: has both`,
		"policy:\n  groups:\n    a:\n    A:":                      `p.yaml:4:5: A: is listed twice`,
		"policy:\n  groups: [a]":                                  `p.yaml:2:11: expected "key: value" pairs`,
		"policy:\n  accounts:\n    ada: {floor: 5, ceiling: 2}":   `p.yaml:3:11: floor: 5 is above the ceiling of 2`,
		"policy:\n  accounts:\n    ada@x.org: {factor: 2}":        `p.yaml:3:5: ada@x.org: is not a submitter's name`,
		"policy:\n  limits: {a.b.c: 1}":                           `p.yaml:2:12: a.b.c: is not a name`,
		"policy:\n  pre_rank: Cpus = 1":                           `p.yaml:2:13: in pre_rank, at 1:6: unexpected "="`,
		"policy:\n  preemption:\n    by_priority: !Urgent && Old": `p.yaml:3:`,
		"policy:\n  preemption:\n    by_priority: !Urgent":        `p.yaml:3:18: by_priority must be an expression`,
		"policy:\n  half_life: 86400":                             `p.yaml:2:14: half_life must be a time with its unit`,
		"policy:\n  drain: {after: -1h}":                          `p.yaml:2:11: after: -1h0m0s is negative`,
		"policy:\n  ordr: fair":                                   `p.yaml:2:3: unknown key "ordr"`,
		"policy:\n  order: fair\n  order: input":                  `p.yaml:3:3: "order" is given twice`,
		"groups:\n  a:":                                           `p.yaml:1:1: "groups" belongs under "policy"`,
		"policy:\n  preemption:\n    by_priority: ! Urgent":       `p.yaml:3:18: by_priority must be an expression`,
		"policy:\n  pre_rank: '[a = ifThenEls(1, 2, 3)].a'":       `p.yaml:2:13: in pre_rank, there is no function ifThenEls`,
		"policy:\n  weight: 1 + floor(1, 2)":                      `p.yaml:2:11: in weight, wrong number of arguments to floor`,
		"policy:\n  accounts:\n    ada: {ceiling: 0}":             `p.yaml:3:20: ceiling must be above zero`,
		"policy:\n  preemption: {min_age: 0s}":                    `p.yaml:2:25: min_age must be above zero`,
		"policy:\n  drain: {after: 0s}":                           `p.yaml:2:18: after must be above zero`,
		"policy:\n  drain: {max_resources: 1.5}":                  `p.yaml:2:26: max_resources must be a whole number`,
		"policy:\n---\npolicy:\n  order: input":                   `p.yaml:2:1: more than one YAML document`,
		"policy:\n  pre_rank: a ? 1 : 0":                          `p.yaml:2:1: not valid YAML: mapping values`,
		"policy: *x":                                              `p.yaml:1:1: not valid YAML: unknown anchor`,
		"policy:\n  factor: 1e308":                                `p.yaml:2:3: factor: 1e+308 is above the most`,
		"policy:\n  half_life: 999999999d":                        `p.yaml:2:14: half_life must be a time with its unit`,
		"policy:\n  drain: {<<: 5}":                               `p.yaml:2:15: expected "key: value" pairs`,
		"policy:\n\torder: fair":                                  `p.yaml:2:1: not valid YAML: found character that cannot start any token; indent with spaces`,
		"policy:\n  limits:\n    matlab:\u00a010":                 `p.yaml:3:5: expected "key: value" pairs; line 3 has a no-break space`,
		"polcy:\n  order: fair":                                   `p.yaml:1:1: no "policy" among the keys polcy`,
	} {
		if _, _, err := load(t, text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}
