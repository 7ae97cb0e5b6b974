package config

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/policy"
)

// History says how much is kept of the claims that have ended.
type History struct {
	Enabled  bool  `yaml:"enabled" help:"With false, no history is kept, and the calls that read it fail with NO_HISTORY."`
	MaxAge   Age   `yaml:"max_age" default:"30d" help:"Entries that are older than this are dropped."`
	MaxBytes int64 `yaml:"max_bytes" help:"The oldest entries are dropped to keep the file within this size. The least is 1048576."`
}

// An Age is a duration that may be written in days.
type Age time.Duration

// UnmarshalYAML reads an age such as 30d.
func (a *Age) UnmarshalYAML(node *yaml.Node) error {
	d, ok := policy.ParseDuration(node.Value)
	if !ok {
		return fmt.Errorf("line %d: expected %s, not %q", node.Line, policy.DurationForm, node.Value)
	}
	*a = Age(d)
	return nil
}

// MarshalYAML writes an age in hours.
func (a Age) MarshalYAML() (any, error) { return time.Duration(a).String(), nil }

func (h History) validate() error {
	if h.Enabled && (h.MaxAge <= 0 || h.MaxBytes < 1<<20) {
		return errors.New("history.max_age must be positive, and history.max_bytes at least 1048576; to keep none, set history.enabled to false")
	}
	return nil
}

// HistoryFile returns where the history is kept. Replicas on one machine may share the folder.
func (c *Config) HistoryFile() string {
	if !c.Etcd.On() {
		return filepath.Join(c.Data, "history.db")
	}
	_, port, _ := net.SplitHostPort(c.Listen) // Validate has checked it
	return filepath.Join(c.Data, fmt.Sprintf("history-%s-%s.db", c.Etcd.PoolName(), port))
}
