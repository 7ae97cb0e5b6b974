package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/symmatch/symmatch/internal/app/server/config"
	"github.com/symmatch/symmatch/internal/app/server/state"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// Restore writes the pool in a backup to the store that a config names, which must
// be new, and describes the pool. It touches the store only if the backup is sound.
func Restore(ctx context.Context, cfg config.Config, backup io.Reader) (summary string, err error) {
	s, err := state.FromBackup(state.Policy{Text: cfg.PoolPolicy(), Config: cfg.PoolConfig()}, backup)
	if err != nil {
		return "", err
	}
	to, err := openStore(ctx, &cfg, slog.Default())
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	if err := takeEmpty(ctx, to, &cfg); err != nil {
		return "", err
	}
	if err := s.StartEpoch(ctx, to); err != nil {
		return "", err
	}
	view := s.View()
	return fmt.Sprintf("resources: %d, requests: %d, claims: %d, revision: %v",
		view.Pool.EntryCount(matchmaker.Resource), view.Pool.EntryCount(matchmaker.Request), view.Pool.ClaimCount(), view.Revision), nil
}

// takeEmpty gets the right to write to a store, and fails if that has a pool.
func takeEmpty(ctx context.Context, to store.Store, cfg *config.Config) error {
	checkEmpty := func() error {
		extent, err := to.Extent(ctx)
		if err == nil && extent != (store.Extent{}) {
			err = fmt.Errorf("%s already holds a pool; restore to a new folder, or under a new --pool", cfg.Place())
		}
		return err
	}
	etcd, shared := to.(*store.Etcd)
	if err := checkEmpty(); err != nil || !shared {
		return err
	}
	// Only a leader may write. A replica that won instead would never give way.
	campaign, giveUp := context.WithCancel(ctx)
	defer time.AfterFunc(3*store.TermLease, giveUp).Stop()
	_, err := etcd.Campaign(campaign, "")
	return cmp.Or(checkEmpty(), err)
}
