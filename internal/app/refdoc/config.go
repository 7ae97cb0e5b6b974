package refdoc

import (
	"cmp"
	_ "embed"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/server/config"
)

//go:embed config.md.tmpl
var configTemplate string

// Config returns the page on the keys of the config file. It fails if a key has no help.
func Config() (string, error) {
	keys := struct{ Server, Policy []policy.Key }{keysOf(reflect.ValueOf(config.Default()), ""), policy.Keys()}
	for _, key := range slices.Concat(keys.Server, keys.Policy) {
		if key.Help == "" {
			return "", fmt.Errorf("the config key %s has no help", key.Path)
		}
	}
	var page strings.Builder
	err := template.Must(template.New("config").Parse(generated+configTemplate)).Execute(&page, keys)
	return page.String(), err
}

// keysOf describes the fields of a struct that YAML reads. It leaves out those that are
// inlined, which the page describes under the section that they come from.
func keysOf(section reflect.Value, prefix string) []policy.Key {
	var keys []policy.Key
	for field, value := range section.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case name == "" || name == "-":
		case value.Kind() == reflect.Struct:
			keys = append(keys, keysOf(value, prefix+name+".")...)
		case value.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			keys = append(keys, keysOf(reflect.Zero(field.Type.Elem()), prefix+name+"[].")...)
		default:
			key := policy.Key{Path: prefix + name, Help: escape(field.Tag.Get("help"))}
			if shown := cmp.Or(field.Tag.Get("default"), asWritten(value)); shown != "" {
				key.Default = "`" + shown + "`"
			}
			keys = append(keys, key)
		}
	}
	return keys
}

// asWritten returns a value as a config file would have it, or "" if it is unset.
func asWritten(value reflect.Value) string {
	if value.IsZero() && value.Kind() != reflect.Bool {
		return ""
	}
	if d, ok := reflect.TypeAssert[time.Duration](value); ok {
		return strings.Replace(d.String(), "h0m0s", "h", 1)
	}
	return fmt.Sprint(value)
}
