package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
)

var identities = []string{"admin: admin", "ci: scheduler", "ada: advertiser", "bob: advertiser", "rita: reader"}

func signIn(t *testing.T, s *server, identity, view string) *tab {
	t.Helper()
	b := newTab(t, s.site())
	b.open(view)
	b.submit("[name=token]", tokenOf(identity))
	b.sees("#identity", identity)
	return b
}

func TestSignInAndOut(t *testing.T) {
	s := startServer(t, identities...)
	b := newTab(t, s.site())
	b.open("resources?where=Cordoned")
	b.submit("[name=token]", "a-token-that-no-one-has")
	b.sees("#problem", "not known")
	b.inspect("sign-in")
	b.submit("[name=token]", tokenOf("rita"))
	b.await(`location.href == %s && document.cookie == "" && !document.documentElement.outerHTML.includes(%s)`, s.site()+"resources?where=Cordoned", tokenOf("rita"))
	b.follow(".session button")
	b.sees("h1", "Sign in")

	// An open page closes when its token is taken away.
	b.submit("[name=token]", tokenOf("rita"))
	b.sees("#connection", "Live")
	s.configure("admin: admin")
	s.run("config", "reload")
	b.sees("#problem", "no longer accepted")
}

func TestRoles(t *testing.T) {
	s := startServer(t, identities...)
	for identity, c := range map[string]struct {
		owner string
		may   bool
	}{"rita": {"ada", false}, "bob": {"ada", false}, "ada": {"ada", true}, "ci": {"ci", true}, "admin": {"ada", true}} {
		t.Run(identity, func(t *testing.T) {
			machine, job := "machine-for-"+identity, "job-for-"+identity
			s.advertise(c.owner, "resources", fmt.Sprintf(`[Name = %q; Requirements = true]`, machine))
			s.advertise(c.owner, "requests", fmt.Sprintf(`[Name = %q; Requirements = other.Name == %q]`, job, machine))
			b := signIn(t, s, identity, "resource?name="+machine)
			b.sees("#claims", job)
			if offered := b.count("#cordon, #withdraw, .release"); c.may && offered != 3 || !c.may && offered != 0 {
				t.Fatalf("it is offered %d actions", offered)
			}
			if !c.may {
				// The API refuses, whatever the page offers.
				b.leave(func() {
					eval[bool](b, `{ const f = document.querySelector(".session form"); f.action = %s; f.submit(); true }`, "withdraw?kind=resource&name="+machine)
				})
				b.sees("h1", "Not allowed")
				b.open("request?name=" + job)
				b.sees("#claims", machine)
				return
			}
			b.follow("#withdraw")
			b.sees("main", "That ends its 1 claim")
			b.followText("Cancel")
			b.follow("#cordon")
			b.follow("#confirm")
			b.sees("#notice", "cordoned")
			b.follow("#uncordon")
			b.follow("#confirm")
			b.sees("h1", "in use")
			b.follow(".release")
			b.sees("main", "The claim of "+job)
			b.follow("#confirm")
			b.sees("h1", "idle")
			b.follow("#withdraw")
			b.follow("#confirm")
			if left := s.run("query"); strings.Contains(left, machine) {
				t.Errorf("the pool still has %s", left)
			}
		})
	}
}

func TestAFormOnAnotherSiteChangesNothing(t *testing.T) {
	s := startServer(t, identities...)
	s.advertise("admin", "resources", `[Name = "alder"; Requirements = true]`)
	// Another port of the same host is the hard case, as the browser sends the cookie.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!DOCTYPE html><form method="post" action="%swithdraw?kind=resource&amp;name=alder"><button>Go</button></form>`, s.site())
	}))
	defer other.Close()
	b := signIn(t, s, "admin", "")
	b.do(chromedp.Navigate(other.URL))
	b.follow("button")
	b.sees("body", "Another site sent this form")
	b.open("resource?name=alder")
	b.sees("h1", "alder")
}

func TestLosingTheServer(t *testing.T) {
	s := startServer(t, identities...)
	b := signIn(t, s, "rita", "resources")
	eval[bool](b, `window.neverReloaded = true`)
	for name, outage := range map[string]struct{ begin, end func() }{
		"stopped": {func() { s.stop(syscall.SIGTERM) }, s.start},
		"killed":  {func() { s.stop(os.Kill) }, s.start},
		"frozen":  {func() { check(t, s.cmd.Process.Signal(syscall.SIGSTOP)) }, func() { check(t, s.cmd.Process.Signal(syscall.SIGCONT)) }},
	} {
		b.sees("#connection", "Live")
		func() {
			outage.begin()
			defer outage.end()
			b.sees("#lost", "The server is lost")
			b.inspect("lost")
		}()
		s.advertise("admin", "resources", fmt.Sprintf(`[Name = "after-%s"; Requirements = true]`, name))
		b.sees("td", "after-"+name)
		b.await(`window.neverReloaded && document.querySelector("#lost").hidden`)
	}
}

func TestPageOfARemoteServer(t *testing.T) {
	s := startServer(t, identities...)
	t.Setenv("SYMMATCH_TOKEN", tokenOf("rita"))
	b := newTab(t, startUI(t, "--server", s.GRPC))
	b.open("resources")
	b.sees("#identity", "rita")
	s.advertise("admin", "resources", `[Name = "alder"; Requirements = true]`)
	b.sees("td", "alder")
}
