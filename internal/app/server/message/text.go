package message

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/symmatch/symmatch/classad"
	wiremessage "github.com/symmatch/symmatch/internal/app/wire/message"
	"github.com/symmatch/symmatch/matchmaker"
)

// Brief makes any text fit to be a message: UTF-8, and short enough for a batch to
// have one for each item.
func Brief(text string) string { return wiremessage.ShortText(text) }

// Text replaces what is not UTF-8. Use it for text from an ad, whose strings may be any bytes.
func Text(text string) string { return wiremessage.ValidText(text) }

// maxNameBytes lets a full batch of results, each with its names, fit in a message.
const maxNameBytes = 512

// CheckName fails unless the name of an ad, an intent or an account can be put in messages.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("the name is empty")
	case len(name) > maxNameBytes:
		return fmt.Errorf("the name has more than %d bytes", maxNameBytes)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	}
	return nil
}

// CheckClaimNames fails if a name that would be copied into each of an ad's claims is too long.
func CheckClaimNames(kind matchmaker.Kind, ad *classad.Ad) error {
	listing := "MachineResources"
	if kind == matchmaker.Request {
		if len(matchmaker.SubmitterOf(ad)) > maxNameBytes {
			return fmt.Errorf("the submitter, from AccountingGroup, User or Owner, has more than %d bytes", maxNameBytes)
		}
		listing = "ConcurrencyLimits"
	}
	names, _ := ad.Value(listing).AsString()
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if len(name) > maxNameBytes {
			return fmt.Errorf("a name in %s has more than %d bytes", listing, maxNameBytes)
		}
	}
	return nil
}
