package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
)

// Each worker has one request at a time, for one Cpu of one resource.
const workers = 12

// A step is an operation on the requests for one resource, with its outcome.
type step struct {
	verb     string
	resource string
	worker   int
	request  string
	claim    uint64   // what was granted, renewed or released; 0 for none
	claims   []uint64 // what was listed
}

// books are the model's state for one resource.
type books struct {
	requests  [workers]string
	claims    [workers]uint64
	lastClaim uint64
}

func (b books) live() []uint64 {
	return slices.DeleteFunc(slices.Sorted(slices.Values(b.claims[:])), func(id uint64) bool { return id == 0 })
}

// take says whether one server could have made the step, and what it would then hold.
func (b books) take(s step) (bool, books) {
	request, claim := &b.requests[s.worker], &b.claims[s.worker]
	ok := *request == s.request
	switch s.verb {
	case "advertise":
		ok, *request = *request == "", s.request
	case "grant":
		ok = ok && *claim == 0 && s.claim > b.lastClaim && float64(len(b.live())) < capacities[s.resource]
		*claim, b.lastClaim = s.claim, s.claim
	case "renew":
		ok = ok && *claim == s.claim
	case "release":
		ok, *request, *claim = ok && *claim == s.claim, "", 0
	case "withdraw":
		*request, *claim = "", 0
	case "list":
		ok = slices.Equal(b.live(), s.claims)
	}
	return ok, b
}

var model = porcupine.Model{
	Init: func() any { return books{} },
	Step: func(state, input, _ any) (bool, any) { return state.(books).take(input.(step)) },
	Partition: func(all []porcupine.Operation) [][]porcupine.Operation {
		parts := map[string][]porcupine.Operation{}
		for _, op := range all {
			resource := op.Input.(step).resource
			parts[resource] = append(parts[resource], op)
		}
		return slices.Collect(maps.Values(parts))
	},
}

// A history is what the clients did and saw.
type history struct {
	mu    sync.Mutex
	start time.Time
	ops   []porcupine.Operation
	// advertised has each request's first operation.
	advertised map[string]porcupine.Operation
	granted    map[string]bool
	// acknowledged has the revision of each write, under the witness's word for it.
	acknowledged map[string]uint64
}

func newHistory() *history {
	return &history{start: time.Now(), advertised: map[string]porcupine.Operation{}, granted: map[string]bool{}, acknowledged: map[string]uint64{}}
}

func (h *history) now() int64 { return int64(time.Since(h.start)) }

// begin notes that a step is sent. What it returns notes the outcome.
func (h *history) begin(s step) func(step) {
	op := porcupine.Operation{Input: s, Call: h.now()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.verb == "advertise" {
		h.advertised[s.request] = op
	}
	return func(s step) {
		op.Input, op.Return = s, h.now()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.ops = append(h.ops, op)
	}
}

func (h *history) acknowledge(what string, at *pb.Revision) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.acknowledged[what] = at.GetCounter()
}

// sight takes any claim that anyone has been shown. It was granted between the sending
// of its request and its first sighting.
func (h *history) sight(c *pb.Claim) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if key := fmt.Sprint(c.Id, " ", c.Request, " ", c.Resource); !h.granted[key] {
		h.granted[key] = true
		op := h.advertised[c.Request]
		op.Input, op.Return = step{verb: "grant", resource: c.Resource, worker: op.Input.(step).worker, request: c.Request, claim: c.Id}, h.now()
		h.ops = append(h.ops, op)
	}
}

// save writes the operations in the order that they were sent, and returns the file's name.
func (h *history) save(t testing.TB) string {
	var text bytes.Buffer
	for _, op := range slices.SortedFunc(slices.Values(h.ops), func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) }) {
		fmt.Fprintf(&text, "%d %d %+v\n", op.Call, op.Return, op.Input)
	}
	file := filepath.Join(t.ArtifactDir(), "operations.txt")
	check(t, os.WriteFile(file, text.Bytes(), 0o600))
	return file
}

func TestTheModelRefusesWhatOneServerCannotDo(t *testing.T) {
	a, b := step{resource: "single", request: "a"}, step{resource: "single", request: "b", worker: 1}
	do := func(s step, verb string, claim uint64) step {
		s.verb, s.claim = verb, claim
		return s
	}
	for name, last := range map[string]step{
		"":                       do(a, "release", 1),
		"capacity granted twice": do(b, "grant", 2),
		"a lost claim":           do(a, "renew", 0),
		"a stale list":           do(a, "list", 0),
	} {
		var ops []porcupine.Operation
		for i, s := range []step{do(a, "advertise", 0), do(b, "advertise", 0), do(a, "grant", 1), last} {
			ops = append(ops, porcupine.Operation{Input: s, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		if accepted := porcupine.CheckOperations(model, ops); accepted != (name == "") {
			t.Errorf("%q: accepted is %v", name, accepted)
		}
	}
}
