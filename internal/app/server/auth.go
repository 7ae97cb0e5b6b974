package server

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/symmatch/symmatch/internal/app/wire"
)

// A Role may do all that the roles before it may.
type Role int

// The roles, with the API's numbers. The zero Role may only check the server's health.
const (
	Reader Role = iota + 1
	Advertiser
	Scheduler
	Admin
)

var roleNames = []string{"none", Reader: "reader", Advertiser: "advertiser", Scheduler: "scheduler", Admin: "admin"}

func (r Role) String() string { return roleNames[r] }

// UnmarshalYAML reads a role's name.
func (r *Role) UnmarshalYAML(node *yaml.Node) error {
	if *r = Role(slices.Index(roleNames, node.Value)); *r < Reader {
		return fmt.Errorf("line %d: unknown role %q; the roles are %s", node.Line, node.Value, strings.Join(roleNames[Reader:], ", "))
	}
	return nil
}

// An Identity is someone who may call the server. It proves itself with its token,
// or with a client certificate whose common name is its name.
type Identity struct {
	Name        string   `yaml:"name"`
	Role        Role     `yaml:"role"`
	TokenFile   string   `yaml:"token_file"`
	TokenSHA256 string   `yaml:"token_sha256"`
	Groups      []string `yaml:"groups"`
	Limits      `yaml:",inline"`
}

// minTokenBytes keeps out tokens that could be guessed.
const minTokenBytes = 16

type tokenHash = [sha256.Size]byte

// A directory finds who is calling.
type directory struct {
	byName map[string]*Identity
	// Tokens are looked up by their hashes, so the time that takes tells nothing.
	byToken map[tokenHash]*Identity
}

// newDirectory has one identity, a nameless admin, if authentication is off.
func newDirectory(c *Config) (*directory, error) {
	d := &directory{byName: map[string]*Identity{}, byToken: map[tokenHash]*Identity{}}
	add := func(id *Identity) {
		id.MaxAds = cmp.Or(id.MaxAds, c.Limits.MaxAds)
		id.MaxRequestBytes = cmp.Or(id.MaxRequestBytes, c.Limits.MaxRequestBytes, wire.MaxMessageBytes)
		id.MaxWatches = cmp.Or(id.MaxWatches, c.Limits.MaxWatches, defaultMaxWatches)
		d.byName[id.Name] = id
	}
	if len(c.Identities) == 0 {
		add(&Identity{Role: Admin})
	}
	charged := map[string]string{}
	for i, id := range c.Identities {
		for _, account := range id.accounts() {
			if other, taken := charged[account]; taken && other != id.Name {
				return nil, fmt.Errorf("identities %q and %q would share the account %q", other, id.Name, account)
			}
			charged[account] = id.Name
		}
		if err := d.admit(&id, c.TLS.ClientCA != ""); err != nil {
			return nil, fmt.Errorf("identity %d (%q): %w", i+1, id.Name, err)
		}
		add(&id)
	}
	return d, nil
}

func (d *directory) admit(id *Identity, certificates bool) error {
	hash, hasToken, err := id.token()
	switch {
	case err != nil:
		return err
	case id.Name == "" || id.Role == 0:
		return errors.New("it needs a name and a role")
	case d.byName[id.Name] != nil:
		return errors.New("another has the same name")
	case !hasToken && !certificates:
		return errors.New("it cannot prove itself: give it token_file or token_sha256, or set tls.client_ca")
	case hasToken && d.byToken[hash] != nil:
		return fmt.Errorf("%q has the same token", d.byToken[hash].Name)
	case hasToken:
		d.byToken[hash] = id
	}
	return id.validate()
}

func (id *Identity) token() (hash tokenHash, ok bool, err error) {
	switch {
	case id.TokenFile != "" && id.TokenSHA256 != "":
		return hash, false, errors.New("give token_file or token_sha256, not both")
	case id.TokenFile != "":
		token, err := wire.ReadToken(id.TokenFile)
		if err == nil && len(token) < minTokenBytes {
			err = fmt.Errorf("the token in %s is shorter than %d bytes", id.TokenFile, minTokenBytes)
		}
		return sha256.Sum256([]byte(token)), true, err
	case id.TokenSHA256 != "":
		sum, err := hex.DecodeString(id.TokenSHA256)
		if err != nil || len(sum) != len(hash) {
			return hash, false, errors.New("token_sha256 is not 64 hexadecimal digits")
		}
		return tokenHash(sum), true, nil
	}
	return hash, false, nil
}

// authenticate serves both transports. A token, if there is one, decides.
func (d *directory) authenticate(authorization []string, conn *tls.ConnectionState) (*Identity, error) {
	if everyone := d.byName[""]; everyone != nil {
		return everyone, nil
	}
	refuse := func(format string, args ...any) (*Identity, error) {
		return nil, unauthenticated.errorf(format, args...)
	}
	switch {
	case len(authorization) > 0:
		scheme, token, _ := strings.Cut(authorization[0], " ")
		if len(authorization) > 1 || !strings.EqualFold(scheme, "Bearer") {
			return refuse(`send one authorization header, "Bearer TOKEN"`)
		}
		if id := d.byToken[sha256.Sum256([]byte(token))]; id != nil && token != "" {
			return id, nil
		}
		return refuse("the token is not known")
	case conn != nil && len(conn.VerifiedChains) > 0:
		name := conn.VerifiedChains[0][0].Subject.CommonName
		if id := d.byName[name]; id != nil {
			return id, nil
		}
		return refuse("the certificate's common name, %q, is not a known identity", name)
	}
	return refuse("this server needs a bearer token or a client certificate")
}

// load returns nil if TLS is off.
func (c TLSConfig) load() (*tls.Config, error) {
	if c.Cert == "" {
		return nil, nil
	}
	cert, err := tls.LoadX509KeyPair(c.Cert, c.Key)
	if err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	if c.ClientCA != "" {
		// Callers with tokens have no certificate.
		config.ClientAuth = tls.VerifyClientCertIfGiven
		if config.ClientCAs, err = wire.ReadCertPool(c.ClientCA); err != nil {
			return nil, fmt.Errorf("tls.client_ca: %w", err)
		}
	}
	return config, nil
}
