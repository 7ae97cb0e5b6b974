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
	Name        string   `yaml:"name"`
	Role        Role     `yaml:"role"`
	TokenFile   List     `yaml:"token_file"`
	TokenSHA256 List     `yaml:"token_sha256"`
	Groups      []string `yaml:"groups"`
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
	MaxAds          int `yaml:"max_ads"`
	MaxRequestBytes int `yaml:"max_request_bytes"`
	MaxWatches      int `yaml:"max_watches"`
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
