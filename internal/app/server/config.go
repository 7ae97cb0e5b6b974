package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Config is the server's config file. docs/server.md describes each key.
type Config struct {
	Listen   string `yaml:"listen"`
	HTTP     string `yaml:"http"`
	Data     string `yaml:"data"`
	Manual   bool   `yaml:"manual"`
	Insecure bool   `yaml:"insecure"`

	Tick time.Duration `yaml:"tick"`

	Log        LogConfig   `yaml:"log"`
	Store      StoreConfig `yaml:"store"`
	Etcd       EtcdConfig  `yaml:"etcd"`
	TLS        TLSConfig   `yaml:"tls"`
	Limits     Limits      `yaml:"limits"`
	Identities []Identity  `yaml:"identities"`

	Policy matchmaker.Config `yaml:"-"`
	// Order, unless empty, overrides the policy's.
	Order string `yaml:"-"`
}

// LogConfig says what is logged, and how.
type LogConfig struct {
	Level  slog.Level `yaml:"level"`
	Format string     `yaml:"format"`
}

// StoreConfig says how much is kept.
type StoreConfig struct {
	History  uint64        `yaml:"history"`
	Remember time.Duration `yaml:"remember"`
}

// TLSConfig names PEM files.
type TLSConfig struct {
	Cert     string `yaml:"cert"`
	Key      string `yaml:"key"`
	ClientCA string `yaml:"client_ca"`
}

// Limits cap what one identity may use. Zero stands for the default.
type Limits struct {
	MaxAds          int `yaml:"max_ads"`
	MaxRequestBytes int `yaml:"max_request_bytes"`
	MaxWatches      int `yaml:"max_watches"`
}

const defaultMaxWatches = 10_000

// DefaultConfig returns the config of a server that is given no file.
func DefaultConfig() Config {
	return Config{
		Listen: "127.0.0.1:7618",
		Data:   "symmatch-data",
		Tick:   10 * time.Second,
		Log:    LogConfig{Format: "text"},
		Store:  StoreConfig{History: 10_000, Remember: time.Hour},
	}
}

// LoadConfig reads a config file over the defaults. Paths in it are relative to it.
func LoadConfig(path string) (Config, error) {
	c := DefaultConfig()
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	defaultData := c.Data
	c.Data = ""
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	file := struct {
		Config `yaml:",inline"`
		Policy yaml.Node `yaml:"policy"`
	}{Config: c}
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return c, yamlError(path, err)
	}
	c = file.Config
	if c.Policy, err = policy.Decode(&file.Policy, path, text); err != nil {
		return c, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return c, fmt.Errorf("%s: more than one YAML document", path)
	}
	paths := []*string{&c.Data, &c.TLS.Cert, &c.TLS.Key, &c.TLS.ClientCA, &c.Etcd.CA, &c.Etcd.Cert, &c.Etcd.Key, &c.Etcd.PasswordFile}
	for i := range c.Identities {
		paths = append(paths, &c.Identities[i].TokenFile)
	}
	for _, p := range paths {
		if *p != "" && !filepath.IsAbs(*p) {
			*p = filepath.Join(filepath.Dir(path), *p)
		}
	}
	if c.Data == "" {
		c.Data = defaultData
	}
	return c, nil
}

var (
	yamlLine       = regexp.MustCompile(`^(?:yaml: )?line (\d+):`)
	yamlUnknownKey = regexp.MustCompile(`field (.+) not found in type .*`)
	yamlWrongType  = regexp.MustCompile(`cannot unmarshal !!(\w+)(?: (.*))? into (\S+)$`)
)

// yamlWords says what each of YAML's tags and the config's Go types is.
var yamlWords = map[string]string{
	"map": "a mapping", "seq": "a list", "string": "text", "bool": "true or false",
	"int": "a whole number", "int64": "a whole number", "uint64": "a whole number that is not negative",
	"time.Duration": "a duration in s, m or h, such as 90s", "[]string": "a list", "[]server.Identity": "a list",
}

func wordWrongType(fault string) string {
	m := yamlWrongType.FindStringSubmatch(fault)
	found, want := cmp.Or(m[2], yamlWords[m[1]]), cmp.Or(yamlWords[m[3]], yamlWords["map"])
	return fmt.Sprintf("expected %s, not %s", want, strings.ReplaceAll(found, "`", `"`))
}

// yamlError words an error as file:line: cause, without Go's type names.
func yamlError(path string, err error) error {
	faults := []string{err.Error()}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		faults = typeErr.Errors
	}
	for i, fault := range faults {
		fault = yamlUnknownKey.ReplaceAllString(fault, `unknown key "$1"`)
		fault = yamlWrongType.ReplaceAllStringFunc(fault, wordWrongType)
		if !yamlLine.MatchString(fault) {
			fault = " " + fault
		}
		faults[i] = path + ":" + yamlLine.ReplaceAllString(fault, "$1:")
	}
	return errors.New(strings.Join(faults, "\n"))
}

// policy returns the part of the config that the pool follows.
func (c *Config) policy() matchmaker.Config {
	p := c.Policy
	if p.Tick = c.Tick; c.Order != "" {
		p.Order = policy.Orders[c.Order]
	}
	return p
}

// clock returns the time that expressions see at an instant.
func (c *Config) clock(now time.Time) time.Time {
	return time.Unix(now.Unix()-now.Unix()%int64(c.Tick/time.Second), 0)
}

func (c *Config) validate() error {
	_, knownOrder := policy.Orders[c.Order]
	switch {
	case !knownOrder && c.Order != "":
		return fmt.Errorf(`--order is %q, and must be "fair" or "input"`, c.Order)
	case c.Tick < time.Second || c.Tick%time.Second != 0:
		return fmt.Errorf("tick is %v, and must be a whole number of seconds", c.Tick)
	case c.Log.Format != "text" && c.Log.Format != "json":
		return fmt.Errorf(`log.format is %q, and must be "text" or "json"`, c.Log.Format)
	case c.Store.Remember <= 0 || c.Store.History == 0:
		return errors.New("store.remember and store.history must be positive")
	case (c.TLS.Cert == "") != (c.TLS.Key == ""):
		return errors.New("tls needs both cert and key")
	case c.TLS.ClientCA != "" && c.TLS.Cert == "":
		return errors.New("tls.client_ca needs tls.cert and tls.key")
	case c.TLS.ClientCA != "" && len(c.Identities) == 0:
		return errors.New("tls.client_ca needs identities, to give each certificate a role")
	}
	if err := c.Limits.validate(); err != nil {
		return fmt.Errorf("limits: %w", err)
	}
	if c.HTTP != "" {
		if err := c.checkExposure(c.HTTP); err != nil {
			return err
		}
	}
	return c.checkExposure(c.Listen)
}

func (l Limits) validate() error {
	switch {
	case l.MaxAds < 0:
		return errors.New("max_ads is negative")
	case l.MaxWatches < 0:
		return errors.New("max_watches is negative")
	case l.MaxRequestBytes < 0 || l.MaxRequestBytes > wire.MaxMessageBytes:
		return fmt.Errorf("max_request_bytes must be from 1 to %d", wire.MaxMessageBytes)
	}
	return nil
}

func (c *Config) checkExposure(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("%w: give one such as 127.0.0.1:7618", err)
	}
	if wire.IsLoopback(host) || c.Insecure || c.TLS.Cert != "" && len(c.Identities) > 0 {
		return nil
	}
	return fmt.Errorf("other machines can reach %s: set tls and identities in the config, or pass --insecure", address)
}

// Logger returns the logger that the config asks for.
func (c LogConfig) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.Level}
	if c.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
