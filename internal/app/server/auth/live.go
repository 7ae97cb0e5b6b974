package auth

import (
	"context"
	"crypto/tls"
	"sync/atomic"

	"github.com/symmatch/symmatch/internal/app/wire"
)

// A Live directory is the one in force, which a reload replaces. Any goroutine may use it.
type Live struct{ current atomic.Pointer[generation] }

type generation struct {
	*Directory
	replaced chan struct{}
}

// Replace puts a directory in force.
func (l *Live) Replace(d *Directory) {
	if before := l.current.Swap(&generation{d, make(chan struct{})}); before != nil {
		close(before.replaced)
	}
}

// Authenticate is [Directory.Authenticate].
func (l *Live) Authenticate(authorization []string, conn *tls.ConnectionState) (*Identity, error) {
	return l.current.Load().Authenticate(authorization, conn)
}

// IdentifyPeer is [Directory.IdentifyPeer].
func (l *Live) IdentifyPeer(ctx context.Context) (*Identity, error) {
	return l.current.Load().IdentifyPeer(ctx)
}

// Named is [Directory.Named].
func (l *Live) Named(name string) *Identity { return l.current.Load().Named(name) }

// WhileKnown returns a context for a long call. It ends, with identify's error as its cause,
// once a reload has taken away what the caller proved itself with.
func (l *Live) WhileKnown(ctx context.Context, identify func() (*Identity, error)) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for ctx.Err() == nil {
			replaced := l.current.Load().replaced
			if _, err := identify(); err != nil {
				cancel(err)
			}
			select {
			case <-replaced:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Replica is the identity in which one replica calls another on its own behalf.
var Replica = &Identity{Name: "(replica)", Role: Admin, Limits: Limits{MaxRequestBytes: wire.MaxMessageBytes}}
