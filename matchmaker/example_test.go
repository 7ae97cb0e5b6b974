package matchmaker_test

import (
	"fmt"
	"log"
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
	// test waits: busy: its only match is not free
}
