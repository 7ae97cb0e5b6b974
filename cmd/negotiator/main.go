// Command negotiator evaluates, queries and matches ClassAds, on files or on a server.
package main

import (
	"context"
	"os"

	"github.com/symmatch/symmatch/internal/app/cli"
	"github.com/symmatch/symmatch/internal/app/cli/input"
)

func main() {
	input.TuneHeap()
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
