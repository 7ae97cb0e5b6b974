package wire

import (
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Word returns a value of one of the API's enums as the library and the docs spell it:
// OUTCOME_OUT_OF_BUDGET is "out of budget". It is empty for one that is unspecified,
// and the number for one that only a later version knows.
func Word(value protoreflect.Enum) string {
	if value.Number() == 0 {
		return ""
	}
	known := value.Descriptor().Values().ByNumber(value.Number())
	if known == nil {
		return strconv.Itoa(int(value.Number()))
	}
	name := strings.TrimPrefix(string(known.Name()), prefixOf(value.Descriptor()))
	return strings.ReplaceAll(strings.ToLower(name), "_", " ")
}

// Enum is the reverse of [Word]. It is unspecified for a word that the enum lacks.
func Enum[E interface {
	~int32
	protoreflect.Enum
}](word string) (value E) {
	name := prefixOf(value.Descriptor()) + strings.ReplaceAll(strings.ToUpper(word), " ", "_")
	if known := value.Descriptor().Values().ByName(protoreflect.Name(name)); known != nil {
		value = E(known.Number())
	}
	return value
}

func prefixOf(enum protoreflect.EnumDescriptor) string {
	return strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
}
