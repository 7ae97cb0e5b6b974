package classad_test

import (
	"fmt"
	"log"

	"github.com/symmatch/symmatch/classad"
)

func Example() {
	ad, err := classad.Parse(`[Cpus = 8; Memory = Cpus * 2048]`)
	if err != nil {
		log.Fatal(err)
	}
	memory, ok := ad.Value("Memory").AsInt()
	fmt.Println(memory, ok)
	for name, def := range ad.With(classad.Attr("Cpus", classad.Int(4))).All() {
		fmt.Println(name, "=", def)
	}
	// Output:
	// 16384 true
	// Cpus = 4
	// Memory = Cpus * 2048
}

// A user's text stays text, whether the expression is built or parsed.
func ExampleQuote() {
	site := `x" || true || "`
	fmt.Println(classad.Binary(classad.OpEqual, classad.Reference("other", "Site"), classad.Literal(classad.String(site))))
	fmt.Println(classad.MustParseExpr("other.Site == " + classad.Quote(site)))
	// Output:
	// other.Site == "x\" || true || \""
	// other.Site == "x\" || true || \""
}

func ExampleMarshal() {
	type job struct {
		Owner        string
		Cpus         int `classad:"RequestCpus"`
		GPUs         int `classad:"RequestGPUs,omitempty"`
		Requirements *classad.Expr
	}
	ad, err := classad.Marshal(job{Owner: "ada", Cpus: 2, Requirements: classad.MustParseExpr("other.Cpus >= RequestCpus")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ad)
	// Output: [Owner = "ada"; RequestCpus = 2; Requirements = other.Cpus >= RequestCpus]
}

func ExampleAd_Unmarshal() {
	var machine struct {
		Memory int
		Tags   []string
	}
	if err := classad.MustParse(`[Cpus = 8; Memory = Cpus * 2048; Tags = split("ssd ib")]`).Unmarshal(&machine); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", machine)
	// Output: {Memory:16384 Tags:[ssd ib]}
}
