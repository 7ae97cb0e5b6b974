//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/store"
)

// graceForRenewals is how long renewals may fail in a fault that leaves etcd its quorum.
const graceForRenewals = 5 * time.Second

// keepRenewing renews through one replica, without retries. An answer that takes 3 s is a failure.
func (tr *trial) keepRenewing(c st.Client) {
	for ; tr.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(tr.t.Context(), 3*time.Second)
		resp, err := c.Renew(ctx, &pb.RenewRequest{Ids: st.IDs(st.Resource, "leased")})
		cancel()
		if err == nil {
			err = client.Err(resp.Leases[0].Failure)
		}
		if err == nil {
			tr.renewed.Add(1)
		} else {
			tr.failedRenewal.Store(&failure{time.Now(), err})
		}
	}
}

type failure struct {
	at  time.Time
	err error
}

// withQuorum holds a fault for twice the grace, and checks the renewals until a while after
// it is mended. It returns how long claims stopped for.
func (tr *trial) withQuorum(cause func() (mend func())) time.Duration {
	start := time.Now()
	mend := cause()
	flowing := make(chan time.Duration, 1)
	go func() { flowing <- tr.flow() }()
	time.Sleep(time.Until(start.Add(graceForRenewals)))
	before := tr.renewed.Load()
	time.Sleep(graceForRenewals)
	renewed := tr.renewed.Load() - before
	mend()
	time.Sleep(2 * time.Second)
	outcome := "none failed"
	if last := tr.failedRenewal.Load(); last != nil && last.at.After(start) {
		outcome = fmt.Sprintf("the last failure was %v into it: %v", last.at.Sub(start).Round(time.Millisecond), last.err)
		if last.at.Sub(start) > graceForRenewals {
			tr.t.Error("a renewal failed too late")
		}
	}
	if renewed == 0 {
		tr.t.Error("no renewal succeeded")
	}
	tr.t.Logf("%d renewals in the second half of the fault; %s", renewed, outcome)
	return <-flowing
}

// victim picks in turn the member of etcd that the pool's leader uses, and etcd's own leader.
func (tr *trial) victim(leader *replica, round int) int {
	if round%2 == 0 {
		sent := make([]int64, len(leader.links))
		for i, link := range leader.links {
			sent[i] = -link.Sent()
		}
		time.Sleep(300 * time.Millisecond)
		for i, link := range leader.links {
			sent[i] += link.Sent()
		}
		return slices.Index(sent, slices.Max(sent))
	}
	for {
		for i, address := range tr.etcd.Addresses() {
			if s := st.Must(tr.root.Status(tr.t.Context(), address))(tr.t); s.Leader == s.Header.MemberId {
				return i
			}
		}
	}
}

func partitionMember(tr *trial, leader *replica, round int) time.Duration {
	member := tr.victim(leader, round)
	return tr.withQuorum(func() func() {
		mend := tr.network.Isolate(member)
		return func() {
			// With authentication on, it cannot even check the token, and never answers.
			ctx, cancel := context.WithTimeout(tr.t.Context(), time.Second)
			defer cancel()
			if s, err := tr.root.Status(ctx, tr.etcd[member].Address); err == nil && s.Leader != 0 {
				tr.t.Error("the member still has a leader, so it was not cut off")
			}
			mend()
		}
	})
}

func freezeMember(tr *trial, leader *replica, round int) time.Duration {
	member := tr.etcd[tr.victim(leader, round)]
	return tr.withQuorum(func() func() {
		check(tr.t, member.Signal(syscall.SIGSTOP))
		return func() { check(tr.t, member.Signal(syscall.SIGCONT)) }
	})
}

// revokeLeases does what etcd's own leader may do when it wakes from a freeze.
func revokeLeases(tr *trial, _ *replica, _ int) time.Duration {
	return tr.withQuorum(func() func() {
		for _, candidate := range slices.Backward(tr.candidates()) {
			st.Must(tr.root.Revoke(tr.t.Context(), clientv3.LeaseID(candidate.Lease)))(tr.t)
		}
		return func() {}
	})
}

// fillQuota raises etcd's alarm, and then clears it as docs/replicas.md says to.
func fillQuota(tr *trial, _ *replica, _ int) time.Duration {
	ctx := tr.t.Context()
	return tr.withQuorum(func() func() {
		var err error
		for err == nil {
			_, err = tr.root.Put(ctx, "ballast", strings.Repeat("x", 1<<20))
		}
		if !errors.Is(err, rpctypes.ErrNoSpace) {
			tr.t.Fatal(err)
		}
		return func() {
			st.Must(tr.root.Compact(ctx, st.Must(tr.root.Delete(ctx, "ballast"))(tr.t).Header.Revision, clientv3.WithCompactPhysical()))(tr.t)
			// Only the member that was asked is known to have finished compacting.
			for _, address := range tr.etcd.Addresses() {
				st.Eventually(tr.t, "the member's file has shrunk", func() bool {
					st.Must(tr.root.Defragment(ctx, address))(tr.t)
					return st.Must(tr.root.Status(ctx, address))(tr.t).DbSize < etcdQuota/2
				})
			}
			st.Must(tr.root.AlarmDisarm(ctx, &clientv3.AlarmMember{}))(tr.t)
		}
	})
}

// isEmpty reads a commit from etcd. The leader ends an outage of the store with an empty one.
func (tr *trial) isEmpty(epoch, counter uint64) bool {
	found, err := tr.root.Get(tr.t.Context(), fmt.Sprintf("/symmatch/default/commits/%016x/%016x/", epoch, counter), clientv3.WithPrefix())
	if err != nil || len(found.Kvs) != 1 {
		return false
	}
	record, err := store.Decode(found.Kvs[0].Value[1:])
	return err == nil && len(record.Changes) == 0
}

// candidates returns the election's keys, the oldest first.
func (tr *trial) candidates() (line []*mvccpb.KeyValue) {
	st.Eventually(tr.t, "every replica is a candidate", func() bool {
		line = st.Must(tr.root.Get(tr.t.Context(), "/symmatch/default/election/",
			clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend)))(tr.t).Kvs
		return len(line) == len(tr.replicas)
	})
	return line
}

// restartAfterTokensExpire restarts the second in line. The third must keep its place.
func restartAfterTokensExpire(tr *trial, _ *replica, _ int) time.Duration {
	time.Sleep(2 * tokenTTL)
	before := tr.candidates()
	second := tr.replicas[slices.IndexFunc(tr.replicas, func(r *replica) bool { return strings.Contains(string(before[1].Value), r.GRPC) })]
	return tr.withQuorum(func() func() {
		second.kill()
		second.process = start(tr.t, second.args...)
		return func() {
			if after := tr.candidates(); after[1].CreateRevision != before[2].CreateRevision {
				tr.t.Errorf("the candidates were %v, and are %v", before, after)
			}
		}
	})
}
