package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/audit"
	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/server/replica"
	"github.com/symmatch/symmatch/internal/app/server/state"
)

// Settings returns the settings in force: the pool's policy, and this server's other keys.
func (s *Server) Settings() (config.Settings, error) {
	view, err := s.feed.View()
	if err != nil {
		return nil, err
	}
	inForce, _ := view.Policy()
	return s.live.Load().Settings.WithPolicy(inForce.Text), nil
}

// Reload reads the config file again, puts in force all that needs no restart, and logs
// and returns how the file differed. If it fails, this server's settings stay as they were.
func (s *Server) Reload(ctx context.Context) ([]*pb.SettingChange, error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	changes, err := s.reload(ctx)
	if err != nil {
		s.metrics.ReloadFailed.Set(1)
		s.log.Error("the config was not reloaded", "error", err)
		return nil, err
	}
	s.metrics.ReloadFailed.Set(0)
	for _, c := range changes {
		if c.NeedsRestart {
			s.log.Warn("a changed key needs a restart", "key", c.Key, "before", c.Before, "after", c.After)
		} else {
			audit.Write(ctx, s.log, "changed a key", slog.String("key", c.Key), slog.String("before", c.Before), slog.String("after", c.After))
		}
	}
	s.log.Info("reloaded the config", "changes", len(changes))
	return changes, nil
}

func (s *Server) reload(ctx context.Context) ([]*pb.SettingChange, error) {
	file, next, err := s.reread()
	if err != nil {
		return nil, fault.BadConfig.Errorf("%v", err)
	}
	before, err := s.Settings()
	if err != nil {
		return nil, err
	}
	if len(before.ChangesTo(before.WithPolicy(next.PoolPolicy()))) > 0 {
		if s.replica != nil {
			err = s.replica.SetPolicy(ctx, s.policyOf(next))
		} else {
			err = s.keeper.SetPolicy(ctx, s.policyOf(next))
		}
		if err != nil {
			return nil, err
		}
	}
	s.live.Store(next)
	s.directory.Replace(next.Directory)
	return before.ChangesTo(file.Settings), nil
}

// reread returns the config file as it is now, and what the server can make of it without a restart.
func (s *Server) reread() (file, next *config.Checked, err error) {
	if s.config.Reread == nil {
		return nil, nil, errors.New("the server was started without --config, so it has no file to read")
	}
	read, err := s.config.Reread()
	if err != nil {
		return nil, nil, err
	}
	if file, err = read.Check(); err != nil {
		return nil, nil, err
	}
	merged, err := s.live.Load().WithLiveKeys(&read)
	if err != nil {
		return nil, nil, err
	}
	next, err = merged.Check()
	return file, next, err
}

func (s *Server) policyOf(c *config.Checked) state.Policy {
	return state.Policy{Text: c.PoolPolicy(), Config: c.PoolConfig(), Origin: s.replicaAddress}
}

// liveTLS returns a config that serves the certificates in force, or nil if TLS is off.
func (s *Server) liveTLS() *tls.Config {
	first := s.live.Load().Certificates
	if first == nil {
		return nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		chosen := s.live.Load().Certificates.Clone()
		if hello.ServerName == replica.ServerName { // the other replicas know this one by its first certificate
			chosen.Certificates = first.Certificates
		}
		chosen.NextProtos = []string{"h2", "http/1.1"}
		return chosen, nil
	}}
}
