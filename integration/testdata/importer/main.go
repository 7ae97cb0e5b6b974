// Command importer is a user of the library, built as a module of its own.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/scope"
)

func main() {
	job := classad.MustParse(`[Requirements = other.Cpus >= 2]`)
	machine := classad.MustParse(`[Name = "alder"; Cpus = 8; Requirements = true]`)
	pool, err := matchmaker.New(matchmaker.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Advertise(time.Now(), matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: machine}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(scope.Pair{Left: job, Right: machine}.Matches(), pool.Match(time.Now(), job, 1).Best[0].Resource)
}
