package policy_test

import (
	"maps"
	"testing"

	"github.com/symmatch/symmatch/internal/app/policy"
)

func TestATextKeepsItsMeaning(t *testing.T) {
	_, text, err := policy.Parse(`# a comment
pre_rank: '!Busy'
post_rank: >
  Cpus > 1 ? "a: b"
  : 10
groups: {a: &terms {quota: 010, accept_surplus: yes}, b: {<<: *terms, quota: 3}, c: }
limits: {"*": 5}`)
	if err != nil {
		t.Fatal(err)
	}
	c, again, err := policy.Parse(string(text))
	if err != nil || again != text || c.PreRank.String() != "!Busy" || c.Groups[0].Quota != 10 || c.Groups[1].Quota != 3 || !c.Groups[1].AcceptSurplus || len(c.Groups) != 3 {
		t.Errorf("%s became %s, %+v, %v", text, again, c, err)
	}
	want := text.Settings()
	want["order"] = "input"
	if got := text.WithOrder("fair").WithOrder("input").Settings(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if text.HasLaterKeys() || !policy.Text("groups: {a: {quotas: {GPUs: 1}}}").HasLaterKeys() {
		t.Error("the first release's keys are not told from later ones")
	}
}
