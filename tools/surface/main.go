// Surface lists what scripts depend on: the programs' commands and flags, and the HTTP routes.
// It prints the list, or checks that it has every line of an earlier one.
//
//	surface -routes FILE [-against FILE] PROGRAM...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

func main() {
	routes := flag.String("routes", "", "the `file` of HTTP routes")
	against := flag.String("against", "", "a `file` that was printed earlier")
	flag.Parse()
	if err := run(*routes, *against, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(routesFile, against string, programs []string) error {
	text, err := os.ReadFile(routesFile)
	if err != nil {
		return err
	}
	lines, err := routesIn(text)
	if err != nil {
		return fmt.Errorf("%s: %w", routesFile, err)
	}
	for _, program := range programs {
		more, err := describe(program)
		if err != nil {
			return err
		}
		lines = append(lines, more...)
	}
	slices.Sort(lines)
	if against == "" {
		_, err := fmt.Println(strings.Join(lines, "\n"))
		return err
	}
	released, err := os.ReadFile(against)
	if err != nil {
		return err
	}
	return compare(string(released), lines)
}

// compare fails on each released line that is missing.
func compare(released string, lines []string) error {
	var faults []error
	for line := range strings.Lines(released) {
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(lines, line) {
			faults = append(faults, fmt.Errorf("released, but now gone or changed: %s", line))
		}
	}
	return errors.Join(faults...)
}
