package matchmaker_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// manyMembers is enough for a search to take several steps.
const manyMembers = 4000

// bigGang returns the ads of a gang named "big": its own, then those of manyMembers
// members with one condition. Its AllOf also has the extra parts.
func bigGang(condition string, extra ...string) []*classad.Ad {
	member, ads, parts := wants("", condition), make([]*classad.Ad, 1, 1+manyMembers), extra
	for i := range manyMembers {
		name := fmt.Sprint("m", i)
		ads, parts = append(ads, member.With(classad.Attr("Name", classad.String(name)))), append(parts, `"`+name+`"`)
	}
	ads[0] = classad.MustParse(`[Name = "big"; AllOf = {` + strings.Join(parts, ", ") + `}]`)
	return ads
}

// pauseSearch takes the step that begins a long search.
func (p *testPool) pauseSearch() {
	p.t.Helper()
	if changes, more := p.Step(p.now); !more || len(p.granted(changes)) > 0 {
		p.t.Fatal("the search took only one step")
	}
}

// asGangAndIntent runs a test on a pool that has just begun a long search, once for a gang ad and once for an intent.
func asGangAndIntent(t *testing.T, condition string, test func(t *testing.T, p *testPool, withdraw func())) {
	for _, kind := range []string{"gang", "intent"} {
		t.Run(kind, func(t *testing.T) {
			p := newPool(t, mm.Config{})
			p.many(mm.Resource, "r", manyMembers, "Good = true")
			withdraw := func() { p.must(p.DeleteIntent(p.now, "big")) }
			if ads := bigGang(condition); kind == "gang" {
				p.putAll(mm.Request, ads)
				withdraw = func() { p.must(p.Withdraw(p.now, mm.ID{Kind: mm.Request, Name: "big"})) }
			} else {
				p.must(p.ApplyIntent(p.now, mm.Intent{Name: "big", Gang: gangOf(t, "", ads...)}))
			}
			p.pauseSearch()
			test(t, p, withdraw)
		})
	}
}

func TestLongSearchIsCheckedAgainstTheClock(t *testing.T) {
	asGangAndIntent(t, fmt.Sprintf("other.Good && time() < %d", epoch.Unix()+5), func(t *testing.T, p *testPool, _ func()) {
		p.now = p.now.Add(10 * time.Second)
		equal(t, len(p.settle()), 0)
	})
}

func TestLongSearchEndsWithWhatItIsFor(t *testing.T) {
	asGangAndIntent(t, "other.Good", func(t *testing.T, p *testPool, withdraw func()) {
		withdraw()
		p.request("next", "")
		changes, _ := p.Step(p.now)
		equal(t, p.granted(changes), map[string]string{"next": "r000"})
	})
}

func TestBackOffThatEndsDuringALongSearch(t *testing.T) {
	p := newPool(t, mm.Config{BackOff: time.Minute})
	p.resource("special", "Special = true")
	p.request("extra", "Requirements = other.Special")
	p.wantGranted("extra:special")
	p.must(p.Refuse(p.now, p.claimOf("extra").ID))
	p.many(mm.Resource, "r", manyMembers, "Good = true")
	p.putAll(mm.Request, bigGang("other.Good", `[Optional = "extra"]`))
	p.pauseSearch()
	for range 2 {
		p.now = p.now.Add(time.Minute)
		p.settle()
	}
	equal(t, p.claimOf("extra").Resource, "special")
}

func TestChangeToWhatOnlyALongSearchRead(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("special", "Special = true; Requirements = Start; Start = false")
	p.request("extra", "Requirements = other.Special")
	p.many(mm.Resource, "r", manyMembers, "Good = true")
	p.putAll(mm.Request, bigGang("other.Good", `[Optional = "extra"]`))
	p.pauseSearch()
	equal(t, len(p.settle()), manyMembers)
	p.now = p.now.Add(time.Minute)
	p.resource("special", "Special = true; Requirements = Start; Start = true")
	p.wantGranted("extra:special")
}
