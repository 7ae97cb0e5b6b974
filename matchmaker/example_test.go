package matchmaker_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
)

func Example() {
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	advertise := func(kind matchmaker.Kind, text string) {
		if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: kind}, Ad: classad.MustParse(text)}); err != nil {
			log.Fatal(err)
		}
	}
	advertise(matchmaker.Resource, `[Name = "alder"; PartitionableSlot = true; Cpus = 8; Requirements = other.Owner != "mallory"]`)
	advertise(matchmaker.Request, `[Name = "build"; Owner = "ada"; RequestCpus = 6; Requirements = true]`)
	advertise(matchmaker.Request, `[Name = "test"; Owner = "ada"; RequestCpus = 4; Requirements = true]`)

	pool.Negotiate(now)
	for claim := range pool.Claims(0) {
		fmt.Println(claim.Request, "has", claim.Amounts[0].Quantity, claim.Amounts[0].Name, "of", claim.Resource)
	}
	reason, _ := pool.Why(now, "test")
	fmt.Println("test waits:", reason)
	// Output:
	// build has 6 Cpus of alder
	// test waits: busy: its only match is not free; on alder, it needs 4 Cpus, and there is 2
}

// poolOf returns a pool with these resources.
func poolOf(now time.Time, resources ...string) *matchmaker.Pool {
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for _, text := range resources {
		if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: classad.MustParse(text)}); err != nil {
			log.Fatal(err)
		}
	}
	return pool
}

func ExamplePool_Negotiate() {
	now := time.Now()
	pool := poolOf(now, `[Name = "alder"; Cpus = 8; Requirements = true]`)

	job := classad.MustParse(`[Name = "build"; Requirements = other.Cpus >= 2]`)
	if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Request}, Ad: job}); err != nil {
		log.Fatal(err)
	}
	for _, change := range pool.Negotiate(now) {
		if granted, ok := change.(matchmaker.Granted); ok {
			fmt.Println(granted.Claim.Request, granted.Claim.Resource)
		}
	}
	// Output: build alder
}

func ExamplePool_Match() {
	now := time.Now()
	pool := poolOf(now,
		`[Name = "alder"; Cpus = 8; Requirements = true]`,
		`[Name = "birch"; Cpus = 16; Requirements = true]`,
		`[Name = "cedar"; Cpus = 2; Requirements = true]`)

	matches := pool.Match(now, classad.MustParse(`[Requirements = other.Cpus >= 4; Rank = other.Cpus]`), 1)
	fmt.Println(matches.Count, matches.Best[0].Resource)
	// Output: 2 birch
}

func ExamplePool_Explain() {
	now := time.Now()
	pool := poolOf(now, `[Name = "alder"; Cpus = 8; Requirements = true]`)

	e, err := pool.Explain(now, matchmaker.Question{Ad: classad.MustParse(`[Requirements = other.Cpus >= 64]`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Matches, e.Causes[0].Clauses)
	for _, attr := range e.Suggestions[0].Set {
		fmt.Println(attr.Name, "=", attr.Expr)
	}
	// Output:
	// 0 [other.Cpus >= 64]
	// Requirements = other.Cpus >= 8
}

// A second pool follows the first by its changes alone.
func ExamplePool_Apply() {
	now := time.Now()
	pool, copied := poolOf(now, `[Name = "alder"; Requirements = true]`), poolOf(now)
	changes := pool.Snapshot()

	job := classad.MustParse(`[Name = "build"; Requirements = true]`)
	advertised, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Request}, Ad: job})
	if err != nil {
		log.Fatal(err)
	}
	if err := copied.Apply(slices.Concat(changes, advertised, pool.Negotiate(now))...); err != nil {
		log.Fatal(err)
	}
	for claim := range copied.Claims(0) {
		fmt.Println(claim.ID, claim.Request, claim.Resource)
	}
	// Output: claim 1 build alder
}

