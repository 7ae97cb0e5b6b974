package simulation

import (
	"reflect"
	"slices"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/policy"
	"github.com/symmatch/symmatch/internal/app/store"
	"github.com/symmatch/symmatch/matchmaker"
)

// A model is a pool as the commits describe it. It keeps no totals, and works each out when it is needed.
type model struct {
	seen   tally
	policy matchmaker.Config

	entries      map[matchmaker.ID]*entry
	claims       []*matchmaker.Claim // in order
	lastClaim    matchmaker.ClaimID
	holds        []matchmaker.Held
	reservations map[string]matchmaker.Reservation
	backOffs     []matchmaker.BackedOff
	overrides    map[string]matchmaker.Override
	ceilings     map[string]float64
	intents      map[string]*intent

	// finished holds the requests that the latest commit removed as done.
	finished map[matchmaker.ID]bool
	// preempting holds the requests that have held a resource for preemption during that commit.
	preempting []string
	// overdue holds the requests and gangs that have started during that commit, later than they had reserved.
	overdue []string
	// starting holds the requests whose new claims have yet to be checked together.
	starting []string

	// A write that names an ad may renew its lease even if it fails, and a fault may renew all.
	mayHaveRenewed  map[matchmaker.ID]time.Time
	leasesRestarted time.Time
}

type entry struct {
	ad       *classad.Ad
	cordoned bool
	ttl      time.Duration
	renewed  time.Time
	// done holds the parts of a job that will not run again.
	done []int
}

type intent struct {
	ads    []*classad.Ad // the gang's ad, and then its members
	status matchmaker.IntentStatus
}

func newModel(seen tally) *model {
	return &model{
		seen: seen, entries: map[matchmaker.ID]*entry{}, reservations: map[string]matchmaker.Reservation{}, overrides: map[string]matchmaker.Override{},
		ceilings: map[string]float64{}, intents: map[string]*intent{}, finished: map[matchmaker.ID]bool{}, mayHaveRenewed: map[matchmaker.ID]time.Time{},
	}
}

func resourceID(name string) matchmaker.ID {
	return matchmaker.ID{Kind: matchmaker.Resource, Name: name}
}
func requestID(name string) matchmaker.ID { return matchmaker.ID{Kind: matchmaker.Request, Name: name} }

func (m *model) resource(name string) *classad.Ad { return m.entries[resourceID(name)].ad }
func (m *model) request(name string) *classad.Ad  { return m.entries[requestID(name)].ad }

func (m *model) names(kind matchmaker.Kind) (names []string) {
	for id := range m.entries {
		if id.Kind == kind {
			names = append(names, id.Name)
		}
	}
	slices.Sort(names)
	return names
}

