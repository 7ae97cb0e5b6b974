package main

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A rule is a google.api.HttpRule.
type rule struct {
	Selector, Body string
	ResponseBody   string `yaml:"response_body"`
	Additional     []rule `yaml:"additional_bindings"`
	// Paths holds the rest, which is a path under its method.
	Paths map[string]string `yaml:",inline"`
}

func routesIn(text []byte) ([]string, error) {
	var service struct{ HTTP struct{ Rules []rule } }
	if err := yaml.Unmarshal(text, &service); err != nil {
		return nil, err
	}
	var lines []string
	for _, r := range service.HTTP.Rules {
		for _, binding := range append(r.Additional, r) {
			for method, path := range binding.Paths {
				lines = append(lines, fmt.Sprintf("%s %s %s body=%q response=%q", strings.ToUpper(method), path, r.Selector, binding.Body, binding.ResponseBody))
			}
		}
	}
	return lines, nil
}