func ExamplePool_Resolve() {
	now := time.Now()
	pool := poolOf(now,
		`[Name = "alder"; Site = "north"; Requirements = true]`,
		`[Name = "birch"; Site = "south"; Requirements = true]`,
		`[Name = "cedar"; Site = "south"; Requirements = true]`)

	gang, err := matchmaker.NewGang(
		classad.MustParse(`[Name = "db"; Requirements = true]`),
		classad.MustParse(`[Name = "web"; Requirements = other.Site == Gang.db.Site]`))
	if err != nil {
		log.Fatal(err)
	}
	for _, binding := range pool.Resolve(now, gang, matchmaker.Search{}).Bindings {
		fmt.Println(binding.Member, binding.Resource)
	}
	// Output:
	// db birch
	// web cedar
}

// An intent's member moves when its resource leaves.
func ExamplePool_ApplyIntent() {
	now := time.Now()
	pool := poolOf(now, `[Name = "alder"; Requirements = true]`, `[Name = "birch"; Requirements = true]`)
	negotiate := func() {
		pool.Negotiate(now)
		_, status, _ := pool.Intent("shop")
		fmt.Println(status.State, status.Seats[0].Member, status.Seats[0].Resource)
	}

	gang, err := matchmaker.NewGang(classad.MustParse(`[Name = "web"; Requirements = true]`))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.ApplyIntent(now, matchmaker.Intent{Name: "shop", Gang: gang}); err != nil {
		log.Fatal(err)
	}
	negotiate()
	if _, err := pool.Withdraw(now, matchmaker.ID{Kind: matchmaker.Resource, Name: "alder"}); err != nil {
		log.Fatal(err)
	}
	negotiate()
	// Output:
	// satisfied web alder
	// satisfied web birch
}

func ExampleView() {
	ctx, now := context.Background(), time.Now()
	pool := poolOf(now, `[Name = "alder"; Cpus = 8; Requirements = true]`)

	view := pool.View()
	counted := make(chan int)
	go func() {
		matches, err := view.Match(ctx, now, classad.MustParse(`[Requirements = other.Cpus >= 2]`), 0)
		if err != nil {
			log.Fatal(err)
		}
		counted <- matches.Count
	}()
	if _, err := pool.Withdraw(now, matchmaker.ID{Kind: matchmaker.Resource, Name: "alder"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(<-counted, pool.EntryCount(matchmaker.Resource))
	// Output: 1 0
}

func ExampleView_ExplainQueue() {
	ctx, now := context.Background(), time.Now()
	node := `[Name = "alder"; PartitionableSlot = true; Cpus = 8; Requirements = true]`
	pool := poolOf(now, node)
	for i := range 5 {
		job := classad.MustParse(fmt.Sprintf(`[Name = "job%d"; RequestCpus = 4; Requirements = true]`, i))
		if _, err := pool.AdvertiseRequests(now, job); err != nil {
			log.Fatal(err)
		}
	}
	pool.Negotiate(now)

	summary, err := pool.View().ExplainQueue(ctx, now)
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range summary.Causes {
		fmt.Println(cause.Count, "wait:", cause.Summary)
	}
	demand, err := pool.View().EstimateDemand(ctx, now, []*classad.Ad{classad.MustParse(node)}, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("They would fill", demand.Templates[0].Machines, "more machines.")
	// Output:
	// 3 wait: Their matches are in use, and the best is short of Cpus.
	// They would fill 2 more machines.
}

func ExampleView_Tabulate() {
	now := time.Now()
	pool := poolOf(now, `[Name = "alder"; Rack = 1; Cpus = 8]`, `[Name = "birch"; Rack = 2; Cpus = 32]`, `[Name = "cedar"; Rack = 1; Cpus = 4]`)
	table, err := pool.View().Tabulate(context.Background(), now, matchmaker.Query{
		Kind:    matchmaker.Resource,
		GroupBy: []*classad.Expr{classad.MustParseExpr("Rack")},
		Sums:    []*classad.Expr{classad.MustParseExpr("Free.Cpus")},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range table.Groups {
		fmt.Println("rack", g.Values[0], "has", g.Sums[0], "free cores in", g.Count)
	}
	// Output:
	// rack 1 has 12 free cores in 2
	// rack 2 has 32 free cores in 1
}
