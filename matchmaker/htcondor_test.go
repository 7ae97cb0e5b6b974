package matchmaker_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

// dumpedPool returns a pool of some ads, and makes a test's failures fatal.
func dumpedPool(t *testing.T, config mm.Config, now time.Time, resources, requests []*classad.Ad) *mm.Pool {
	t.Helper()
	p, err := mm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range []struct {
		kind mm.Kind
		ads  []*classad.Ad
	}{{mm.Resource, resources}, {mm.Request, requests}} {
		for i, ad := range list.ads {
			id := mm.ID{Kind: list.kind, Name: cmp.Or(mm.NameOf(ad), fmt.Sprint(i))}
			if _, err := p.Advertise(now, mm.Advert{ID: id, Ad: ad}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return p
}

// slotsToAdviseOn returns those in the file that SYMMATCH_SLOTS names, such as a real
// pool's condor_status -long, and the time of that dump. Without it they are made up.
func slotsToAdviseOn(t *testing.T, random *rand.Rand) (slots []*classad.Ad, now time.Time) {
	t.Helper()
	if os.Getenv("SYMMATCH_SLOTS") == "" {
		for i := range 30 {
			slots = append(slots, classad.MustParse(fmt.Sprintf(`[Name = "slot%d"; PartitionableSlot = %v; State = %q; Arch = "X86_64";
				Cpus = %d; TotalSlotCpus = 16; Memory = %d; TotalSlotMemory = 65536; Disk = %d; Requirements = TARGET.ProjectName isnt undefined]`,
				i, i%2 == 0, []string{"Unclaimed", "Claimed"}[i%2], random.IntN(16), 1024*random.IntN(64), 1<<random.IntN(28))))
		}
		return slots, time.Unix(1e9, 0)
	}
	slots = adsIn(t, os.Getenv("SYMMATCH_SLOTS"))
	var dumped int64
	for _, slot := range slots {
		seconds, _ := slot.Value("MyCurrentTime").AsInt()
		dumped = max(dumped, seconds)
	}
	return slots, time.Unix(dumped, 0)
}

func TestSuggestionsThatRunNowGetAClaim(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	slots, now := slotsToAdviseOn(t, random)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	view := dumpedPool(t, mm.Config{}, now, slots, nil).View()
	advised, runnable, promised := 0, 0, 0
	for range 60 {
		job := classad.MustParse(fmt.Sprintf(`[Name = "job"; Owner = "ada"; RequestCpus = %s; RequestMemory = %s; RequestDisk = %s; %s %s
			Requirements = TARGET.Arch == %s && TARGET.Memory >= RequestMemory %s]`,
			pick("1", "1", "4", "500"), pick("1024", "30000", "900000", "2000000000", `"2GB"`), pick("1024", "1048576", "9000000000"),
			pick(`ProjectName = "Tides";`, `ProjectName = "Tides";`, ""), pick("", "", "", "RequestGPUs = 1;", "RequestGPUs = 9;"),
			pick(`"X86_64"`, `"X86_64"`, `"X86_46"`), pick("", "&& TARGET.Disk >= RequestDisk", "&& TARGET.Cpus >= RequestCpus && TARGET.HasNothing")))
		e, err := view.Explain(t.Context(), now, mm.Question{Ad: job})
		if err != nil {
			t.Fatal(err)
		}
		before := promised
		for _, s := range e.Suggestions {
			p := dumpedPool(t, mm.Config{}, now, slots, []*classad.Ad{classad.MustParse(job.With(s.Set...).String())})
			p.Negotiate(now)
			if granted := len(p.ClaimsOf(mm.ID{Kind: mm.Request, Name: "job"})) > 0; granted != s.RunsNow || granted != (s.Free > 0) {
				t.Errorf("%v: %+v, and granted is %v", job, s, granted)
			}
			if s.RunsNow {
				promised++
			}
		}
		advised, runnable = advised+min(len(e.Suggestions), 1), runnable+min(promised-before, 1)
	}
	t.Logf("%d jobs got advice, %d of them some that runs now; %d such suggestions", advised, runnable, promised)
	if runnable < 20 {
		t.Errorf("only %d jobs got advice that runs now", runnable)
	}
}

func TestDrainKeepsASlotThatIsBusyInADump(t *testing.T) {
	now := time.Unix(1e9, 0)
	slot := `[Name = "slot"; PartitionableSlot = true; Cpus = %d; TotalSlotCpus = 8; NumDynamicSlots = 6; Requirements = true]`
	p := dumpedPool(t, mm.Config{Drain: mm.Drain{After: time.Hour}}, now, []*classad.Ad{classad.MustParse(fmt.Sprintf(slot, 2))},
		[]*classad.Ad{classad.MustParse(`[Name = "wide"; RequestCpus = 8; Requirements = TARGET.Cpus >= RequestCpus]`)})
	p.Negotiate(now)
	now = now.Add(2 * time.Hour)
	p.Negotiate(now)
	reason, err := p.View().Why(t.Context(), now, "wide")
	equal(t, err, nil)
	equal(t, reason.String(), "draining: slot is kept for it, and has 6 claims to go")
	_, err = p.Advertise(now, mm.Advert{ID: mm.ID{Kind: mm.Resource, Name: "slot"}, Ad: classad.MustParse(fmt.Sprintf(slot, 8))})
	equal(t, err, nil)
	p.Negotiate(now)
	equal(t, len(p.ClaimsOf(mm.ID{Kind: mm.Request, Name: "wide"})), 1)
}

func TestGroupOrderAndAutoregroup(t *testing.T) {
	usage := func(config mm.Config, cores int) map[string]float64 {
		var jobs []*classad.Ad
		for i := range 60 {
			jobs = append(jobs, classad.MustParse(fmt.Sprintf(`[AccountingGroup = %q; Requirements = true]`, []string{"a.ada", "b.bo", "cy"}[i%3])))
		}
		now, slot := time.Unix(1e9, 0), classad.MustParse(fmt.Sprintf(`[PartitionableSlot = true; Cpus = %d; Requirements = true]`, cores))
		p, used := dumpedPool(t, config, now, []*classad.Ad{slot}, jobs), map[string]float64{}
		p.Negotiate(now)
		for _, a := range p.Shares(now).Accounts {
			used[a.Name] = a.Usage
		}
		return used
	}
	order, err := classad.ParseExpr(`AccountingGroup == "b" ? 1 : 2`)
	equal(t, err, nil)
	equal(t, usage(mm.Config{GroupOrder: order, Groups: []mm.Group{{Name: "a", Quota: 6}, {Name: "b", Quota: 6}}}, 8),
		map[string]float64{"a.ada": 2, "b.bo": 6, "cy": 0})
	equal(t, usage(mm.Config{Groups: []mm.Group{{Name: "a", Quota: 2, Autoregroup: true}, {Name: "b", Quota: 2}}}, 12),
		map[string]float64{"a.ada": 5, "b.bo": 2, "cy": 5})
}
