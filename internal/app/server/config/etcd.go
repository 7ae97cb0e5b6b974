package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
)

// Etcd says how a replica reaches its pool.
type Etcd struct {
	Endpoints      []string `yaml:"endpoints" help:"The client URLs of every member of etcd. They make the server one of several replicas, with its pool in etcd."`
	Pool           string   `yaml:"pool" default:"default" help:"The name of the pool. Each has its own replicas, its own leader and the keys under /symmatch/POOL/, and pools share only etcd's quota."`
	ReplicaAddress string   `yaml:"replica_address" help:"Where the other replicas reach this one, so each needs its own. By default it is listen, with the host's name in place of a wildcard."`
	QuotaBytes     int64    `yaml:"quota_bytes" help:"The bytes that etcd may hold. By default it is what etcd reports, or else 2 GiB."`
	CA             string   `yaml:"ca" help:"The PEM file of the authorities to trust for etcd. By default they are the machine's."`
	Cert           string   `yaml:"cert" help:"The PEM file of a client certificate for etcd."`
	Key            string   `yaml:"key" help:"The PEM file of that certificate's key."`
	User           string   `yaml:"user" help:"An etcd user, who needs readwrite on the pool's keys and on no others."`
	PasswordFile   string   `yaml:"password_file" help:"The file that holds that user's password, which is one word."`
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
