// Package condorconfig turns HTCondor's config files into a policy.
//
// A [Config] reads files as HTCondor's negotiator does (read.go, condition.go, expand.go),
// except that it runs no command. [Config.Policy] then translates the knobs (policy.go, groups.go, consumption.go).
package condorconfig

import (
	_ "embed" // for the defaults
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed defaults.config
var defaultsText string

// maxIncludes bounds the files that one Config includes, which also ends a cycle of them.
const maxIncludes = 200

// A Config is the knobs that some files set.
type Config struct {
	// knobs and defaults are by upper-case name.
	knobs, defaults map[string]knob
	notes           []Note
	includes        int
}

// A knob is a macro's latest definition, which is not yet expanded.
type knob struct {
	name, value string
	// place is file:line, and is empty for a default.
	place string
}

// A Note says what was left out of the policy, or changed on the way.
type Note struct {
	// Place is file:line, and Subject a knob or a line's keyword.
	Place, Subject, Message string
}

func (n Note) String() string { return n.Place + ": " + n.Subject + ": " + n.Message }

// New returns a Config that holds HTCondor's defaults.
func New() *Config {
	c := &Config{knobs: map[string]knob{}}
	for line := range strings.Lines(defaultsText) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok {
			c.knobs[strings.ToUpper(name)] = knob{name: name, value: value}
		}
	}
	c.defaults = maps.Clone(c.knobs)
	return c
}

func (c *Config) note(place, subject, format string, args ...any) {
	c.notes = append(c.notes, Note{place, subject, fmt.Sprintf(format, args...)})
}

// A reader is the place that has been reached in one file.
type reader struct {
	*Config
	file  string
	lines []string
	// next is the index of the line to read, and place is where the present statement starts.
	next  int
	place string
	// conditionals are those that are open, the outermost first.
	conditionals []conditional
	// isDump says that the file is the output of condor_config_val -dump, which has followed its own includes.
	isDump bool
}

// Read adds the definitions in a file's text. An error starts with file:line.
func (c *Config) Read(file, text string) error {
	text = strings.TrimPrefix(text, "\uFEFF")
	r := reader{Config: c, file: file, lines: strings.Split(text, "\n"), isDump: strings.Contains(text, "# Configuration from ")}
	// Lines that end in a lone carriage return would all be part of the first, which is often a comment.
	if i := slices.IndexFunc(r.lines, func(line string) bool { return strings.Contains(strings.TrimSpace(line), "\r") }); i >= 0 {
		return fmt.Errorf("%s:%d: a carriage return inside a line; end lines with LF or CRLF", file, i+1)
	}
	for r.next < len(r.lines) {
		r.place = fmt.Sprintf("%s:%d", file, r.next+1)
		if err := r.statement(r.logicalLine()); err != nil {
			return fmt.Errorf("%s: %w", r.place, err)
		}
	}
	if len(r.conditionals) > 0 {
		return fmt.Errorf(`%s: this "if" has no "endif"`, r.conditionals[0].place)
	}
	return nil
}

