package simulation

import (
	"context"
	"strconv"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/store"
)

// A run is the replicas and the model that one script is played on.
type run struct {
	mode
	ctx        context.Context
	folder     string
	seen       tally
	errors     errorLog
	transcript *transcript

	store            *faultyStore
	leader, follower *replica
	model            *model

	// unanswered is the write whose outcome its caller has yet to learn, or nil.
	unanswered *write
	operations int
	// acknowledged is the latest revision that a caller was given, and compared the latest at which the pool was rebuilt.
	acknowledged uint64
	compared     store.Revision
	// negotiated says, in manual mode, that the current step has asked for a negotiation.
	negotiated bool
}

// A write is a call that changes the pool. It is sent again, with the same operation id, until it is answered.
type write struct {
	// send reports the failure of an item in a batch as refused.
	send func(operation string) (_ *pb.Revision, refused bool, _ error)
	// tookEffect tests the model just after the write's commit.
	tookEffect func() bool

	operation string
	// committedAt is the revision of that commit, or 0, and effective what tookEffect said.
	committedAt uint64
	effective   bool
}

func newRun(ctx context.Context, folder string, m mode, seen tally, log *transcript) *run {
	r := &run{
		ctx: auth.WithCaller(ctx, &auth.Identity{Role: auth.Admin}), folder: folder, mode: m, seen: seen, transcript: log,
		store: &faultyStore{Store: must(store.OpenBolt(folder))}, model: newModel(seen),
	}
	r.leader, r.follower = r.newReplica(), r.newReplica()
	r.leader.lead(ctx)
	synctest.Wait()
	return r
}

func (r *run) newReplica() *replica { return newReplica(r.ctx, r.store, r.mode, r.errors.logger()) }

func (r *run) stop() {
	r.leader.resign()
	_ = r.store.Close() // the file is of no more use
}

// take takes a step, and checks every invariant.
func (r *run) take(s step) {
	r.seen["steps"]++
	r.negotiated = false
	if !s.isFault {
		r.awaitAnswer()
	}
	s.do(r)
	r.readCommits()
	if r.leader.keeper.Failure() != nil {
		return
	}
	view := must(r.leader.feed.View())
	r.model.checkSameAs(view.Pool)
	r.model.checkDeadlines(time.Now())
	settled := !r.manual || r.negotiated
	if settled {
		r.model.checkJobsAreWhole()
		r.model.checkNothingWaits(time.Now())
	}
	if view.Revision != r.compared {
		r.compared = view.Revision
		r.checkRebuilt(view, settled)
	}
}

// readCommits waits until the leader is idle, and shows the model what it has committed.
func (r *run) readCommits() {
	synctest.Wait()
	commits, injected := r.store.takeNews()
	r.seen[injectedFaults] += injected
	r.seen["failed writes"] += injected
	if injected > 0 || r.leader.keeper.Failure() != nil {
		r.model.leasesRestarted = time.Now()
	}
	for _, data := range commits {
		record := must(store.Decode(data))
		r.transcript.addCommit(record)
		r.model.apply(record)
		if w := r.unanswered; len(record.Operations) > 0 {
			nothingLost.require(w != nil && w.committedAt == 0, "commit %v repeats a write", record.Revision)
			w.committedAt, w.effective = record.Revision.Counter, w.tookEffect()
		}
	}
	serverKeepsGoing.require(r.errors.String() == "", "it logged %s", &r.errors)
}

func (r *run) write(w *write) {
	r.operations++
	w.operation, r.unanswered = strconv.Itoa(r.operations), w
	r.send()
}

func (r *run) send() {
	w := r.unanswered
	revision, refused, err := w.send(w.operation)
	r.readCommits()
	switch status.Code(err) {
	case codes.Unavailable:
		return
	case codes.OK:
		nothingLost.require(w.committedAt == revision.Counter, "a write was answered with revision %d, and is in commit %d", revision.Counter, w.committedAt)
		nothingLost.require(refused || w.effective, "commit %d lacks the effect of the write that it answers", w.committedAt)
		r.acknowledged = max(r.acknowledged, revision.Counter)
	case codes.NotFound, codes.InvalidArgument:
		nothingLost.require(w.committedAt == 0, "a write in commit %d was refused: %v", w.committedAt, err)
		refused = true
	default:
		serverKeepsGoing.require(false, "%v", err)
	}
	if refused {
		r.seen["refused writes"]++
	}
	r.unanswered = nil
}

// awaitAnswer lets time pass until the leader takes writes, and has answered the last.
func (r *run) awaitAnswer() {
	for start := time.Now(); r.unanswered != nil || r.leader.keeper.Failure() != nil; {
		serverKeepsGoing.require(time.Since(start) < 5*time.Second, "it has not recovered: %v", r.leader.keeper.Failure())
		r.model.leasesRestarted = time.Now().Add(time.Second)
		time.Sleep(250 * time.Millisecond)
		r.readCommits()
		if r.unanswered != nil {
			r.send()
		}
	}
}

// replaceLeader stops the leader, lets time pass, and has the replica that next returns lead.
func (r *run) replaceLeader(kind string, gap time.Duration, next func() *replica) {
	r.leader.resign()
	time.Sleep(max(gap, r.store.outageLeft()))
	r.leader = next()
	r.leader.lead(r.ctx)
	r.model.leasesRestarted = time.Now()
	r.seen[injectedFaults]++
	r.seen[kind]++
}

// crash loses all that the leader has in memory.
func (r *run) crash(gap time.Duration) {
	r.replaceLeader("crashes", gap, func() *replica {
		r.store.Store = must(store.OpenBolt(must(r.folder, r.store.Close())))
		return r.newReplica()
	})
}

// failOver has the two replicas change places.
func (r *run) failOver(gap time.Duration) {
	r.replaceLeader("failovers", gap, func() *replica {
		next := r.follower
		r.follower = r.leader
		return next
	})
}
