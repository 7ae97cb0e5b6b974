package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/internal/app/wire"
	"github.com/symmatch/symmatch/matchmaker"
)

func (s *service) Backup(_ *pb.BackupRequest, stream pb.MatchmakerService_BackupServer) error {
	var snapshot *store.Record
	err := s.keeper.read(stream.Context(), func(t *turn) error {
		snapshot = t.snapshot()
		return nil
	})
	if err != nil {
		return err
	}
	return store.WriteBackup(backupWriter{stream}, store.EncodeParts(snapshot))
}

type backupWriter struct {
	stream pb.MatchmakerService_BackupServer
}

func (w backupWriter) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, wire.PageBytes) {
		if err := w.stream.Send(&pb.BackupResponse{Data: chunk}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// Restore writes the pool in a backup to the store that a config names, which must
// be new, and describes the pool. It touches the store only if the backup is sound.
func Restore(ctx context.Context, config Config, backup io.Reader) (summary string, err error) {
	s, err := newState(config.policy())
	if err != nil {
		return "", err
	}
	if err := s.applyAll(new(store.Decoder), store.ReadBackup(backup), func(*store.Record, int) error { return nil }); err != nil {
		return "", fmt.Errorf("reading the backup: %w", err)
	}
	// Ids were given out after the backup was taken, and must still fence. No pool
	// grants a million claims a second.
	if err := s.pool.Apply(matchmaker.Numbered{Claim: matchmaker.ClaimID(time.Now().UnixMicro())}); err != nil {
		return "", err
	}

	to, err := config.openStore(ctx, slog.Default())
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	if err := takeEmpty(ctx, to, &config); err != nil {
		return "", err
	}
	if err := s.startEpoch(ctx, to); err != nil {
		return "", err
	}
	return fmt.Sprintf("resources: %d, requests: %d, claims: %d, revision: %v",
		s.pool.EntryCount(matchmaker.Resource), s.pool.EntryCount(matchmaker.Request), s.pool.ClaimCount(), s.revision), nil
}

// takeEmpty gets the right to write to a store, and fails if that has a pool.
func takeEmpty(ctx context.Context, to store.Store, config *Config) error {
	checkEmpty := func() error {
		extent, err := to.Extent(ctx)
		if err == nil && extent != (store.Extent{}) {
			err = fmt.Errorf("%s already holds a pool; restore to a new folder, or under a new --pool", config.Place())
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
