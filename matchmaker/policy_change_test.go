package matchmaker_test

import (
	"testing"
	"time"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func TestGangLosesItsReservationWithTheDurations(t *testing.T) {
	p := newPool(t, easy(1))
	p.many(mm.Resource, "n", 2, "")
	p.request("running", "Runtime = 100")
	p.gangWanting("pair", 2, "Runtime = 10")
	p.wantGranted("running:n000")
	p.wantReservations("pair@100")
	p.must(p.Configure(p.now, mm.Config{Order: mm.OrderInput}))
	p.settle()
	p.wantReservations("")
}

func TestReservationIsWeighedAgain(t *testing.T) {
	config := easy(1)
	p := newPool(t, config)
	p.resource("n", tenCores)
	p.timedRequest("running", 5, 100)
	p.timedRequest("wide", 8, 50)
	p.wantGranted("running:n")
	config.Weight = classad.MustParseExpr("Cpus * 10")
	p.must(p.Configure(p.now, config))
	equal(t, p.Reservations()[0].Claims[0].Weight, 80)
}

func TestTurningReclaimOffTakesBackItsNotices(t *testing.T) {
	config := lendingConfig(map[string]float64{"owner": 8, "guest": 0})
	p := newPool(t, config)
	p.resource("node", eightGPUNode)
	p.request("borrower", wantingGPUs("guest", 8))
	p.wantGranted("borrower:node")
	p.request("lender", wantingGPUs("owner", 8))
	p.settle()
	equal(t, p.claimOf("borrower").PreemptedFor, "lender")
	config.Preemption.Reclaim = false
	p.must(p.Configure(p.now, config))
	p.settleAfter(time.Hour)
	equal(t, p.claimOf("borrower").PreemptedFor, "")
}

func TestReservationKeepsItsPartOfAResourceQuota(t *testing.T) {
	config := easy(1)
	config.Groups, config.Quotas = []mm.Group{{Name: "lab"}}, map[string]map[string]float64{"lab": {"GPUs": 8}}
	p := newPool(t, config)
	p.resource("big", eightGPUNode+"; Big = true")
	p.resource("small", eightGPUNode+"; Big = false")
	p.request("running", "RequestGPUs = 8; Runtime = 100; Requirements = other.Big")
	p.request("first", wantingGPUs("lab", 8)+"; Runtime = 10; Requirements = other.Big")
	p.request("long", wantingGPUs("lab", 1)+"; Runtime = 200")
	p.request("short", wantingGPUs("lab", 1)+"; Runtime = 50")
	p.wantGranted("running:big short:small")
}
