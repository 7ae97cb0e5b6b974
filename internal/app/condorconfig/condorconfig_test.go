package condorconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/condorconfig"
	"github.com/symmatch/symmatch/internal/app/policy"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestValuesAreHTCondors(t *testing.T) {
	text, err := os.ReadFile("testdata/syntax.config")
	check(t, err)
	values, err := os.ReadFile("testdata/syntax.values")
	check(t, err)
	for _, text := range []string{string(text), "\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n")} {
		c := condorconfig.New()
		check(t, c.Read("syntax.config", text))
		for line := range strings.Lines(string(values)) {
			name, want, _ := strings.Cut(strings.TrimSpace(line), " = ")
			if got, err := c.Value(name); got != want || err != nil {
				t.Errorf("%s is %q (%v), want %q", name, got, err, want)
			}
		}
	}
}

// imported returns the policy and the notes as one text, and checks that the policy loads.
func imported(t *testing.T, text string) string {
	t.Helper()
	c := condorconfig.New()
	if err := c.Read("f", text); err != nil {
		return err.Error()
	}
	p, notes := c.Policy()
	written, err := yaml.Marshal(map[string]condorconfig.Policy{"policy": p})
	check(t, err)
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, written, 0o600))
	_, _, err = policy.Load(file)
	check(t, err)
	return strings.Join(strings.Fields(fmt.Sprintf("%s %v", written, notes)), " ")
}

func TestImport(t *testing.T) {
	var bomb strings.Builder
	for i := range 40 {
		fmt.Fprintf(&bomb, "B%d = $(B%d)$(B%[2]d)\n", i, i+1)
	}
	for text, want := range map[string]string{
		"": "keep_domains: true preemption: by_rank: true rank:",
		"GROUP_NAMES = a, a.b\nGROUP_PRIO_FACTOR_a = 10\nGROUP_QUOTA_A = 2*5":    "a: quota: 10 factor: 10 a.b: quota: 0 factor: 1000",
		"GROUP_NAMES = a\nGROUP_AUTOREGROUP = True\nGROUP_AUTOREGROUP_a = false": "autoregroup: true groups: a: quota: 0 autoregroup: false",
		"GROUP_NAMES = a.b\nGROUP_QUOTA_a.b = 1":                                 "f:1: GROUP_NAMES: left out: the parent of a.b",
		"GROUP_SORT_EXPR = !GroupQuota":                                          "group_order: '!GroupQuota'",
		"LIC_LIMIT = 6\nCONCURRENCY_LIMIT_DEFAULT_db = 2\nSCHEDD.X_LIMIT = 1":    "limits: db.*: 2 lic: 6 preemption",
		"PREEMPTION_REQUIREMENTS = $(StateTimer) > $(HOUR)":                      "by_priority: (time() - EnteredCurrentState) > 3600",
		"NEGOTIATOR_CONSIDER_PREEMPTION = false":                                 "keep_domains: true []",
		"MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(MY.RequestMemory, {256})":  "<= MY.Memory, quantize(TARGET.RequestMemory,",
		"CONSUMPTION_POLICY = true":                                              "Memory: quantize(target.RequestMemory,{128})",
		"NEGOTIATOR_INTERVAL = 20\nNEGOTIATOR_TIMEOUT = 30":                      "[f:1: NEGOTIATOR_INTERVAL: left out: claims are granted as soon as they can be]",
		"include command : touch x":                                              `the command "touch x" is not run`,
		"DEFAULT_PRIO_FACTOR = $(A)\nA = $(B)\nB = $(A)":                         "refer to each other",
		bomb.String() + "DEFAULT_PRIO_FACTOR = $(B0)":                            "grows past",
		"# shares\rDEFAULT_PRIO_FACTOR = 10\r":                                   "f:1: a carriage return inside a line",
		"PRIORITY_HALFLIFE = soon":                                               `"soon" is not a number`,
		"NEGOTIATOR_POST_JOB_RANK = 1 +":                                         "NEGOTIATOR_POST_JOB_RANK: left out",
		"A = 1\nif true":                                                         `f:2: this "if" has no "endif"`,
		"if 3 > 2\nendif":                                                        "f:1: the condition",
		"\nqueue":                                                                "f:2: expected NAME = value",
	} {
		if got := imported(t, text); !strings.Contains(got, want) {
			t.Errorf("%.200q gives %s\nwant %s", text, got, want)
		}
	}
}

func TestAFileThatIncludesItself(t *testing.T) {
	file := filepath.Join(t.TempDir(), "self")
	check(t, os.WriteFile(file, []byte("include : self\n"), 0o600))
	if err := condorconfig.New().Read(file, "include : self"); err == nil || !strings.Contains(err.Error(), "include itself") {
		t.Errorf("got %v", err)
	}
}
