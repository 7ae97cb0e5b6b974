package store

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// A version that knows only the first format does not stop at a stored TOSCA template that it
// cannot read. It ignores a substituting template, and keeps an intent without running its triggers.
// So a template needs format 2 if its files show a later form. They are not parsed here, and a
// form that only parsing would show, such as a fault that is now a warning, goes unnoticed.

var attrToscaFiles = classad.NewName("ToscaFiles")

// laterToscaWords had no meaning in the first format.
var laterToscaWords = []string{
	"spread_by", "together_by", "$relationship_index", "org.oasis-open.tosca.simple:2.0", "tosca_simple_profile_for_nfv_1_0",
}

// isLaterToscaFile reports whether a file of a bundle comes from a URL or a folder of profiles,
// lists the templates of a CSAR, or has one of laterToscaWords.
func isLaterToscaFile(key string, text []byte) bool {
	return strings.Contains(key, "://") || strings.HasPrefix(key, "profiles:") || path.Base(key) == "TOSCA.meta" ||
		slices.ContainsFunc(laterToscaWords, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// formatOfSource returns the format that the source of an intent needs.
func formatOfSource(source []byte) uint64 {
	var gang pb.Gang
	if proto.Unmarshal(source, &gang) != nil {
		return firstFormat // it holds no template
	}
	for key, text := range gang.GetTemplate().GetFiles() {
		if isLaterToscaFile(key, text) {
			return 2
		}
	}
	return firstFormat
}

// formatOfTemplateAd returns the format that an ad needs for the substituting template in it, if it has one.
func formatOfTemplateAd(ad *classad.Ad) uint64 {
	value, isConstant := ad.Lookup(attrToscaFiles).Constant()
	if !isConstant {
		return firstFormat
	}
	files, _ := value.AsList()
	for _, file := range files {
		pair, _ := file.AsList()
		if len(pair) != 2 {
			continue
		}
		key, _ := pair[0].AsString()
		text, _ := pair[1].AsString()
		if isLaterToscaFile(key, []byte(text)) {
			return 2
		}
	}
	return firstFormat
}