// logicalLine joins a line that ends in a backslash with the next. It is empty for a comment.
func (r *reader) logicalLine() string {
	var joined strings.Builder
	for first := true; r.next < len(r.lines); first = false {
		line, continued := strings.CutSuffix(strings.TrimSpace(r.lines[r.next]), `\`)
		r.next++
		isComment := strings.HasPrefix(line, "#")
		if !isComment {
			joined.WriteString(line)
		}
		if !continued || isComment && first {
			break
		}
	}
	return strings.TrimSpace(joined.String())
}

var (
	definition = regexp.MustCompile(`^((?:[\w.+/-]|\$\([^()]*\))+)\s*(=|@=|:)\s*(.*)$`)
	branch     = regexp.MustCompile(`(?i)^(if|elif|else|endif)(?:\s+([^=].*))?$`)
	directive  = regexp.MustCompile(`(?i)^@?(include|use|error|warning)\b([^:=]*):\s*(.*)$`)
)

func (r *reader) statement(line string) error {
	if line == "" || line[0] == '[' && !strings.Contains(line, "=") { // HTCondor skips a [section]
		return nil
	}
	if parts := branch.FindStringSubmatch(line); parts != nil {
		return r.branch(strings.ToLower(parts[1]), parts[2])
	}
	if parts := directive.FindStringSubmatch(line); parts != nil {
		if !r.active() {
			return nil
		}
		return r.directive(strings.ToLower(parts[1]), strings.ToLower(strings.TrimSpace(parts[2])), parts[3])
	}
	parts := definition.FindStringSubmatch(line)
	if parts == nil {
		if !r.active() {
			return nil
		}
		return fmt.Errorf("expected NAME = value, and found %.60q", line)
	}
	name, value := parts[1], parts[3]
	if parts[2] == "@=" {
		var err error
		if value, err = r.block("@" + value); err != nil {
			return err
		}
	}
	if !r.active() {
		return nil
	}
	return r.define(name, value)
}

// block returns the lines of a value that was opened with @=.
func (r *reader) block(end string) (string, error) {
	var lines []string
	for r.next < len(r.lines) {
		line := r.logicalLine()
		if line == end {
			return strings.Join(lines, "\n"), nil
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return "", fmt.Errorf("no line %q ends this value", end)
}

// subsystem starts the name of a knob that applies only to the negotiator, and overrides the plain one.
const subsystem = "NEGOTIATOR."

func (r *reader) define(name, value string) error {
	name, _, err := r.expand(name)
	if err != nil {
		return err
	}
	key := strings.ToUpper(name)
	if value = r.withEarlierValue(key, value); len(value) > maxValue {
		return errTooLong
	}
	if value != "" && !r.isDump && (key == "LOCAL_CONFIG_FILE" || key == "LOCAL_CONFIG_DIR") {
		r.note(r.place, name, "not followed; give those files too, or import the output of condor_config_val -dump")
	}
	r.knobs[key] = knob{name, value, r.place}
	return nil
}

// lookup returns the definition that the negotiator sees.
func (c *Config) lookup(name string) knob {
	key := strings.ToUpper(name)
	if k, ok := c.knobs[subsystem+key]; ok {
		return k
	}
	return c.knobs[key]
}

func (r *reader) directive(keyword, options, argument string) error {
	argument, _, err := r.expand(argument)
	switch {
	case err != nil:
		return err
	case keyword == "error":
		return fmt.Errorf("the file stops with an error: %s", argument)
	case keyword == "warning":
		r.note(r.place, keyword, "%s", argument)
	case keyword == "use" && options != "role" && options != "security": // those two set no policy
		r.note(r.place, keyword, "the template %s is not expanded; the output of condor_config_val -dump has its knobs", argument)
	case keyword == "include" && (strings.Contains(options, "command") || strings.HasSuffix(argument, "|")):
		r.note(r.place, keyword, "the command %q is not run; the output of condor_config_val -dump has its knobs", argument)
	case keyword == "include":
		return r.include(argument, strings.Contains(options, "ifexist"))
	}
	return nil
}

func (r *reader) include(file string, optional bool) error {
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(r.file), file)
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if !optional {
			r.note(r.place, "include", "%s is not on this machine, so its knobs are missing", file)
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", file)
	}
	r.includes++
	if r.includes > maxIncludes {
		return errTooManyIncludes
	}
	text, err := os.ReadFile(file) //nolint:gosec // the user's own config names it
	if err != nil {
		return err
	}
	err = r.Read(file, string(text))
	if errors.Is(err, errTooManyIncludes) {
		return errTooManyIncludes // without the place of each include on the way
	}
	return err
}

var errTooManyIncludes = fmt.Errorf("more than %d files are included; does one include itself?", maxIncludes)
