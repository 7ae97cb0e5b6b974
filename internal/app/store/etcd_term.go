package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// TermLease is how long a leader that has gone silent keeps its place.
const TermLease = 5 * time.Second

// renewEvery leaves time to renew the lease after etcd has elected a leader of its own.
const renewEvery = TermLease / 10

// ErrNotLeader is the fault of a write outside a [Term].
var ErrNotLeader = errors.New("this replica does not lead the pool")

var errInDoubt = errors.New("etcd did not say whether it took the write")

// A Term is one replica's time as the leader. It lasts as long as a key in etcd, which
// has a lease. The replica may learn of the end late, so every write checks the key.
type Term struct {
	members *members
	lease   clientv3.LeaseID
	ctx     context.Context
	end     context.CancelFunc

	key            string
	created        int64
	begun, revoked atomic.Bool // key and created are set before begun
}

// Context ends once the term is known to be over.
func (t *Term) Context() context.Context { return t.ctx }

// Resign ends the term. The next call of Extent, Campaign or Close tells etcd.
func (t *Term) Resign() { t.end() }

// Confirm fails unless the term still lasted at some time after it was called.
func (t *Term) Confirm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*firstAttempt)
	defer cancel()
	resp, err := t.members.get(ctx, t.key)
	if err != nil {
		return err
	}
	if !t.holds(resp) {
		t.end()
	}
	if t.ctx.Err() != nil {
		return ErrNotLeader
	}
	return nil
}

func (t *Term) holds(key *clientv3.GetResponse) bool {
	return len(key.Kvs) > 0 && key.Kvs[0].CreateRevision == t.created
}

// keepAlive renews the lease, and ends the term once that has run out. The keep-alive of
// etcd's client would wait for a member that is frozen until the lease is gone.
func (t *Term) keepAlive() {
	expiry := time.AfterFunc(TermLease, t.end)
	defer expiry.Stop()
	for limit := firstAttempt; t.ctx.Err() == nil; limit = 2 * firstAttempt {
		_ = t.members.do(t.ctx, func(ctx context.Context, client *clientv3.Client) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			late := time.AfterFunc(limit, cancel)
			defer late.Stop()
			stream, err := etcdserverpb.NewLeaseClient(client.ActiveConnection()).LeaseKeepAlive(ctx)
			if err != nil {
				return err
			}
			for {
				_ = stream.Send(&etcdserverpb.LeaseKeepAliveRequest{ID: int64(t.lease)}) // if it fails, so does Recv
				renewed, err := stream.Recv()
				if err != nil {
					return err
				}
				if renewed.TTL <= 0 {
					t.end()
				}
				expiry.Reset(TermLease)
				late.Reset(renewEvery + firstAttempt)
				sleep(ctx, renewEvery)
			}
		})
		sleep(t.ctx, retryPause)
	}
}

// settle revokes the lease of a term that is over. After that, no write of the term
// that is still on its way can succeed.
func (e *Etcd) settle(ctx context.Context) error {
	t := e.term.Load()
	if t == nil || t.ctx.Err() == nil || t.revoked.Load() {
		return nil
	}
	if err := e.revoke(ctx, t.lease); err != nil {
		return err
	}
	t.revoked.Store(true)
	return nil
}

func (e *Etcd) revoke(ctx context.Context, lease clientv3.LeaseID) error {
	_, err := e.members.persist(ctx, readAttempts, func(ctx context.Context, client *clientv3.Client) error {
		_, err := client.Revoke(ctx, lease)
		return err
	})
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return nil
	}
	return err
}

// A swap is a key that must have one value, and gets another. The empty value is an
// absent key's, and the zero swap asks for nothing.
type swap struct{ key, from, to string }

// fence returns the conditions of a write.
func (t *Term) fence(s swap) []clientv3.Cmp {
	leads := clientv3.Compare(clientv3.CreateRevision(t.key), "=", t.created)
	switch {
	case s.key == "":
		return []clientv3.Cmp{leads}
	case s.from == "":
		return []clientv3.Cmp{leads, clientv3.Compare(clientv3.Version(s.key), "=", 0)}
	}
	return []clientv3.Cmp{leads, clientv3.Compare(clientv3.Value(s.key), "=", s.from)}
}

// write is the one way in which a pool changes. It is safe to send again, as the swap
// tells whether an earlier attempt arrived.
func (e *Etcd) write(ctx context.Context, s swap, ops ...clientv3.Op) error {
	t := e.term.Load()
	if t == nil || !t.begun.Load() || t.ctx.Err() != nil {
		return ErrNotLeader
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()

	otherwise := []clientv3.Op{clientv3.OpGet(t.key)}
	if s.from != s.to {
		ops, otherwise = append(ops, clientv3.OpPut(s.key, s.to)), append(otherwise, clientv3.OpGet(s.key))
	}
	var resp *clientv3.TxnResponse
	repeated, err := e.members.persist(ctx, math.MaxInt, func(ctx context.Context, client *clientv3.Client) (err error) {
		resp, err = client.Txn(ctx).If(t.fence(s)...).Then(ops...).Else(otherwise...).Commit()
		return err
	})
	switch {
	case err != nil && (repeated || !refused(err)):
		return fmt.Errorf("%w: %w", errInDoubt, err)
	case err != nil || resp.Succeeded:
		return err
	case !t.holds((*clientv3.GetResponse)(resp.Responses[0].GetResponseRange())):
		t.end()
		return ErrNotLeader
	case repeated && s.from != s.to:
		if now := resp.Responses[1].GetResponseRange().Kvs; len(now) == 1 && string(now[0].Value) == s.to {
			return nil
		}
	}
	return fmt.Errorf("the write does not follow from %s as it is", s.key)
}
