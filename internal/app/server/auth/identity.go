// Package auth finds who is calling, and says what an identity may do to ads.
package auth

import (
	"context"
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

// MarshalYAML writes a role's name.
func (r Role) MarshalYAML() (any, error) { return r.String(), nil }

// UnmarshalYAML reads a role's name.
func (r *Role) UnmarshalYAML(node *yaml.Node) error {
	if *r = Role(slices.Index(roleNames, node.Value)); *r < Reader {
		return fmt.Errorf("line %d: unknown role %q; the roles are %s", node.Line, node.Value, strings.Join(roleNames[Reader:], ", "))
	}
	return nil
}

// An Identity is someone who may call the server. It proves itself with one of its tokens,
// or with a client certificate whose common name is its name.
type Identity struct {
	Name        string   `yaml:"name" help:"The name of a caller. A client certificate with this common name proves it. With no identities, every caller is an admin."`
	Role        Role     `yaml:"role" help:"One of reader, advertiser, scheduler and admin."`
	TokenFile   List     `yaml:"token_file" help:"A file that holds a bearer token of at least 16 characters, or a list of such files."`
	TokenSHA256 List     `yaml:"token_sha256" help:"In place of token_file, the SHA-256 of a token in hexadecimal, or a list of them."`
	Groups      []string `yaml:"groups" help:"The accounting groups that an advertiser may charge its requests to."`
	Limits      `yaml:",inline"`
}

// A List may be written as its only item.
type List []string

// UnmarshalYAML reads a list or one item.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	if node.Value != "" {
		*l = List{node.Value}
	}
	return nil
}

// Limits cap what one identity may use. Zero stands for the default.
type Limits struct {
	MaxAds          int `yaml:"max_ads" help:"The most ads that one identity may own. By default there is no limit."`
	MaxRequestBytes int `yaml:"max_request_bytes" default:"4194304" help:"The size of one call's request. It can only be lowered."`
	MaxWatches      int `yaml:"max_watches" default:"10000" help:"The most watches that one identity may have open on this server. With no identities, all callers count as one."`
}

const defaultMaxWatches = 10_000

// Validate fails if a limit is out of range.
func (l Limits) Validate() error {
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

type callerKey struct{}

// Caller returns the identity that the guard let in.
func Caller(ctx context.Context) *Identity { return ctx.Value(callerKey{}).(*Identity) }

// MayChange reports whether the identity may act for an owner.
func (id *Identity) MayChange(owner string) bool { return id.Role == Admin || id.Name == owner }

// WithCaller returns a context for which [Caller] returns id.
func WithCaller(ctx context.Context, id *Identity) context.Context {
	return context.WithValue(ctx, callerKey{}, id)
}