func where[T any](items []T, test func(T) bool) (chosen []T) {
	for _, item := range items {
		if test(item) {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

func (m *model) claim(id matchmaker.ClaimID) *matchmaker.Claim {
	if i := slices.IndexFunc(m.claims, func(c *matchmaker.Claim) bool { return c.ID == id }); i >= 0 {
		return m.claims[i]
	}
	return nil
}

func (m *model) claimsOf(request string) []*matchmaker.Claim {
	return where(m.claims, func(c *matchmaker.Claim) bool { return c.Request == request })
}

func (m *model) claimsOn(resource string) []*matchmaker.Claim {
	return where(m.claims, func(c *matchmaker.Claim) bool { return c.Resource == resource })
}

// apply makes the changes of a commit, and checks each against the pool before it.
func (m *model) apply(r *store.Record) {
	clear(m.finished)
	m.preempting, m.overdue = nil, nil
	for _, h := range m.holds {
		m.notePreempting(h)
	}
	if r.Policy != nil {
		config, _, err := policy.Parse(r.Policy.Text)
		m.policy = must(config, err)
		for _, c := range m.claims {
			c.Weight = m.weigh(c)
		}
		m.seen["policies"]++
	}
	for _, change := range r.Changes {
		m.seen[reflect.TypeOf(change.What).Name()]++
		switch c := change.What.(type) {
		case matchmaker.Advertised:
			m.advertised(c)
		case matchmaker.Patched:
			e := m.entries[c.ID]
			e.ad = e.ad.With(c.Set...)
			m.endBackOffs(c.ID)
		case matchmaker.Removed:
			nothingLost.require(c.Cause != matchmaker.CauseWithdrawn || len(r.Operations) > 0 || isIntentMember(c.ID.Name), "no one withdrew the %v", c.ID)
			m.removed(c)
		case matchmaker.Cordoned:
			m.entries[resourceID(c.Resource)].cordoned = c.On
		case matchmaker.Overridden:
			m.overrides[c.Override.Resource] = c.Override
		case matchmaker.Granted:
			m.granted(&c.Claim)
		case matchmaker.Accepted:
			m.claim(c.Claim).AcceptBy = time.Time{}
		case matchmaker.Preempted:
			m.claim(c.Claim).EndsAt, m.claim(c.Claim).PreemptedFor = c.EndsAt, c.For
		case matchmaker.Ended:
			m.checkStartedWhole()
			m.ended(c)
		case matchmaker.BackedOff:
			m.backOffs = append(m.backOffs, c)
		case matchmaker.Held:
			m.held(c)
		case matchmaker.Reserved:
			m.reserved(c.Reservation)
		case matchmaker.AccountSet:
			m.ceilings[c.Name] = c.Terms.Ceiling
		case matchmaker.IntentApplied:
			if m.intents[c.Intent.Name] == nil {
				m.intents[c.Intent.Name] = &intent{}
			}
			m.intents[c.Intent.Name].ads = c.Intent.Gang.Ads()
		case matchmaker.IntentRepaired:
			m.intents[c.Intent].status = c.Status
			m.seen["intents "+c.Status.State.String()]++
		case matchmaker.IntentDeleted:
			delete(m.intents, c.Intent)
		default:
			serverKeepsGoing.require(false, "the model does not expect %#v", c)
		}
	}
	m.checkStartedWhole()
}

func (m *model) advertised(c matchmaker.Advertised) {
	e := m.entries[c.Entry.ID]
	if e == nil {
		e = &entry{}
		m.entries[c.Entry.ID] = e
	} else if !e.ad.Equal(c.Entry.Ad) {
		m.endBackOffs(c.Entry.ID)
	}
	e.ad, e.cordoned, e.ttl, e.renewed = c.Entry.Ad, c.Entry.Cordoned, c.Entry.TTL, c.At
}

func (m *model) endBackOffs(id matchmaker.ID) {
	m.backOffs = slices.DeleteFunc(m.backOffs, func(b matchmaker.BackedOff) bool { return id == requestID(b.Request) || id == resourceID(b.Resource) })
}

func (m *model) removed(c matchmaker.Removed) {
	// A member leaves with its gang's ad or its provider, whatever its own lease.
	if e := m.entries[c.ID]; c.Cause == matchmaker.CauseExpired && m.gangOf(c.ID.Name) == nil {
		deadlinesKept.require(e.ttl > 0 && !c.At.Before(e.renewed.Add(e.ttl)), "the %v expired %v into a lease of %v", c.ID, c.At.Sub(e.renewed), e.ttl)
	}
	if c.ID.Kind == matchmaker.Resource && c.Cause == matchmaker.CauseWithdrawn {
		delete(m.overrides, c.ID.Name)
	}
	m.finished[c.ID] = c.Cause == matchmaker.CauseDone
	m.endBackOffs(c.ID)
	m.endReservations(c.ID)
	delete(m.entries, c.ID)
}

// endReservations ends those that involve an ad.
func (m *model) endReservations(id matchmaker.ID) {
	for owner, v := range m.reservations {
		involves := func(c matchmaker.Claim) bool { return id == requestID(c.Request) || id == resourceID(c.Resource) }
		if id == requestID(owner) || slices.ContainsFunc(v.Claims, involves) {
			delete(m.reservations, owner)
		}
	}
}

func (m *model) reserved(v matchmaker.Reservation) {
	m.reservations[v.Request] = v
	if len(v.Claims) == 0 {
		delete(m.reservations, v.Request)
	}
}

func (m *model) held(h matchmaker.Held) {
	m.holds = slices.DeleteFunc(m.holds, func(old matchmaker.Held) bool {
		shared := h.Weight != 0 && old.Weight > 0 && old.Request != h.Request
		return old.Resource == h.Resource && !shared
	})
	if h.Request != "" && h.Weight >= 0 {
		m.holds = append(m.holds, h)
	}
	if h.Weight < 0 {
		m.seen["shared holds"]++
	}
	m.notePreempting(h)
}

func (m *model) notePreempting(h matchmaker.Held) {
	if h.Weight > 0 {
		m.preempting = append(m.preempting, h.Request)
	}
}

func (m *model) granted(c *matchmaker.Claim) {
	for _, owner := range m.ownersOf(c) {
		if v, reserved := m.reservations[owner]; reserved && v.Start.Before(c.Granted) {
			m.overdue = append(m.overdue, owner)
		}
	}
	m.checkGrant(c)
	m.claims, m.lastClaim, m.starting = append(m.claims, c), c.ID, append(m.starting, c.Request)
	m.endReservations(requestID(c.Request))
}

func (m *model) ended(end matchmaker.Ended) {
	c := m.claim(end.Claim)
	m.seen["ended as "+end.Cause.String()]++
	if end.Cause == matchmaker.CausePreempted || end.Cause == matchmaker.CauseOverran {
		deadlinesKept.require(!c.EndsAt.IsZero() && !end.At.Before(c.EndsAt), "%v ended as %v before its notice was over", c.ID, end.Cause)
	}
	m.claims = slices.DeleteFunc(m.claims, func(other *matchmaker.Claim) bool { return other == c })
	e := m.entries[requestID(c.Request)]
	if end.Cause == matchmaker.CauseDone || end.Cause == matchmaker.CauseOverran {
		e.done = append(e.done, partOf(c))
	}
	if s := shapeOf(e.ad); s.tasks == 0 && len(m.claimsOf(c.Request)) == 0 {
		e.done = nil // it leaves, or starts again from the beginning
	}
}

// checkSameAs compares the model with the pool that callers see.
func (m *model) checkSameAs(pool *matchmaker.View) {
	for id, e := range m.entries {
		got, ok := pool.Entry(id)
		nothingLost.require(ok && got.Ad.Equal(e.ad) && got.Cordoned == e.cordoned, "the %v is %v, and was committed as %v", id, got.Ad, e.ad)
	}
	for _, c := range m.claims {
		got, _ := pool.Claim(c.ID)
		have, want := appendValue(nil, reflect.ValueOf(got)), appendValue(nil, reflect.ValueOf(c))
		nothingLost.require(slices.Equal(have, want), "the pool has %s, and %s was committed", have, want)
	}
	have := [...]int{pool.EntryCount(matchmaker.Resource) + pool.EntryCount(matchmaker.Request), pool.ClaimCount(), len(pool.Reservations())}
	want := [...]int{len(m.entries), len(m.claims), len(m.reservations)}
	nothingLost.require(have == want, "the pool has %v ads, claims and reservations, and %v were committed", have, want)
}

// checkDeadlines fails if something has outlasted its lease, its notice or its time to be accepted.
func (m *model) checkDeadlines(now time.Time) {
	for id, e := range m.entries {
		since := slices.MaxFunc([]time.Time{e.renewed, m.mayHaveRenewed[id], m.leasesRestarted}, time.Time.Compare)
		deadlinesKept.require(e.ttl == 0 || now.Sub(since) < e.ttl, "the %v has outlasted its lease", id)
	}
	for _, c := range m.claims {
		for _, deadline := range []time.Time{c.EndsAt, c.AcceptBy} {
			deadlinesKept.require(deadline.IsZero() || now.Before(deadline), "%v has outlasted its deadline by %v", c.ID, now.Sub(deadline))
		}
	}
}
