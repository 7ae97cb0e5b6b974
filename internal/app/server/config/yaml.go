package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/lang/yamltext"
)

var (
	yamlLine       = regexp.MustCompile(`^(?:yaml: )?line (\d+):`)
	yamlUnknownKey = regexp.MustCompile(`field (.+) not found in type .*`)
	yamlWrongType  = regexp.MustCompile(`cannot unmarshal !!(\w+)(?: (.*))? into (\S+)$`)
	badLogLevel    = regexp.MustCompile(`^slog: level string (".*?"): .*`)
)

// yamlWords says what each of YAML's tags and the config's Go types is.
var yamlWords = map[string]string{
	"map": "a mapping", "seq": "a list", "string": "text", "bool": "true or false",
	"int": "a whole number", "int64": "a whole number", "uint64": "a whole number that is not negative",
	"time.Duration": "a duration in s, m or h, such as 90s", "[]string": "a list", "[]auth.Identity": "a list",
}

func wordWrongType(fault string) string {
	m := yamlWrongType.FindStringSubmatch(fault)
	found, want := cmp.Or(m[2], yamlWords[m[1]]), cmp.Or(yamlWords[m[3]], yamlWords["map"])
	return fmt.Sprintf("expected %s, not %s", want, strings.ReplaceAll(found, "`", `"`))
}

// yamlError words an error as file:line: cause, without Go's type names.
func yamlError(path string, text []byte, err error) error {
	line, _ := yamltext.Fault(err)
	faults := []string{err.Error() + yamltext.Hint(text, line)}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		faults = typeErr.Errors
	}
	for i, fault := range faults {
		fault = yamlUnknownKey.ReplaceAllString(fault, `unknown key "$1"`)
		fault = badLogLevel.ReplaceAllString(fault, `log.level is $1, and must be "debug", "info", "warn" or "error"`)
		fault = yamlWrongType.ReplaceAllStringFunc(fault, wordWrongType)
		if !yamlLine.MatchString(fault) {
			fault = " " + fault
		}
		faults[i] = path + ":" + yamlLine.ReplaceAllString(fault, "$1:")
	}
	return errors.New(strings.Join(faults, "\n"))
}
