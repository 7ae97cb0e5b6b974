package adfile_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/symmatch/symmatch/classad/adfile"
)

// This converts the long form to JSON Lines.
func Example() {
	r := adfile.NewReader(strings.NewReader("Name = \"alder\"\nFree = Cpus > 0\n\nName = \"birch\"\n"), "pool.ads")
	w := adfile.NewWriter(os.Stdout, adfile.JSONLines)
	for entry, err := range r.All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Position, entry.Ad.Value("Name"))
		if err := w.Write(entry.Ad); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// pool.ads:1:1 "alder"
	// pool.ads:4:1 "birch"
	// {"Free": "\/Expr(Cpus > 0)\/","Name": "alder"}
	// {"Name": "birch"}
}
