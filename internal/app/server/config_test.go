package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/matchmaker"
)

func loadConfig(t *testing.T, text string) (config.Config, string, error) {
	dir := t.TempDir()
	for name, content := range map[string]string{"s.yaml": text, "token": "\uFEFFa-long-enough-token\r\n", "short": "abc"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(filepath.Join(dir, "s.yaml"))
	return cfg, dir, err
}

func TestConfigAsWindowsSavesIt(t *testing.T) {
	c, dir, err := loadConfig(t, "\uFEFF# ours\r\n\r\ndata: pool\r\ntick: 1m\r\nstore: {history: 5}\r\npolicy:\r\n  order: input\r\n")
	if err != nil || c.Data != filepath.Join(dir, "pool") || c.Tick != time.Minute || c.Policy.Order != matchmaker.OrderInput ||
		c.Store != (config.Store{History: 5, Remember: time.Hour}) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestABadConfigIsRefusedWithItsCause(t *testing.T) {
	const ada = "identities:\n- {name: ada, role: admin, token_file: token, groups: [phys.hep]}\n"
	for text, want := range map[string]string{
		"tick: 1s\nlisen: x":                 `s.yaml:2: unknown key "lisen"`,
		"tls:\n  crt: x":                     `s.yaml:2: unknown key "crt"`,
		"policy:\n  ordr: x":                 "s.yaml:2:3:",
		"tick: 1s\ntick: 2s":                 "s.yaml:2: mapping key",
		"tick: 1s\n---\ntick: 2s":            "more than one",
		"tick: 10":                           `s.yaml:1: expected a duration in s, m or h, such as 90s, not "10"`,
		"tls: true":                          `s.yaml:1: expected a mapping, not "true"`,
		"identities: {ci: admin}":            "s.yaml:1: expected a list, not a mapping",
		"tick: 1500ms":                       "whole number of seconds",
		"log: {format: xml}":                 "log.format",
		"log: {level: loud}":                 `log.level is "loud", and must be "debug"`,
		"log:\n\tlevel: info":                "indent with spaces, not tabs",
		"```yaml\ntick: 1s\n```":             "remove the Markdown fence",
		"tls: {cert: c}":                     "both cert and key",
		"limits: {max_ads: -1}":              "max_ads",
		"listen: nowhere":                    "missing port",
		"listen: ':0'":                       "--insecure",
		"http: '0.0.0.0:0'":                  "--insecure",
		ada + "listen: ':0'":                 "--insecure",
		"identities: [{role: boss}]":         `s.yaml:1: unknown role "boss"`,
		"identities: [{role: admin}]":        "needs a name",
		ada + "- {name: ada, role: reader}":  "same name",
		ada + "- {name: bob, role: reader}":  "cannot prove itself",
		ada + "- {name: ada@x, role: admin}": `share the account "ada"`,

		"listen: ':0'\ntls: {cert: c, key: k}":                 "--insecure",
		ada + "- {name: hep.ada, groups: [phys]}":              `share the account "phys.hep.ada"`,
		ada + "- {name: bob, role: reader, token_file: token}": "same token",
		ada + "- {name: bob, role: reader, token_file: short}": "shorter than",
		ada + "- {name: bob, role: reader, token_sha256: ab}":  "64 hexadecimal",
	} {
		cfg, _, err := loadConfig(t, text)
		if cfg.Data = filepath.Join(os.DevNull, "unusable"); err == nil { // so that none gets as far as listening
			_, err = server.New(t.Context(), cfg, st.Logger(t))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
