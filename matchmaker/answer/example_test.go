package answer_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/matchmaker/answer"
)

func Example() {
	now := time.Now()
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	alder := classad.MustParse(`[Name = "alder"; Cpus = 8; Requirements = true]`)
	if _, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: alder}); err != nil {
		log.Fatal(err)
	}
	gang, err := matchmaker.NewGang(
		classad.MustParse(`[Name = "shop"; AllOf = {"web", [Optional = "cache"]}]`),
		classad.MustParse(`[Name = "web"; Requirements = other.Cpus >= 4]`),
		classad.MustParse(`[Name = "cache"; Requirements = other.Cpus >= 2]`),
	)
	if err != nil {
		log.Fatal(err)
	}

	places := map[string]answer.Place{"cache": {File: "shop.ads", Line: 3}}
	report := answer.OfGang(gang, pool.Resolve(now, gang, matchmaker.Search{}), places)
	fmt.Println(report.Name, "is", report.Outcome)
	for _, b := range report.Bindings {
		fmt.Println(b.Node, "is on", b.Target)
	}
	for _, shortfall := range report.Unbound {
		fmt.Println(strings.Join(shortfall.Lines(), "\n"))
	}
	// Output:
	// shop is satisfied
	// web is on alder
	// shop.ads:3: cache: no resource that matches has room; on alder, it is taken after web
}
