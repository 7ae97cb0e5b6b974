package server

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A Seed is what a server within another program starts from.
type Seed struct {
	Policy matchmaker.Config
	// Snapshot is a pool, as [matchmaker.View.Snapshot] returns it.
	Snapshot []matchmaker.Change
	// StoppedAt, unless zero, is the time at which the pool's clock stands.
	StoppedAt time.Time
}

// Embed runs a server that only this process can reach, for as long as use does.
// Its store is in a temporary folder, which is then removed.
func Embed(ctx context.Context, seed Seed, log *slog.Logger, use func(grpc.ClientConnInterface) error) (err error) {
	cfg := config.Default()
	if cfg.Policy, cfg.StoppedAt = seed.Policy, seed.StoppedAt; !seed.StoppedAt.IsZero() {
		cfg.Tick = time.Second                         // so that expressions see that very time
		cfg.History.MaxAge = config.Age(math.MaxInt64) // however long ago it was
	}
	if cfg.Data, err = os.MkdirTemp("", "symmatch-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cfg.Data)) }()
	if err := writeSnapshot(ctx, &cfg, seed.Snapshot); err != nil {
		return err
	}
	pipe := bufconn.Listen(256 << 10)
	conn, err := grpc.NewClient("passthrough:///embedded",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	s, err := NewWith(ctx, cfg, log, StandIns{Listener: pipe})
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- s.Serve(serving) }()
	err = use(conn)
	stop()
	return errors.Join(err, <-served)
}

func writeSnapshot(ctx context.Context, cfg *config.Config, snapshot []matchmaker.Change) error {
	s, err := state.FromSnapshot(state.Policy{Text: cfg.PoolPolicy(), Config: cfg.PoolConfig()}, snapshot)
	if err != nil {
		return err
	}
	to, err := store.OpenBolt(cfg.Data)
	if err != nil {
		return err
	}
	return errors.Join(s.StartEpoch(ctx, to), to.Close())
}
