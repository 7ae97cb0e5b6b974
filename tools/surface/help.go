package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// flagLine has the shorthand, the name, the kind of value and the description.
	flagLine = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  +(.*)$`)
	// flagDefault takes both the default that cobra prints and one that is put in words.
	flagDefault = regexp.MustCompile(`\(default:? (.*)\)$`)
)

// describe lists a command of a program, and all below it, by running the program.
func describe(program string, command ...string) ([]string, error) {
	output := func(args ...string) (string, error) {
		out, err := exec.CommandContext(context.Background(), program, args...).Output()
		if err != nil {
			return "", fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
		}
		return string(out), nil
	}
	help, err := output(slices.Concat(command, []string{"--help"})...)
	if err != nil {
		return nil, err
	}
	name := strings.Join(slices.Concat([]string{filepath.Base(program)}, command), " ")
	lines := append(flagsIn(name, help), name)
	if !strings.Contains(help, "\n  "+name+" [command]\n") {
		return lines, nil
	}
	// Cobra's hidden command for shells gives a line to each subcommand, with a tab after its name.
	completions, err := output(slices.Concat([]string{"__complete"}, command, []string{""})...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(completions) {
		if sub, _, ok := strings.Cut(line, "\t"); ok && sub != "help" {
			below, err := describe(program, slices.Concat(command, []string{sub})...)
			if err != nil {
				return nil, err
			}
			lines = append(lines, below...)
		}
	}
	return lines, nil
}

// flagsIn gives a shorthand a line of its own, so that a flag may gain one.
func flagsIn(command, help string) []string {
	_, help, _ = strings.Cut(help, "\nUsage:\n")
	var lines []string
	for _, m := range flagLine.FindAllStringSubmatch(help, -1) {
		shorthand, name, kind := m[1], m[2], m[3]
		line := strings.TrimSpace(command + " " + name + " " + kind)
		if d := flagDefault.FindStringSubmatch(m[4]); d != nil {
			line += " = " + d[1]
		}
		lines = append(lines, line)
		if shorthand != "" {
			lines = append(lines, command+" "+shorthand+" is "+name)
		}
	}
	return lines
}
