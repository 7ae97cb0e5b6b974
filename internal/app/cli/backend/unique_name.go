package backend

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/symmatch/symmatch/internal/app/cli/input"
)

// uniqueName returns the name in a local pool of the ad at an index of its list.
//
// A pool holds one ad of a name, and files may hold several. So that none is lost, the
// later ones get a suffix that no real name can have. It starts with a zero byte, so
// they sort straight after the first, in the order of the files.
func uniqueName(ad input.Ad, index int) string {
	if !ad.Repeated {
		return ad.Name
	}
	return fmt.Sprintf("%s\x00%09d", ad.Name, index)
}

// uniqueSuffix also matches the suffix as a sentence shows it, in a name that is quoted.
var uniqueSuffix = regexp.MustCompile(`(\x00|\\x00)[0-9]{9}`)

// withoutSuffixes undoes [uniqueName] in a name, or in a text with names in it.
// Every name and text that [Local] returns must go through it.
func withoutSuffixes(text string) string {
	if !strings.Contains(text, "\x00") && !strings.Contains(text, `\x00`) {
		return text
	}
	return uniqueSuffix.ReplaceAllString(text, "")
}
