package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/symmatch/symmatch/internal/app/server/fault"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// minTokenBytes keeps out tokens that could be guessed.
const minTokenBytes = 16

type tokenHash = [sha256.Size]byte

// A Directory finds who is calling.
type Directory struct {
	byName map[string]*Identity
	// Tokens are looked up by their hashes, so the time that takes tells nothing.
	byToken      map[tokenHash]*Identity
	fingerprints map[string][]string
	authorities  *x509.CertPool
}

// NewDirectory checks the identities and reads their tokens. authorities is nil unless
// the server accepts client certificates. With no identities, every caller is a nameless admin.
func NewDirectory(identities []Identity, defaults Limits, authorities *x509.CertPool) (*Directory, error) {
	d := &Directory{byName: map[string]*Identity{}, byToken: map[tokenHash]*Identity{}, fingerprints: map[string][]string{}, authorities: authorities}
	add := func(id *Identity) {
		id.MaxAds = cmp.Or(id.MaxAds, defaults.MaxAds)
		id.MaxRequestBytes = cmp.Or(id.MaxRequestBytes, defaults.MaxRequestBytes, wire.MaxMessageBytes)
		id.MaxWatches = cmp.Or(id.MaxWatches, defaults.MaxWatches, defaultMaxWatches)
		d.byName[id.Name] = id
	}
	if len(identities) == 0 {
		add(&Identity{Role: Admin})
	}
	charged := map[string]string{}
	for i, id := range identities {
		for _, account := range id.accounts() {
			if other, taken := charged[account]; taken && other != id.Name {
				return nil, fmt.Errorf("identities %q and %q would share the account %q", other, id.Name, account)
			}
			charged[account] = id.Name
		}
		if err := d.admit(&id); err != nil {
			return nil, fmt.Errorf("identity %d (%q): %w", i+1, id.Name, err)
		}
		add(&id)
	}
	return d, nil
}

func (d *Directory) admit(id *Identity) error {
	hashes, err := id.tokens()
	switch {
	case err != nil:
		return err
	case id.Name == "" || id.Role == 0:
		return errors.New("it needs a name and a role")
	case d.byName[id.Name] != nil:
		return errors.New("another has the same name")
	case len(hashes) == 0 && d.authorities == nil:
		return errors.New("it cannot prove itself: give it token_file or token_sha256, or set tls.client_ca")
	}
	for _, hash := range hashes {
		if other := d.byToken[hash]; other != nil && other != id {
			return fmt.Errorf("%q has the same token", other.Name)
		}
		d.byToken[hash] = id
		d.fingerprints[id.Name] = append(d.fingerprints[id.Name], fmt.Sprintf("sha256:%.4x", hash))
	}
	return id.Validate()
}

func (id *Identity) tokens() (hashes []tokenHash, _ error) {
	for _, file := range id.TokenFile {
		token, err := wire.ReadToken(file)
		if err != nil {
			return nil, err
		}
		if len(token) < minTokenBytes {
			return nil, fmt.Errorf("the token in %s is shorter than %d bytes", file, minTokenBytes)
		}
		hashes = append(hashes, sha256.Sum256([]byte(token)))
	}
	for _, digits := range id.TokenSHA256 {
		sum, err := hex.DecodeString(digits)
		if err != nil || len(sum) != sha256.Size {
			return nil, errors.New("token_sha256 is not 64 hexadecimal digits")
		}
		hashes = append(hashes, tokenHash(sum))
	}
	return hashes, nil
}

// Fingerprints returns the start of the hash of each of an identity's tokens.
func (d *Directory) Fingerprints(name string) []string { return d.fingerprints[name] }

// trusts reports whether one of a connection's authorities is still accepted, as it was at the handshake.
func (d *Directory) trusts(conn *tls.ConnectionState) bool {
	return d.authorities != nil && slices.ContainsFunc(conn.VerifiedChains, func(chain []*x509.Certificate) bool {
		_, err := chain[len(chain)-1].Verify(x509.VerifyOptions{Roots: d.authorities, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
		return err == nil
	})
}

// Authenticate serves both transports. A token, if there is one, decides.
func (d *Directory) Authenticate(authorization []string, conn *tls.ConnectionState) (*Identity, error) {
	if everyone := d.byName[""]; everyone != nil {
		return everyone, nil
	}
	refuse := func(format string, args ...any) (*Identity, error) {
		return nil, fault.Unauthenticated.Errorf(format, args...)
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
		if !d.trusts(conn) {
			return refuse("the certificate's authority is no longer accepted")
		}
		name := conn.VerifiedChains[0][0].Subject.CommonName
		if id := d.byName[name]; id != nil {
			return id, nil
		}
		return refuse("the certificate's common name, %q, is not a known identity", name)
	}
	return refuse("this server needs a bearer token or a client certificate")
}

// IdentifyPeer finds who is at the other end of a gRPC connection.
func (d *Directory) IdentifyPeer(ctx context.Context) (*Identity, error) {
	var conn *tls.ConnectionState
	if p, ok := peer.FromContext(ctx); ok {
		if info, ok := p.AuthInfo.(credentials.TLSInfo); ok {
			conn = &info.State
		}
	}
	return d.Authenticate(metadata.ValueFromIncomingContext(ctx, "authorization"), conn)
}

// Named returns the identity with a name, or nil.
func (d *Directory) Named(name string) *Identity { return d.byName[name] }
