package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/history"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// compactedWithin allows for a retention of an hour, which etcd applies once an hour.
const compactedWithin = 130 * time.Minute

func etcdOptions(c *config.Etcd, log *slog.Logger) (o store.EtcdOptions, err error) {
	o = store.EtcdOptions{Pool: c.PoolName(), User: c.User, Quota: c.QuotaBytes, CompactedWithin: compactedWithin, Log: log}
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

// openStore opens the file or the etcd cluster that holds the pool.
func openStore(ctx context.Context, c *config.Config, log *slog.Logger) (store.Store, error) {
	if err := c.Etcd.Validate(); err != nil {
		return nil, err
	}
	if !c.Etcd.On() {
		return store.OpenBolt(c.Data)
	}
	options, err := etcdOptions(&c.Etcd, log)
	if err != nil {
		return nil, err
	}
	return store.OpenEtcd(ctx, options)
}

// openHistory returns nil if the server is to keep none, or cannot. The pool matters more than its history.
func openHistory(c *config.Config, log *slog.Logger) *history.Log {
	if !c.History.Enabled {
		return nil
	}
	opened, err := history.Open(c.HistoryFile(), history.Bounds{MaxAge: time.Duration(c.History.MaxAge), MaxBytes: c.History.MaxBytes}, log)
	if err != nil {
		log.Error("serving without a history; mend or remove its file, or set data, and restart", "file", c.HistoryFile(), "error", err)
	}
	return opened
}
