package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
)

// parseList reads the values of a flag, each of which is expressions with commas between. It also returns them as they were typed.
func parseList(cmd *cobra.Command, flag string, values []string,
	parse func(cmd *cobra.Command, flag, text string) (*classad.Expr, error)) (texts []string, exprs []*classad.Expr, err error) {
	for _, value := range values {
		if value == "" {
			continue
		}
		for _, text := range splitAtCommas(value) {
			if text = strings.TrimSpace(text); text == "" {
				return nil, nil, fmt.Errorf("%s has an empty name", flag)
			}
			e, err := parse(cmd, flag, text)
			if err != nil {
				return nil, nil, err
			}
			texts, exprs = append(texts, text), append(exprs, e)
		}
	}
	return texts, exprs, nil
}

// splitAtCommas leaves alone those that are in quotes or brackets.
func splitAtCommas(text string) (parts []string) {
	var quote byte
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// mayBeName matches what could be the name of an attribute that ads write in single quotes, such as nvidia.com/gpu.
var mayBeName = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_ ./:@#$-]*[\pL\pN_])?$`)

// parseColumn reads an expression. In an ad that has an attribute whose name is that very text, it stands for the attribute.
func parseColumn(cmd *cobra.Command, flag, text string) (*classad.Expr, error) {
	e, err := parseArgument(cmd, flag, text)
	if !mayBeName.MatchString(text) {
		return e, err
	}
	column := classad.Reference(text)
	if err == nil && e.Op() == classad.OpReference {
		column = e
	} else if err == nil {
		column = classad.Binary(classad.OpElvis, column, e)
	}
	return column, nil
}
