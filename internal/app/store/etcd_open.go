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

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// EtcdOptions say where a pool is.
type EtcdOptions struct {
	Endpoints      []string
	Pool           string
	TLS            *tls.Config
	User, Password string
	// Quota is etcd's --quota-backend-bytes. If it is 0, etcd is asked.
	Quota int64
	// CompactedWithin is the age at which etcd must have compacted its history.
	CompactedWithin time.Duration
	Log             *slog.Logger
}

const (
	// The first attempt at a call is short, because etcd drops without a word what was
	// on its way to a member that has died. Each further attempt gets twice as long.
	firstAttempt = time.Second
	readAttempts = 4
	lastAttempt  = firstAttempt << (readAttempts - 1)

	defaultQuota = 2 << 30
	// crowdedPercent of the quota leaves room to end claims, withdraw ads and hold elections.
	crowdedPercent = 80
)

// Etcd is the [Store] that replicas share. All may read it, but it takes writes only
// from the one that has won [Etcd.Campaign], and only during that [Term].
type Etcd struct {
	client  *clientv3.Client
	options EtcdOptions
	root    string
	term    atomic.Pointer[Term] // the latest, which may not have begun, or be over

	indexing sync.Mutex    // a commit may raise the format during a checkpoint
	index    etcdIndex     // as this replica last wrote it
	format   atomic.Uint64 // of that index

	used, quota atomic.Int64
	surveying   sync.WaitGroup
}

// OpenEtcd connects to a cluster, and checks that it can read the pool.
func OpenEtcd(ctx context.Context, options EtcdOptions) (_ *Etcd, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("etcd at %s: %w", strings.Join(options.Endpoints, ","), err)
		}
	}()
	client, err := clientv3.New(clientv3.Config{
		Endpoints: options.Endpoints, TLS: options.TLS, Username: options.User, Password: options.Password,
		DialTimeout: 2 * lastAttempt, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 3 * time.Second,
		// gRPC's own back-off would leave a member unused for up to two minutes.
		DialOptions: []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		})},
		Logger: zap.NewNop(),
	})
	if err != nil {
		return nil, err
	}
	e := &Etcd{client: client, options: options, root: "/symmatch/" + options.Pool + "/"}
	if _, err := e.position(ctx); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			// etcd's client waits for a connection, and so hides why there is none.
			_, cause := e.measure(ctx)
			err = fmt.Errorf("no answer: %w", cmp.Or(cause, err))
		}
		_ = client.Close()
		return nil, err
	}
	if _, err := e.measure(ctx); err != nil {
		options.Log.Warn("cannot read etcd's size, so new ads may fill it", "error", err)
	}
	e.surveying.Go(func() { e.survey(client.Ctx()) })
	return e, nil
}

// Close implements [Store]. It ends any term, so another replica can lead at once.
func (e *Etcd) Close() error {
	if t := e.term.Load(); t != nil {
		t.end()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*firstAttempt)
	defer cancel()
	_ = e.settle(ctx) // or else the lease runs out
	err := e.client.Close()
	e.surveying.Wait()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// measure notes how full etcd is, and returns etcd's own revision.
func (e *Etcd) measure(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, lastAttempt)
	defer cancel()
	// The client's own Status makes a new connection each time.
	s, err := etcdserverpb.NewMaintenanceClient(e.client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
	if err != nil {
		return 0, err
	}
	e.used.Store(s.DbSizeInUse)
	e.quota.Store(cmp.Or(e.options.Quota, s.DbSizeQuota, defaultQuota))
	return s.Header.Revision, nil
}

// survey keeps the size up to date, and complains of history that is never compacted.
// etcd does not tell its settings, so that shows only with time.
func (e *Etcd) survey(ctx context.Context) {
	var old int64
	var since time.Time
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		revision, err := e.measure(ctx)
		if err != nil || time.Since(since) < e.options.CompactedWithin {
			continue
		}
		if old > 1 {
			if _, err := e.read(ctx, clientv3.OpGet(e.root+headName, clientv3.WithRev(old-1))); err == nil {
				e.options.Log.Error("etcd is not compacting its history, and will fill up: run it with --auto-compaction-retention=5m",
					"uncompacted_for", time.Since(since).Round(time.Second))
			}
		}
		old, since = revision, time.Now()
	}
}

// Size implements [Store]. It counts all that is in etcd, as the quota does.
func (e *Etcd) Size() int64 { return e.used.Load() }

// Room implements [Store].
func (e *Etcd) Room() error {
	if used, quota := e.used.Load(), e.quota.Load(); quota > 0 && used >= quota/100*crowdedPercent {
		return fmt.Errorf("%w: etcd holds %d bytes, and new ads are refused from %d%% of its quota of %d (limit etcd.quota_bytes)", ErrFull, used, crowdedPercent, quota)
	}
	return nil
}

// refused reports whether etcd has answered, so that it is of no use to ask again.
func refused(err error) bool {
	code := status.Code(err)
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = known.Code()
	}
	switch code {
	case codes.InvalidArgument, codes.PermissionDenied, codes.Unauthenticated, codes.FailedPrecondition, codes.NotFound, codes.OutOfRange:
		return true
	default:
		return errors.Is(err, rpctypes.ErrNoSpace)
	}
}

// persist makes a call until etcd answers it, and says whether it took more than one attempt.
func persist(ctx context.Context, attempts int, call func(context.Context) error) (repeated bool, err error) {
	for limit := firstAttempt; ; limit, repeated = min(2*limit, lastAttempt), true {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err = call(attempt)
		cancel()
		if errors.Is(err, rpctypes.ErrNoSpace) {
			return repeated, fmt.Errorf("%w: %w", ErrFull, err)
		}
		if attempts--; err == nil || refused(err) || attempts == 0 || !pause(ctx) {
			return repeated, err
		}
	}
}

// pause reports false if the context ends first.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(50 * time.Millisecond):
		return true
	case <-ctx.Done():
		return false
	}
}

// read gets several ranges as of one moment, which is no earlier than the call.
func (e *Etcd) read(ctx context.Context, gets ...clientv3.Op) (found []*clientv3.GetResponse, _ error) {
	_, err := persist(ctx, readAttempts, func(ctx context.Context) error {
		resp, err := e.client.Txn(ctx).Then(gets...).Commit()
		if err != nil {
			return err
		}
		for _, r := range resp.Responses {
			r.GetResponseRange().Header = resp.Header
			found = append(found, (*clientv3.GetResponse)(r.GetResponseRange()))
		}
		return nil
	})
	return found, err
}
