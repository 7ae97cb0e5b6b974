package simulate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/simulate"
	"github.com/symmatch/symmatch/internal/app/simulate/report"
	"github.com/symmatch/symmatch/internal/app/simulate/trace"
	"github.com/symmatch/symmatch/matchmaker"
)

const fourCpus = `[Name = "m"; PartitionableSlot = true; Cpus = 4; Rank = other.Urgent; Requirements = true]`

var byRank = matchmaker.Config{Tick: time.Minute, Preemption: matchmaker.Preemption{ByRank: true, Grace: 10 * time.Second}}

func job(name string, submit, run, cpus int, more string) string {
	return fmt.Sprintf("[Name = %q; QDate = %d; RemoteWallClockTime = %d; JobStatus = 4; RequestCpus = %d; Requirements = true; %s]\n", name, submit, run, cpus, more)
}

func simulation(t testing.TB, log string, resources ...string) simulate.Simulation {
	t.Helper()
	read, err := trace.Read(strings.NewReader(log), "log", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := simulate.Simulation{Trace: read}
	if read.Machine != nil {
		resources = append(resources, read.Machine.String())
	}
	for _, text := range resources {
		ad := classad.MustParse(text)
		s.Resources = append(s.Resources, matchmaker.Advert{ID: matchmaker.ID{Name: matchmaker.NameOf(ad)}, Ad: ad})
	}
	return s
}

func newPool(t testing.TB, config matchmaker.Config) *matchmaker.Pool {
	t.Helper()
	pool, err := matchmaker.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

func run(t testing.TB, s simulate.Simulation, config matchmaker.Config) *simulate.Result {
	t.Helper()
	result, err := s.Run(t.Context(), newPool(t, config))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFigures(t *testing.T) {
	log := job("a", 0, 100, 4, `Owner = "ada"`) + job("b", 40, 5, 1, `Owner = "bo"`) + job("c", 100, 100, 3, `Owner = "bo"`)
	r := run(t, simulation(t, log, fourCpus), matchmaker.Config{})
	if want := (simulate.Waits{Jobs: 3, Mean: 20, P90: 60, P99: 60, Max: 60, Slowdown: (1 + 6.5 + 1) / 3}); r.Waits != want {
		t.Errorf("waits are %+v, want %+v", r.Waits, want)
	}
	if r.Makespan != 200 || r.Utilization != 705.0/800 {
		t.Errorf("makespan %v, utilization %v", r.Makespan, r.Utilization)
	}
	var classes []string
	for _, c := range slices.Concat(r.BySubmitter, r.BySize) {
		classes = append(classes, fmt.Sprintf("%s:%d:%v", c.Name, c.Jobs, c.Mean))
	}
	if want := []string{"ada:1:0", "bo:2:30", "1:1:60", "3-4:2:0"}; !slices.Equal(classes, want) {
		t.Errorf("classes are %q, want %q", classes, want)
	}
	if use, queue := r.Use.Means(200, 2), r.Queue.Means(200, 2); !slices.Equal(use, []float64{1, 0.7625}) || !slices.Equal(queue, []float64{0.6, 0}) {
		t.Errorf("use is %v, and the queue %v", use, queue)
	}
}

func TestScenarios(t *testing.T) {
	other := strings.Replace(fourCpus, `"m"`, `"n"`, 1)
	for _, c := range []struct {
		name, log string
		resources []string
		want      string
	}{
		{
			"an evicted job starts over", job("a", 0, 100, 4, "") + job("b", 20, 50, 4, "Urgent = 1"), []string{fourCpus},
			"2 jobs, longest wait 80, end 180, 1 evictions lose 120 []",
		},
		{
			"a job that ends within its grace loses nothing", job("a", 0, 30, 4, "") + job("b", 20, 50, 4, "Urgent = 1"), []string{fourCpus},
			"2 jobs, longest wait 10, end 80, 0 evictions lose 0 []",
		},
		{
			"each task of an array is a job", job("a", 0, 10, 2, "ArraySize = 5"), []string{fourCpus},
			"5 jobs, longest wait 20, end 30, 0 evictions lose 0 []",
		},
		{
			"hosts start and end together", job("a", 0, 10, 4, "") + job("b", 1, 50, 4, "MinHosts = 2"), []string{fourCpus, other},
			"2 jobs, longest wait 9, end 60, 0 evictions lose 0 []",
		},
		{
			"a job that loses a host loses them all", job("a", 0, 100, 4, "MinHosts = 2") + job("b", 20, 50, 4, "Urgent = 1"), []string{fourCpus, other},
			"2 jobs, longest wait 80, end 180, 2 evictions lose 240 []",
		},
		{
			"repeated names are all kept", job("a", 0, 10, 4, "") + job("a", 0, 10, 4, ""), []string{fourCpus, fourCpus},
			"2 jobs, longest wait 0, end 10, 0 evictions lose 0 []",
		},
		{
			"the pool wakes for the clock", job("a", 0, 10, 1, "Requirements = time() >= 600"), []string{fourCpus},
			"1 jobs, longest wait 600, end 610, 0 evictions lose 0 []",
		},
		{
			"jobs that cannot run are named", job("a", 0, 10, 5, "") + job("b", 0, 10, 1, "Requirements = time() < 0") + job("c", 0, 10, 1, "ArraySize = -1"), []string{fourCpus},
			`0 jobs, longest wait 0, end 0, 0 evictions lose 0 [a:too large b:no match c:invalid request "c"]`,
		},
		{
			"a dump is emptied", job("a", 0, 10, 4, "RequestGPUs = 2") + job("b", 0, 10, 1, ""), []string{
				`[Name = "p"; PartitionableSlot = true; MachineResources = "Cpus GPUs"; Cpus = 0; TotalSlotCpus = 4; GPUs = 1; TotalSlotGPUs = 2; Requirements = true;
				  AssignedGPUs = "G-1,G-2"; GPUs_G_1 = [Id = "G-1"]; GPUs_G_2 = [Id = "G-2"]; AvailableGPUs = {GPUs_G_2}]`,
				`[Name = "p_1"; DynamicSlot = true; Cpus = 4; State = "Claimed"; Requirements = true]`,
				`[Name = "s"; Cpus = 1; State = "Claimed"; RemoteUser = "ada"; Requirements = other.RequestCpus == 1]`,
			},
			"2 jobs, longest wait 0, end 10, 0 evictions lose 0 []",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := run(t, simulation(t, c.log, c.resources...), byRank)
			var unfinished []string
			for _, u := range r.Unfinished {
				kind, _, _ := strings.Cut(u.Reason, ":")
				unfinished = append(unfinished, u.Job+":"+kind)
			}
			got := fmt.Sprintf("%d jobs, longest wait %v, end %v, %d evictions lose %v %v", r.Jobs, r.Max, r.Makespan, r.Evictions, r.LostWork, unfinished)
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestJobThatIsAlwaysEvictedIsGivenUp(t *testing.T) {
	var log strings.Builder
	log.WriteString(job("long", 0, 1000, 4, ""))
	for i := range 1001 {
		log.WriteString(job(fmt.Sprint(i), 100*i+50, 10, 4, "Urgent = 1"))
	}
	r := run(t, simulation(t, log.String(), fourCpus), byRank)
	if want := []simulate.Unfinished{{Job: "long", Line: 1, Reason: "it was evicted 1000 times"}}; r.Jobs != 1001 || !slices.Equal(r.Unfinished, want) {
		t.Errorf("%d jobs finish, and not %v", r.Jobs, r.Unfinished)
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := simulation(t, job("a", 0, 1, 1, ""), fourCpus).Run(ctx, newPool(t, byRank)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func page(t *testing.T, s simulate.Simulation, r *simulate.Result) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.WritePage(&out, "log", s.Trace, []*simulate.Result{r}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestReportKeepsNamesAsText(t *testing.T) {
	s := simulation(t, job("a", 0, 10, 1, `Owner = "<script>"`)+job("<script>", 0, 10, 9, "")+job("<script>", 0, 0, 1, ""), fourCpus)
	r := run(t, s, byRank)
	r.Config = "<script>"
	got := page(t, s, r)
	if strings.Contains(got, "<script") || !strings.Contains(got, "job &lt;script&gt;: too large") || strings.Count(got, "<polyline") != 2 {
		t.Error(got)
	}
}

// Under any policy, the same input gives the same bytes, and the pool's use is the work done plus the work lost.
func TestRandomTraces(t *testing.T) {
	configs := []matchmaker.Config{
		{}, {Order: matchmaker.OrderInput, Drain: matchmaker.Drain{After: time.Minute}}, byRank,
		{Tick: time.Minute, Preemption: matchmaker.Preemption{ByPriority: classad.MustParseExpr("true"), MinAge: 5 * time.Minute}},
	}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		var log strings.Builder
		jobs, work := 0, 0
		for i := range 40 {
			seconds, cpus, count := 1+random.IntN(400), 1+random.IntN(4), 1+random.IntN(3)
			shape := []string{"ArraySize", "MinHosts"}[i%2]
			more := fmt.Sprintf(`Owner = "u%d"; Urgent = %d; %s = %d`, random.IntN(3), random.IntN(2), shape, count)
			log.WriteString(job(fmt.Sprint(i), 50*random.IntN(60), seconds, cpus, more))
			jobs += []int{count, 1}[i%2]
			work += seconds * cpus * count
		}
		var outputs [2]string
		for i := range outputs {
			s := simulation(t, log.String(), fourCpus, fourCpus, fourCpus)
			r := run(t, s, configs[seed%uint64(len(configs))])
			figures, err := json.Marshal(r)
			if err != nil {
				t.Fatal(err)
			}
			outputs[i] = string(figures) + page(t, s, r)
			// A host that was replaced counts as lost, though its job went on.
			used := r.Utilization * 12 * r.Makespan
			if r.Jobs != jobs || used < float64(work)-1e-3 || used > float64(work)+r.LostWork+1e-3 || slices.Max(r.Use.Means(r.Makespan, 500)) > 1+1e-9 {
				t.Fatalf("seed %d: want %d jobs and work of %d, got use of %v in %s", seed, jobs, work, math.Round(used), figures)
			}
		}
		if outputs[0] != outputs[1] {
			t.Errorf("seed %d: two simulations differ", seed)
		}
	}
}
