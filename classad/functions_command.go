package classad

import (
	"maps"
	"slices"
	"strings"
)

// These read and write a job's command line and environment. In version 1 only
// blanks count. In version 2, single quotes group, and two of them stand for one.
func init() {
	define(map[string]*function{
		"argsToList":       takesAll(1, 2, argsToList),
		"listToArgs":       takesAll(1, 2, listToArgs),
		"envV1ToV2":        passesUndefined(1, 1, onStrings(envV1ToV2)),
		"mergeEnvironment": takesAll(0, anyNumber, mergeEnvironment),
	})
}

const blanks = " \t\r\n"

// quotingOf reports whether the optional version is 2, and whether it is 1 or 2.
func quotingOf(args []Value) (quoting, ok bool) {
	if len(args) < 2 {
		return true, true
	}
	version, _ := args[1].AsInt()
	return version == 2, version == 1 || version == 2
}

func (ev *evaluator) splitArgs(line string, quoting bool) (words []string, ok bool) {
	var word []byte
	inWord, quoted := false, false
	for i := 0; i <= len(line); i++ {
		switch {
		case i == len(line) || !quoted && strings.IndexByte(blanks, line[i]) >= 0:
			if inWord {
				if !ev.spend(stepsPerElement) {
					return nil, false
				}
				words, word, inWord = append(words, string(word)), word[:0], false
			}
		case quoted && strings.HasPrefix(line[i:], "''"):
			word = append(word, '\'')
			i++
		case quoting && line[i] == '\'':
			quoted, inWord = !quoted, true
		default:
			word, inWord = append(word, line[i]), true
		}
	}
	return words, !quoted
}

// joinArgs writes version 2, quoting only what needs it.
func joinArgs(words []string) Value {
	var out []byte
	for i, word := range words {
		if i > 0 {
			out = append(out, ' ')
		}
		if word == "" {
			out = append(out, "''"...)
		}
		quoted := false
		for _, c := range []byte(word) {
			if special := strings.IndexByte(blanks+"'", c) >= 0; special != quoted {
				out, quoted = append(out, '\''), special
			}
			if out = append(out, c); c == '\'' {
				out = append(out, c)
			}
		}
		if quoted {
			out = append(out, '\'')
		}
	}
	return String(string(out))
}

func argsToList(ev *evaluator, args []Value, _ *scope) Value {
	quoting, ok := quotingOf(args)
	if !ok || args[0].kind != KindString {
		return Error()
	}
	words, ok := ev.splitArgs(args[0].str(), quoting)
	items := make([]Value, len(words))
	for i, word := range words {
		items[i] = String(word)
	}
	return orError(List(items...), ok)
}

func listToArgs(ev *evaluator, args []Value, caller *scope) Value {
	quoting, ok := quotingOf(args)
	if !ok || args[0].kind != KindList {
		return Error()
	}
	var words []string
	for v := range ev.elements(args[0], caller) {
		word, ok := v.AsString()
		if !ok || !ev.spendBytes(len(word)) || !quoting && strings.ContainsAny(word, blanks) {
			return Error()
		}
		words = append(words, word)
	}
	if !quoting {
		return String(strings.Join(words, " "))
	}
	return joinArgs(words)
}

// environment writes settings in version 2, sorted by name. The later of two wins.
func environment(settings []string) Value {
	byName := map[string]string{}
	for _, setting := range settings {
		name, _, found := strings.Cut(setting, "=")
		if !found || name == "" {
			return Error()
		}
		byName[name] = setting
	}
	sorted := slices.Sorted(maps.Keys(byName))
	for i, name := range sorted {
		sorted[i] = byName[name]
	}
	return joinArgs(sorted)
}

func envV1ToV2(ev *evaluator, args []Value, _ *scope) Value {
	var settings []string
	text, separator := args[0].str(), ";"
	if strings.IndexAny(text, "!#$%&*+,-/:;<>?@^`|~\x1f") == 0 {
		text, separator = text[1:], text[:1] // it names its own
	}
	separators := charsOf(separator + "\n")
	for piece := range separators.pieces(text) {
		if piece = strings.TrimLeft(piece, blanks); piece != "" && ev.spend(stepsPerElement) {
			settings = append(settings, piece)
		}
	}
	return environment(settings)
}

func mergeEnvironment(ev *evaluator, args []Value, _ *scope) Value {
	var settings []string
	for _, arg := range args {
		text, isString := arg.AsString()
		words, ok := ev.splitArgs(text, true)
		if !ok || !isString && arg.kind != KindUndefined {
			return Error()
		}
		settings = append(settings, words...)
	}
	return environment(settings)
}
