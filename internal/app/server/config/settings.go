package config

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/server/auth"
)

// Checked is a valid config, with what the files that it names held when it was checked.
type Checked struct {
	Config
	Certificates *tls.Config // nil if TLS is off
	Directory    *auth.Directory
	Settings     Settings
}

// Check validates a config, and reads its tokens and certificates.
func (c *Config) Check() (_ *Checked, err error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	checked := &Checked{Config: *c}
	if checked.Certificates, err = c.TLS.Load(); err != nil {
		return nil, err
	}
	var authorities *x509.CertPool
	if checked.Certificates != nil {
		authorities = checked.Certificates.ClientCAs
	}
	if checked.Directory, err = auth.NewDirectory(c.Identities, c.Limits, authorities); err != nil {
		return nil, err
	}
	checked.Settings, err = c.settings(checked.Directory)
	return checked, err
}

// Settings are the values of a config, by keys such as policy.groups.physics.quota.
type Settings map[string]string

const policyPrefix = "policy."

func (c *Config) settings(directory *auth.Directory) (Settings, error) {
	shown := *c
	shown.Identities, shown.TLS = nil, TLS{}
	// Paths are shown as they were written, so that a draft in another folder differs only where it should.
	for _, path := range shown.paths() {
		if relative, err := filepath.Rel(c.folder, *path); err == nil && c.folder != "" && filepath.IsLocal(relative) {
			*path = relative
		}
	}
	s := Settings{}
	if err := s.add(shown); err != nil {
		return nil, err
	}
	for _, id := range c.Identities {
		id.TokenFile, id.TokenSHA256 = nil, nil
		if err := s.add(id, "identities", id.Name); err != nil {
			return nil, err
		}
		delete(s, "identities."+id.Name+".name")
		s.set("identities."+id.Name+".tokens", strings.Join(directory.Fingerprints(id.Name), ", "))
	}
	for key, path := range map[string]string{"tls.cert": c.TLS.Cert, "tls.client_ca": c.TLS.ClientCA} {
		if path == "" {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		s[key] = fmt.Sprintf("sha256:%.4x", sha256.Sum256(content))
	}
	return s.WithPolicy(c.PoolPolicy()), nil
}

func (s Settings) add(section any, keys ...string) error {
	var node yaml.Node
	err := node.Encode(section)
	policy.Walk(&node, keys, func(keys []string, value string) { s.set(strings.Join(keys, "."), value) })
	return err
}

func (s Settings) set(key, value string) {
	if value != "" && value != "0" {
		s[key] = value
	}
}

// WithPolicy returns a copy that has another policy.
func (s Settings) WithPolicy(text policy.Text) Settings {
	copied := maps.Clone(s)
	maps.DeleteFunc(copied, func(key, _ string) bool { return strings.HasPrefix(key, policyPrefix) })
	for key, value := range text.Settings() {
		copied[policyPrefix+key] = value
	}
	return copied
}

// ChangesTo lists by key how other settings differ from those in force.
func (s Settings) ChangesTo(next Settings) []*pb.SettingChange {
	keys := slices.Sorted(maps.Keys(s))
	keys = slices.AppendSeq(keys, maps.Keys(next))
	slices.Sort(keys)
	togglesTLS := (s["tls.cert"] == "") != (next["tls.cert"] == "")
	var changes []*pb.SettingChange
	for _, key := range slices.Compact(keys) {
		if s[key] != next[key] {
			section, _, _ := strings.Cut(key, ".")
			live := section == "policy" || section == "identities" || section == "limits" || section == "tls" && !togglesTLS
			changes = append(changes, &pb.SettingChange{Key: key, Before: s[key], After: next[key], NeedsRestart: !live})
		}
	}
	return changes
}

// WithLiveKeys returns a running server's config with those parts of another that need no restart.
func (c *Config) WithLiveKeys(next *Config) (*Config, error) {
	if len(c.Identities) > 0 && len(next.Identities) == 0 {
		return nil, errors.New("the file has no identities, which would make every caller an admin; that takes a restart")
	}
	merged := *c
	merged.Policy, merged.PolicyText, merged.Identities, merged.Limits = next.Policy, next.PolicyText, next.Identities, next.Limits
	if (c.TLS.Cert == "") == (next.TLS.Cert == "") {
		merged.TLS = next.TLS
	}
	return &merged, nil
}
