package adfile

import (
	"fmt"
	"slices"
	"strings"
)

// A Format is a way of writing ads in a file.
type Format uint8

// The formats, with the option of HTCondor's tools that prints each.
const (
	Auto      Format = iota // told from the content; a Writer takes it as Long
	Long                    // -long: a line for each attribute, and a blank line after each ad
	New                     // -long:new: [ a = 1; b = 2 ]
	JSON                    // -long:json: an array of objects
	JSONLines               // -jsonl: an object on each line
	XML                     // -long:xml
)

var formatNames = []string{"auto", "long", "new", "json", "jsonl", "xml"}

// ParseFormat returns the format that [Format.String] calls name.
func ParseFormat(name string) (Format, error) {
	i := slices.Index(formatNames, strings.ToLower(name))
	if i < 0 {
		return Auto, fmt.Errorf("unknown format %q; use one of %s", name, strings.Join(formatNames, ", "))
	}
	return Format(i), nil
}

func (f Format) String() string {
	if int(f) < len(formatNames) {
		return formatNames[f]
	}
	return fmt.Sprintf("Format(%d)", f)
}
