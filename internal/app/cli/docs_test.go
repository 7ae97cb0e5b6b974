package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/servertest"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	trailing     = regexp.MustCompile(`(?m) +$`)
)

// TestDocs runs each console block of the manual, from the project's root and with
// an empty server. A line of three dots in its output stands for any lines.
func TestDocs(t *testing.T) {
	t.Chdir("../../..")
	for _, page := range append(servertest.Must(filepath.Glob("docs/*.md"))(t), "README.md") {
		for _, block := range consoleBlock.FindAllStringSubmatch(string(servertest.Must(os.ReadFile(page))(t)), -1) {
			t.Run(filepath.Base(page), func(t *testing.T) {
				script, pattern := readConsole(block[1])
				shell := exec.CommandContext(t.Context(), "sh", "-c", script)
				shell.Env = append(os.Environ(), "SYMMATCH_SERVER="+servertest.Start(t, servertest.Config(t)).Addr())
				shell.WaitDelay = time.Second    // a command left in the background must not hang the test
				out, _ := shell.CombinedOutput() // a negative verdict is an example too
				if !pattern.Match(trailing.ReplaceAll(out, nil)) {
					t.Errorf("the page shows:\n%s\nbut the output is:\n%s", block[1], out)
				}
			})
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Chdir("../../..")
	_, table, _ := strings.Cut(string(servertest.Must(os.ReadFile("README.md"))(t)), "## Docs")
	for _, page := range servertest.Must(filepath.Glob("docs/*.md"))(t) {
		if !strings.Contains(table, "("+filepath.ToSlash(page)+")") {
			t.Errorf("the table of docs lacks %s", page)
		}
	}
}

func readConsole(block string) (script string, output *regexp.Regexp) {
	built := strings.NewReplacer("bin/negotiator", "negotiator")
	pattern, continued := `\A`, false
	for line := range strings.Lines(block) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case isCommand || continued:
			script, continued = script+built.Replace(command), strings.HasSuffix(line, "\\\n")
		case strings.TrimSpace(line) == "...":
			pattern += `(?s:.*)`
		default:
			pattern += regexp.QuoteMeta(line)
		}
	}
	return script, regexp.MustCompile(pattern + `\z`)
}

var (
	codeBlock    = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	markdownLink = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	t.Chdir("../../..")
	read := func(page string) string { return string(servertest.Must(os.ReadFile(page))(t)) }
	for _, page := range append(servertest.Must(filepath.Glob("docs/*.md"))(t), "README.md", "CONTRIBUTING.md", "bench/README.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(page), ""), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(target), -1), isAnchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}
