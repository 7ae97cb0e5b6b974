package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/symmatch/symmatch/internal/app/localetcd"
)

// startEtcd returns the address of a real etcd with its default limits.
func startEtcd(t *testing.T, flags ...string) string {
	t.Parallel()
	cluster, err := localetcd.Start(t.Context(), t.TempDir(), 1, append(flags, "--unsafe-no-fsync")...)
	check(t, err)
	t.Cleanup(cluster.Kill)
	return cluster[0].Address
}

func openEtcd(t *testing.T, address, pool string) *Etcd {
	e, err := OpenEtcd(t.Context(), EtcdOptions{Endpoints: []string{address}, Pool: pool, CompactedWithin: time.Hour, Log: slog.Default()})
	check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func clientOf(e *Etcd) *clientv3.Client { return e.members.inUse.Load().client }

func lead(t *testing.T, e *Etcd) *Etcd {
	_, err := e.Campaign(t.Context(), "card")
	check(t, err)
	return e
}

// newPool returns the leader of a pool at revision 1.0.
func newPool(t *testing.T, address string) *Etcd {
	e := lead(t, openEtcd(t, address, "p"))
	check(t, e.Checkpoint(t.Context(), Revision{1, 0}, records("empty")))
	return e
}

func TestEtcdKeepsTheContract(t *testing.T) {
	address := startEtcd(t)
	// A pool whose name starts alike has a leader and a history of its own.
	neighbour := newPool(t, address)
	testContract(t, func() Store { return lead(t, openEtcd(t, address, "p2")) })
	check(t, neighbour.Append(t.Context(), Revision{1, 1}, []byte("own")))
	expect(t, neighbour.Snapshot(t.Context()), "empty")
}

func TestALeaderThatDoesNotKnowItIsDeposedCannotWrite(t *testing.T) {
	address, ctx := startEtcd(t), t.Context()
	e, other := newPool(t, address), openEtcd(t, address, "p")
	check(t, e.Append(ctx, Revision{1, 1}, []byte("one")))
	check(t, e.Checkpoint(ctx, Revision{1, 1}, records("at one")))
	for name, write := range map[string]func() error{
		"Append":     func() error { return e.Append(ctx, Revision{1, 2}, []byte("stale")) },
		"Checkpoint": func() error { return e.Checkpoint(ctx, Revision{1, 1}, records("stale")) },
		"Trim":       func() error { return e.Trim(ctx, 1) },
		"Confirm":    func() error { return e.term.Load().Confirm(ctx) },
	} {
		_, err := clientOf(other).Delete(ctx, lead(t, e).term.Load().key)
		check(t, err)
		if err := write(); !errors.Is(err, ErrNotLeader) {
			t.Errorf("%s: got %v, want ErrNotLeader", name, err)
		}
	}
	if err := other.Append(ctx, Revision{1, 2}, []byte("never led")); !errors.Is(err, ErrNotLeader) {
		t.Errorf("got %v, want ErrNotLeader", err)
	}
	expect(t, other.Commits(ctx, Revision{1, 0}), "one")
	expect(t, other.Snapshot(ctx), "at one")
}

func linkTo(t *testing.T, address string) *localetcd.Link {
	link, err := localetcd.NewLink(address)
	check(t, err)
	t.Cleanup(func() { _ = link.Close() })
	return link
}

func TestACommitWhoseAnswerIsLateHappensOnce(t *testing.T) {
	link := linkTo(t, startEtcd(t))
	e := newPool(t, link.Addr().String())
	time.AfterFunc(firstAttempt*5/4, link.CutAnswers())
	if err := e.Append(t.Context(), Revision{1, 1}, []byte("one")); err != nil && e.term.Load().ctx.Err() == nil {
		t.Errorf("the commit failed though its term lasts: %v", err)
	}
	expect(t, e.Commits(t.Context(), Revision{1, 0}), "one")
}

func TestACommitThatIsGivenUpEndsItsTerm(t *testing.T) {
	link := linkTo(t, startEtcd(t))
	e, mend := newPool(t, link.Addr().String()), link.Cut()
	hurried, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	err := e.Append(hurried, Revision{1, 1}, []byte("one"))
	mend()
	if !errors.Is(err, errInDoubt) {
		t.Fatalf("got %v", err)
	}
	_, err = e.Extent(t.Context())
	check(t, err)
	if line, err := e.line(t.Context()); len(line) > 0 || err != nil {
		t.Errorf("the write could still arrive: the candidates are %v, %v", line, err)
	}
}

func TestAFollowerSeesWholeCommitsAndSurvivesCompaction(t *testing.T) {
	address, ctx := startEtcd(t), t.Context()
	e, follower := newPool(t, address), openEtcd(t, address, "p")
	at := Revision{1, 0}
	var want []string
	commit := func(text string) {
		at, want = at.Next(), append(want, text)
		check(t, e.Append(ctx, at, []byte(text)))
	}
	for i := range 2*pageKeys + 1 {
		commit(fmt.Sprint(i))
	}
	next, stop := iter.Pull2(follower.Follow(ctx, at))
	defer stop()
	commit("first")
	see := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			if got, err, _ := next(); err != nil || string(got) != text {
				t.Fatalf("got %.20q, %v; want %.20q", got, err, text)
			}
		}
	}
	see("first")

	// The follower has read up to here, and its watch will start at a compacted revision.
	commit("second")
	commit("third")
	p, err := e.position(ctx)
	check(t, err)
	_, err = clientOf(e).Compact(ctx, p.asOf)
	check(t, err)
	see("second", "third")

	// A leader died in the middle of a long commit.
	for chunk := range 9 {
		_, err := clientOf(e).Put(ctx, e.commits(1).key(at.Counter+1, chunk), "+unfinished")
		check(t, err)
	}
	for _, text := range []string{strings.Repeat("long", chunkBytes), "short", "", "+"} {
		commit(text)
		see(text)
	}
	expect(t, follower.Commits(ctx, Revision{1, 0}), want...)
}

type lineWriter chan string

func (w lineWriter) Write(line []byte) (int, error) {
	select {
	case w <- string(line):
	default:
	}
	return len(line), nil
}

func TestEtcdThatNeverCompactsIsReported(t *testing.T) {
	address, lines := startEtcd(t), make(lineWriter, 1)
	newPool(t, address)
	e, err := OpenEtcd(t.Context(), EtcdOptions{Endpoints: []string{address}, Pool: "p", Log: slog.New(slog.NewTextHandler(lines, nil))})
	check(t, err)
	defer e.Close()
	if line := <-lines; !strings.Contains(line, "--auto-compaction-retention") {
		t.Errorf("it logged %s", line)
	}
}
