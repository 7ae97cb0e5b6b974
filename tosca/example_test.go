package tosca_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	folder, now := os.DirFS("../examples/tosca/mysql"), time.Now()
	pool, err := matchmaker.New(matchmaker.Config{})
	check(err)

	inventory, err := tosca.Load(folder, "", "inventory.yaml")
	check(err)
	providers, _, err := inventory.Providers()
	check(err)
	for _, ad := range providers {
		_, err := pool.Advertise(now, matchmaker.Advert{ID: matchmaker.ID{Kind: matchmaker.Resource}, Ad: ad})
		check(err)
	}

	template, err := tosca.Load(folder, "", "template.yaml")
	check(err)
	topology, err := template.Compile(tosca.Options{Inputs: map[string]string{"memory": "32 GB"}})
	check(err)
	gang, err := matchmaker.NewGang(topology.Ads()...)
	check(err)
	for _, b := range topology.Report(pool.Resolve(now, gang, matchmaker.Search{})).Bindings {
		fmt.Println(b.Node, b.Requirement, b.Target)
	}
	// Output:
	// orders host mysql
	// mysql host alder
}
