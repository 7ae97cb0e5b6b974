package message

import "strings"

// ValidText replaces the bytes that are not UTF-8. An ad's strings may hold them, and a message's may not.
func ValidText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// ShortText is [ValidText], cut short enough that a full batch can carry one for each item.
func ShortText(text string) string {
	const mostBytes = 1000
	if len(text) > mostBytes {
		text = text[:mostBytes] + "..."
	}
	return ValidText(text)
}
