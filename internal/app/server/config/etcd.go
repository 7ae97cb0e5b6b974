package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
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

var poolName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// On reports whether the pool is in etcd.
func (c *Etcd) On() bool { return len(c.Endpoints) > 0 }

// PoolName returns the name of the pool.
func (c *Etcd) PoolName() string { return cmp.Or(c.Pool, "default") }

// Validate fails if the keys contradict each other.
func (c *Etcd) Validate() error {
	switch {
	case !c.On() && cmp.Or(c.Pool, c.ReplicaAddress, c.CA, c.Cert, c.Key, c.User, c.PasswordFile) != "":
		return errors.New("--pool, --replica-address and the keys under etcd need --etcd or etcd.endpoints")
	case !poolName.MatchString(c.PoolName()):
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

// Place names where the pool is stored.
func (c *Config) Place() string {
	if c.Etcd.On() {
		return fmt.Sprintf("etcd's /symmatch/%s/", c.Etcd.PoolName())
	}
	return c.Data
}
