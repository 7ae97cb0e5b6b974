package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/lang/pairing"
	"github.com/symmatch/symmatch/matchmaker/internal/placement"
	"github.com/symmatch/symmatch/matchmaker/internal/state"
)

// An Answer is an [Analysis] of an ad in a pool, with the verdict that sums it up.
// Package matchmaker describes the fields.
type Answer struct {
	Analysis
	Verdict        string
	Matches, Total int
	Waits          placement.Reason
	ExpectedStart  time.Time
}

func answerFor(c Case) Answer {
	a := Explain(c)
	return Answer{Analysis: a, Matches: len(a.Matching), Total: len(c.Others)}
}

func (a *Answer) say(format string, args ...any) {
	a.Verdict = strings.TrimSpace(a.Verdict + " " + fmt.Sprintf(format, args...))
}

// sayCount opens the verdict. The ads opposite are called by the noun.
func (a *Answer) sayCount(name, noun string) {
	switch name = Label(name); {
	case a.Total == 0:
		a.say("%s has no %ss to match.", name, noun)
	case a.Total == 1 && a.Matches == 0:
		a.say("%s does not match the only %s.", name, noun)
	case a.Matches == 0:
		a.say("%s matches none of the %d %ss.", name, a.Total, noun)
	default:
		a.say("%s matches %d of %s.", name, a.Matches, Counted(a.Total, noun))
	}
	if a.Examined < a.Total {
		a.say("There was time to examine only %d of them.", a.Examined)
	}
}

// sayPassedOver opens the verdict on a job that HTCondor would not negotiate for, whatever it matches.
func (a *Answer) sayPassedOver(r *state.Request) {
	if r.PassedOver && r.Claim == 0 {
		a.Waits = placement.Reason{Kind: placement.NotIdle, Detail: r.WhyPassedOver()}
		a.say("%s gets no resource, as %s.", Label(r.Name), Sentence(a.Waits.Detail))
	}
}

func (a *Answer) sayCause() {
	if len(a.Causes) > 0 {
		a.say("%s", a.Causes[0].Summary)
	}
	a.say("%s", a.Stale)
}

func (a *Answer) sayClaim(p *placement.Planner, r *state.Request) {
	if r.Job != nil {
		a.sayProgress(p, r)
		return
	}
	a.say("It has a claim on %s.", Label(p.State.Claim(r.Claim).Resource))
}

// sayStart adds when a waiting request can be expected to start, if durations tell.
func (a *Answer) sayStart(p *placement.Planner, r *state.Request) {
	start, reserved := p.ExpectedStart(r)
	a.ExpectedStart = start
	if !start.IsZero() && !reserved {
		a.say("It could start at %s, if no other request goes first.", start.UTC().Format(time.RFC3339))
	}
}

func pairOf(p *placement.Planner, request, resource *classad.Ad) *pairing.Context {
	c := pairing.New()
	c.Bind(request, resource)
	c.Now = p.Now.Unix()
	return c
}

// LintRequest is [Lint] for a request beside a pool's resources.
func LintRequest(p *placement.Planner, ad *classad.Ad) []Finding {
	return Lint(requestCase(p, ad, matchable(p, func(*state.Resource) bool { return true })))
}

// LintResource is [Lint] for a resource beside a pool's waiting requests.
func LintResource(p *placement.Planner, ad *classad.Ad) []Finding { return Lint(resourceCase(p, ad)) }
