package condorconfig_test

import (
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/condorconfig"
	"github.com/symmatch/symmatch/internal/app/policy"
)

var placed = regexp.MustCompile(`^f:\d+: `)

// FuzzConfig checks that any text gives a placed error or a policy that loads, whatever its line ends.
func FuzzConfig(f *testing.F) {
	for _, seed := range []string{
		"GROUP_NAMES = a, a.b\nGROUP_QUOTA_a = 2*5\nGROUP_QUOTA_DYNAMIC_a.b = .5\nGROUP_PRIO_FACTOR_a = 10\nGROUP_AUTOREGROUP_a = true",
		"A = 1\nA = $(A) \\\n+ 2\nif defined A\nX_LIMIT = $INT(A,%d)\nelif version >= 8.1\nerror : $(B:c)\nelse\nuse role : x\nendif",
		"PREEMPTION_REQUIREMENTS @=e\n$(HOUR) > $CHOICE(1,a,b)\n@e\nNEGOTIATOR.SLOT_WEIGHT = $SUBSTR(HOUR,1)\nPRIORITY_HALFLIFE = $REAL(2)",
		"CONSUMPTION_POLICY = true\nCONSUMPTION_GPUs = $EVAL(1)\nCONCURRENCY_LIMIT_DEFAULT_a = 1\nGROUP_SORT_EXPR = $STRING(b)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "include") {
			t.Skip("it could read a file")
		}
		written := policyOf(t, text)
		if _, _, err := policy.Parse(written); err != nil {
			t.Fatalf("%v, in\n%s", err, written)
		}
		if again := policyOf(t, strings.ReplaceAll(text, "\n", "\r\n")); again != written {
			t.Fatalf("with LF:\n%s\nwith CRLF:\n%s", written, again)
		}
	})
}

// policyOf returns the policy in YAML, or "" if the text is refused.
func policyOf(t *testing.T, text string) string {
	t.Helper()
	c := condorconfig.New()
	if err := c.Read("f", text); err != nil {
		if !placed.MatchString(err.Error()) {
			t.Fatalf("an error with no place: %v", err)
		}
		return ""
	}
	p, _ := c.Policy()
	written, err := yaml.Marshal(p)
	check(t, err)
	return string(written)
}
