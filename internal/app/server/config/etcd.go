package config

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// Etcd says how a replica reaches its pool. docs/replicas.md describes each key.
type Etcd struct {
	Endpoints      []string `yaml:"endpoints"`
	Pool           string   `yaml:"pool"`
	ReplicaAddress string   `yaml:"replica_address"`
	QuotaBytes     int64    `yaml:"quota_bytes"`
	CA             string   `yaml:"ca"`
	Cert           string   `yaml:"cert"`
	Key            string   `yaml:"key"`
	User           string   `yaml:"user"`
	PasswordFile   string   `yaml:"password_file"`
}

// compactedWithin allows for a retention of an hour, which etcd applies once an hour.
const compactedWithin = 130 * time.Minute

var poolName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (c *Etcd) on() bool { return len(c.Endpoints) > 0 }

func (c *Etcd) pool() string { return cmp.Or(c.Pool, "default") }

func (c *Etcd) validate() error {
	switch {
	case !c.on() && cmp.Or(c.Pool, c.ReplicaAddress, c.CA, c.Cert, c.Key, c.User, c.PasswordFile) != "":
		return errors.New("--pool, --replica-address and the keys under etcd need --etcd or etcd.endpoints")
	case !poolName.MatchString(c.pool()):
		return fmt.Errorf("the pool's name is %q, and must be up to 63 letters, digits, dots, hyphens and underscores", c.Pool)
	case c.QuotaBytes < 0:
		return errors.New("etcd.quota_bytes is negative")
	case (c.Cert == "") != (c.Key == ""):
		return errors.New("etcd needs both cert and key")
	case (c.User == "") != (c.PasswordFile == ""):
		return errors.New("etcd needs both user and password_file")
	}
	if _, _, err := net.SplitHostPort(c.ReplicaAddress); err != nil && c.ReplicaAddress != "" {
		return fmt.Errorf("--replica-address: %w", err)
	}
	return nil
}

// ReachedAt returns where the other replicas reach one that was told to listen on an
// address, and is bound to another.
func (c *Etcd) ReachedAt(bound, listen string) string {
	// Both were good enough to listen on.
	host, _, _ := net.SplitHostPort(listen)
	_, port, _ := net.SplitHostPort(bound)
	if name, err := os.Hostname(); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		host = name
	}
	return cmp.Or(c.ReplicaAddress, net.JoinHostPort(host, port))
}

func (c *Etcd) options(log *slog.Logger) (o store.EtcdOptions, err error) {
	o = store.EtcdOptions{Pool: c.pool(), User: c.User, Quota: c.QuotaBytes, CompactedWithin: compactedWithin, Log: log}
	secure := c.CA != "" || c.Cert != "" || strings.Contains(strings.Join(c.Endpoints, ","), "https://")
	for _, endpoint := range c.Endpoints {
		// etcd's client takes the first endpoint's scheme for all, and drops TLS if that is http.
		address, plain := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(endpoint), "/"), "http://")
		if plain && secure {
			return o, fmt.Errorf("the etcd endpoint %q has no TLS, though other settings ask for it", endpoint)
		}
		address = strings.TrimPrefix(address, "https://")
		if _, _, err := net.SplitHostPort(address); err != nil || strings.Contains(address, "/") {
			return o, fmt.Errorf("an etcd endpoint is http://host:port or https://host:port, not %q", endpoint)
		}
		o.Endpoints = append(o.Endpoints, address)
	}
	if secure {
		o.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if c.CA != "" {
		if o.TLS.RootCAs, err = wire.ReadCertPool(c.CA); err != nil {
			return o, fmt.Errorf("etcd.ca: %w", err)
		}
	}
	if c.Cert != "" {
		pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
		if err != nil {
			return o, fmt.Errorf("etcd.cert and etcd.key: %w", err)
		}
		o.TLS.Certificates = []tls.Certificate{pair}
	}
	if c.PasswordFile != "" {
		if o.Password, err = wire.ReadToken(c.PasswordFile); err != nil {
			return o, fmt.Errorf("etcd.password_file: %w", err)
		}
	}
	return o, nil
}

// OpenStore opens the file or the etcd cluster that holds the pool.
func (c *Config) OpenStore(ctx context.Context, log *slog.Logger) (store.Store, error) {
	if err := c.Etcd.validate(); err != nil {
		return nil, err
	}
	if !c.Etcd.on() {
		return store.OpenBolt(c.Data)
	}
	options, err := c.Etcd.options(log)
	if err != nil {
		return nil, err
	}
	return store.OpenEtcd(ctx, options)
}

// Place names where the pool is stored.
func (c *Config) Place() string {
	if c.Etcd.on() {
		return fmt.Sprintf("etcd's /symmatch/%s/", c.Etcd.pool())
	}
	return c.Data
}
