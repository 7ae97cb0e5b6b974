package input

import (
	"fmt"
	"regexp"
)

// An opening is the start of a file, which is kept to tell what the file is if it holds no ads.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	const size = 32 << 10
	*o = append(*o, p[:min(len(p), size-len(*o))]...)
	return len(p), nil
}

// otherKinds are the files that are often given in place of ads. Each message takes the file's name.
var otherKinds = []struct {
	sign    *regexp.Regexp
	message string
}{
	{
		regexp.MustCompile(`(?m)^\x{FEFF}?[\s{"]*tosca_definitions_version"?\s*:`),
		"%s is a TOSCA file, and holds no ads; run: negotiator resolve %[1]s, or give it as --inventory if it describes providers",
	},
	{
		regexp.MustCompile(`(?mi)^[ \t]*queue([ \t]+[^=\s].*)?[ \t\r]*$`),
		"%s is a submit file, and holds no ads; make them with: condor_submit -dry-run:full job.ads %[1]s",
	},
}

// otherKind returns an error that says what the file is, or nil if that is not known.
func (o *opening) otherKind(name string) error {
	for _, kind := range otherKinds {
		if kind.sign.Match(*o) {
			return fmt.Errorf(kind.message, name)
		}
	}
	return nil
}
