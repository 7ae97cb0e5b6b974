package cli_test

import (
	"os"
	"strings"
	"testing"
)

// In a pool of files, ads of the same name get a suffix, which no command may print.
func TestRepeatedNamesArePrintedAsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pool":  `[Name = "twin"; Size = 1; Requirements = true] [Name = "twin"; Size = 2; Requirements = other.Welcome]`,
		"fits":  `[Name = "job"; Welcome = true; Requirements = other.Size == 2]`,
		"fails": `[Name = "job"; Welcome = false; Requirements = other.Size == 2]`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, command := range []string{"match --requests fits", "negotiate --requests fits", "explain --requests fits", "resolve fits", "resolve fails"} {
		for _, output := range []string{"table", "json", "tsv"} {
			got := transcript(t.Context(), command+" --resources pool -o "+output)
			// The name is printed once in a warning, and again in the result.
			if strings.Count(got, "twin") < 2 || strings.Contains(got, "0000") || strings.HasSuffix(got, "\n2") {
				t.Errorf("%s -o %s prints\n%s", command, output, got)
			}
		}
	}
}
