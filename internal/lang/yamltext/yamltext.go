// Package yamltext words the faults in a text that is not valid YAML.
package yamltext

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
)

var fault = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// Fault splits an error of the YAML parser into its line and its cause.
func Fault(err error) (line int, cause string) {
	parts := fault.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // some faults have no line
	return max(line, 1), parts[2]
}

// Hint names what pasting may have left on a line, or on the one before it, as the end of a message.
func Hint(text []byte, line int) string {
	number := 0
	for content := range bytes.Lines(text) {
		switch number++; {
		case number > line:
			return ""
		case number < line-1:
		case bytes.HasPrefix(bytes.TrimLeft(content, " "), []byte("\t")):
			return "; indent with spaces, not tabs"
		case bytes.HasPrefix(content, []byte("```")):
			return "; remove the Markdown fence"
		case bytes.Contains(content, []byte(":\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space after a colon", number)
		}
	}
	return ""
}
