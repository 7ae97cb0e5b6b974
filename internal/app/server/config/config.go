// Package config reads and checks the server's settings.
package config

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Config is the server's config file. docs/config.md is generated from the tags
// help and default, here and in each section. A key without a default tag shows its value in [Default].
type Config struct {
	Listen   string `yaml:"listen" help:"The address for gRPC."`
	HTTP     string `yaml:"http" help:"The address for HTTP/JSON, /metrics and /healthz. Without it, the server has no HTTP."`
	Data     string `yaml:"data" help:"The folder of the store and of the history. The default is in the working folder."`
	Manual   bool   `yaml:"manual" help:"Grants claims only when negotiate is called."`
	Insecure bool   `yaml:"insecure" help:"Lets the server listen beyond loopback even without TLS and identities."`

	Tick time.Duration `yaml:"tick" help:"The step, in whole seconds, in which time() and CurrentTime advance. Leases and deadlines use the exact time."`

	Log        Log             `yaml:"log"`
	Store      Store           `yaml:"store"`
	History    History         `yaml:"history"`
	Etcd       Etcd            `yaml:"etcd"`
	TLS        TLS             `yaml:"tls"`
	Limits     auth.Limits     `yaml:"limits"`
	Identities []auth.Identity `yaml:"identities"`

	Policy     matchmaker.Config `yaml:"-"`
	PolicyText policy.Text       `yaml:"-"`
	// Order, unless empty, overrides the policy's.
	Order string `yaml:"-"`

	// StoppedAt, unless zero, is the time at which the pool's clock stands. It is for a pool that is made from files.
	StoppedAt time.Time `yaml:"-"`

	// Reread reads the file again, under the same flags. It is nil if there is no file.
	Reread func() (Config, error) `yaml:"-"`
	// Overridden has the keys that flags have set.
	Overridden []string `yaml:"-"`
	// folder is that of the file.
	folder string
}

// Log says what is logged, and how.
type Log struct {
	Level  slog.Level `yaml:"level" default:"info" help:"One of debug, info, warn and error. The log goes to standard error, and debug logs each call."`
	Format string     `yaml:"format" help:"Either text or json."`
}

// Store says how much is kept.
type Store struct {
	History  uint64        `yaml:"history" help:"The least number of commits that a watch can resume over, unless they take more than 4 MiB."`
	Remember time.Duration `yaml:"remember" help:"How long operation ids are kept, and the causes for which ads left."`
}

// TLS names PEM files.
type TLS struct {
	Cert     string `yaml:"cert" help:"The PEM file of a certificate. With key, it turns TLS on for both addresses."`
	Key      string `yaml:"key" help:"The PEM file of the certificate's key."`
	ClientCA string `yaml:"client_ca" help:"The PEM file of the authorities whose client certificates are accepted. It needs identities."`
}

// Default returns the config of a server that is given no file.
func Default() Config {
	return Config{
		Listen: "127.0.0.1:7618",
		Data:   "symmatch-data",
		Tick:   10 * time.Second,
		Log:    Log{Format: "text"},
		Store:  Store{History: 10_000, Remember: time.Hour},

		History: History{Enabled: true, MaxAge: Age(30 * 24 * time.Hour), MaxBytes: 1 << 30},
	}
}

// Load reads a config file over the defaults. Paths in it are relative to it.
func Load(path string) (Config, error) {
	c := Default()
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
		return c, yamlError(path, text, err)
	}
	c = file.Config
	if c.Policy, err = policy.Decode(&file.Policy, path, text); err != nil {
		return c, err
	}
	if c.PolicyText, err = policy.TextOf(&file.Policy); err != nil {
		return c, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return c, fmt.Errorf("%s: more than one YAML document", path)
	}
	c.folder = filepath.Dir(path)
	for _, p := range c.paths() {
		if *p != "" && !filepath.IsAbs(*p) {
			*p = filepath.Join(c.folder, *p)
		}
	}
	if c.Data == "" {
		c.Data = defaultData
	}
	return c, nil
}

func (c *Config) paths() []*string {
	paths := []*string{&c.Data, &c.TLS.Cert, &c.TLS.Key, &c.TLS.ClientCA, &c.Etcd.CA, &c.Etcd.Cert, &c.Etcd.Key, &c.Etcd.PasswordFile}
	for _, id := range c.Identities {
		for i := range id.TokenFile {
			paths = append(paths, &id.TokenFile[i])
		}
	}
	return paths
}

// PoolPolicy returns [Config.PoolConfig] as it is stored.
func (c *Config) PoolPolicy() policy.Text {
	if c.Order != "" {
		return c.PolicyText.WithOrder(c.Order)
	}
	return c.PolicyText
}

// PoolConfig returns the part of the config that the pool follows.
func (c *Config) PoolConfig() matchmaker.Config {
	p := c.Policy
	if p.Tick = c.Tick; c.Order != "" {
		p.Order = policy.Orders[c.Order]
	}
	return p
}

// Now returns the time by the pool's clock. It has no monotonic reading, so that it equals its stored copy.
func (c *Config) Now() time.Time {
	if c.StoppedAt.IsZero() {
		return time.Now().Round(0)
	}
	return c.StoppedAt
}

// Clock returns the time that expressions see at an instant.
func (c *Config) Clock(now time.Time) time.Time {
	return time.Unix(now.Unix()-now.Unix()%int64(c.Tick/time.Second), 0)
}

// Validate fails if the settings contradict each other, or would expose an unprotected server.
func (c *Config) Validate() error {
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
	if err := cmp.Or(c.History.validate(), c.Etcd.Validate()); err != nil {
		return err
	}
	if err := c.Limits.Validate(); err != nil {
		return fmt.Errorf("limits: %w", err)
	}
	if c.HTTP != "" {
		if err := c.checkExposure(c.HTTP); err != nil {
			return err
		}
	}
	return c.checkExposure(c.Listen)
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
func (c Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.Level}
	if c.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// Load reads the files. It returns nil if TLS is off.
func (c TLS) Load() (*tls.Config, error) {
	if c.Cert == "" {
		return nil, nil
	}
	cert, err := tls.LoadX509KeyPair(c.Cert, c.Key)
	if err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	loaded := &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	if c.ClientCA != "" {
		// Callers with tokens have no certificate.
		loaded.ClientAuth = tls.VerifyClientCertIfGiven
		if loaded.ClientCAs, err = wire.ReadCertPool(c.ClientCA); err != nil {
			return nil, fmt.Errorf("tls.client_ca: %w", err)
		}
	}
	return loaded, nil
}
