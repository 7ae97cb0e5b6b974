package servertest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/internal/app/server"
	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/store"
)

// A Bubble is a network in memory, with one address and a clock that moves only while
// everything waits. A test of leases or deadlines in it holds however busy the machine is.
type Bubble struct {
	t        *testing.T
	listener atomic.Pointer[bufconn.Listener]
}

// InBubble runs a test under [synctest.Test].
func InBubble(t *testing.T, test func(*testing.T, *Bubble)) {
	// The store's compressor makes a channel when it is first used, which must not belong to one bubble.
	Must(store.Encode(&store.Record{Revision: store.Revision{Epoch: 1}}))(t)
	synctest.Test(t, func(t *testing.T) { test(t, &Bubble{t: t}) })
}

// Start runs a server at the address. Unless the store is nil, it takes the place of the config's.
func (b *Bubble) Start(cfg config.Config, on store.Store) *Running {
	b.t.Helper()
	return b.StartWith(cfg, server.StandIns{Store: on})
}

// StartWith is [Bubble.Start] with any stand-ins but the listener.
func (b *Bubble) StartWith(cfg config.Config, given server.StandIns) *Running {
	b.t.Helper()
	b.listener.Store(bufconn.Listen(1 << 20))
	given.Listener = b.listener.Load()
	s := Must(server.NewWith(b.t.Context(), cfg, Logger(b.t), given))(b.t)
	stop := serve(b.t, s)
	return &Running{s, b.Dial(client.Options{}), stop}
}

// Dial returns a client of whichever server was started last.
func (b *Bubble) Dial(options client.Options) Client {
	b.t.Helper()
	options.Dial = append(options.Dial, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return b.listener.Load().DialContext(ctx)
	}))
	return Dial(b.t, "localhost:0", options)
}
