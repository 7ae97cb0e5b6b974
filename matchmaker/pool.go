package matchmaker

import (
	"fmt"
	"iter"

	"github.com/tidwall/btree"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/matchmaker/internal/index"
	"github.com/symmatch/symmatch/matchmaker/internal/share"
)

// A Pool is resources, requests, claims and accounts that are negotiated together.
// It serves one goroutine at a time, even for reading.
type Pool struct {
	config    Config
	resources table[resource]
	requests  table[request]
	claims    btree.Map[ClaimID, *Claim]
	intents   table[intent]
	lastClaim ClaimID
	lastPlace uint64

	// left indexes what is left of each resource. whole indexes each as if it had
	// no claims, and is made only when something asks what could be.
	left, whole *index.Index
	byRow       []*resource // by row of left
	shares      *share.Tree
	limits      *share.Limits
	queue       queue
	timers      *btree.BTreeG[timer]
	draining    int // resources

	agenda     agenda
	supervisor Supervisor
	gangs      map[string][]*gangAd // by the names of their members
	// edits counts the changes made, to tell when an answer is out of date.
	edits int64

	// tick is the time of the matching clock at the last negotiation.
	tick int64
	// injecting says that some ad has read an attribute that the pool gives to requests.
	injecting bool
	// blames are resources found costly, and not yet recorded as set aside.
	blames []index.Blame
	// changes are those of the command in progress.
	changes []Change
}

// New returns an empty pool. Its error is a [*ConfigError].
func New(config Config) (*Pool, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	groups := make([]share.GroupSpec, len(config.Groups))
	for i, g := range config.Groups {
		groups[i] = share.GroupSpec(g)
	}
	accounts := make(map[string]share.Terms, len(config.Accounts))
	for name, terms := range config.Accounts {
		accounts[name] = share.Terms(terms)
	}
	p := &Pool{
		config: config,
		agenda: newAgenda(),
		gangs:  map[string][]*gangAd{},
		left:   index.New(config.PreRank, config.PostRank),
		shares: share.New(config.HalfLife, config.Factor, groups, accounts),
		limits: share.NewLimits(config.Limits),
		timers: btree.NewBTreeGOptions(timer.before, btree.Options{NoLocks: true}),
	}
	p.queue = newQueue(config.Order, p.shares)
	return p, nil
}

// do makes a change as part of the command in progress.
func (p *Pool) do(c Change) {
	p.apply(c)
	p.changes = append(p.changes, c)
}

// done ends a command, and returns its changes.
func (p *Pool) done() []Change {
	changes := p.changes
	p.changes = nil
	return changes
}

func (p *Pool) entry(id ID) *Entry {
	if id.Kind == Resource {
		if r := p.resources.get(id.Name); r != nil {
			return &r.Entry
		}
	} else if r := p.requests.get(id.Name); r != nil && id.Kind == Request {
		return &r.Entry
	}
	return nil
}

func notFound(what fmt.Stringer) error { return fmt.Errorf("%v: %w", what, ErrNotFound) }

// Entry returns an ad as it was advertised.
func (p *Pool) Entry(id ID) (Entry, bool) {
	if e := p.entry(id); e != nil {
		return *e, true
	}
	return Entry{}, false
}

// Remaining returns a resource as expressions see it, less what its claims hold, or nil.
func (p *Pool) Remaining(resource string) *classad.Ad {
	if r := p.resources.get(resource); r != nil {
		return r.ledger.Ad()
	}
	return nil
}

// EntryCount returns how many ads of a kind the pool has.
func (p *Pool) EntryCount(kind Kind) int {
	if kind == Resource {
		return p.resources.len()
	}
	return p.requests.len()
}

// PassedOver counts the ads that negotiation leaves out, as they are busy in the
// HTCondor pool that they came from: resources whose State is Claimed, Matched,
// Preempting or Drained, and requests whose JobStatus is present and not 1.
func (p *Pool) PassedOver() (resources, requests int) {
	for _, r := range p.resources.byName {
		if r.passedOver {
			resources++
		}
	}
	for _, r := range p.requests.byName {
		if r.passedOver {
			requests++
		}
	}
	return resources, requests
}

// Entries yields the ads of a kind whose names come after one, in order. The pool
// must not be changed meanwhile.
func (p *Pool) Entries(kind Kind, after string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if kind == Resource {
			p.resources.after(after)(func(r *resource) bool { return yield(r.Entry) })
		} else {
			p.requests.after(after)(func(r *request) bool { return yield(r.Entry) })
		}
	}
}
