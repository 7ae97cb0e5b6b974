package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
)

// EtcdOptions say where a pool is.
type EtcdOptions struct {
	// Endpoints has at least one.
	Endpoints      []string
	Pool           string
	TLS            *tls.Config
	User, Password string
	// Quota is etcd's --quota-backend-bytes. If it is 0, etcd is asked.
	Quota int64
	// CompactedWithin is the age at which etcd must have compacted its history.
	CompactedWithin time.Duration
	Log             *slog.Logger

	dial []grpc.DialOption // for tests
}

// Etcd is the [Store] that replicas share. All may read it, but it takes writes only
// from the one that has won [Etcd.Campaign], and only during that [Term].
type Etcd struct {
	members *members
	options EtcdOptions
	root    string
	term    atomic.Pointer[Term] // the latest, which may not have begun, or be over

	indexing sync.Mutex    // a commit may raise the format during a checkpoint
	index    etcdIndex     // as this replica last wrote it
	format   atomic.Uint64 // of that index
}

// OpenEtcd connects to a cluster, and checks that it can read the pool.
func OpenEtcd(ctx context.Context, options EtcdOptions) (*Etcd, error) {
	e := &Etcd{options: options, root: "/symmatch/" + options.Pool + "/"}
	e.members = dialMembers(options, e.root+headName)
	if _, err := e.position(ctx); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			// etcd's client waits for a connection, and so hides why there is none.
			brief, cancel := context.WithTimeout(ctx, firstAttempt)
			defer cancel()
			err = fmt.Errorf("no answer: %w", cmp.Or(e.measure(brief, e.members.inUse.Load().member), err))
		}
		e.members.close()
		return nil, fmt.Errorf("etcd at %s: %w", strings.Join(options.Endpoints, ","), err)
	}
	if err := e.measure(ctx, e.members.inUse.Load().member); err != nil {
		options.Log.Warn("cannot read etcd's size, so new ads may fill it", "error", err)
	}
	for _, m := range e.members.all {
		e.members.running.Go(func() { e.keepMeasuring(e.members.ctx, m) })
	}
	e.members.running.Go(func() { e.checkCompaction(e.members.ctx) })
	return e, nil
}

// RolledBack implements [Store]. etcd never goes back by itself.
func (e *Etcd) RolledBack() bool { return false }

// Close implements [Store]. It ends any term, so another replica can lead at once.
func (e *Etcd) Close() error {
	if t := e.term.Load(); t != nil {
		t.end()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*firstAttempt)
	defer cancel()
	_ = e.settle(ctx) // or else the lease runs out
	e.members.close()
	return nil
}
