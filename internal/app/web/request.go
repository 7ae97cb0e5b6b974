package web

import (
	"net/http"
	"net/url"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
)

// newRequest is what the editor starts with, for a request that is not in the pool.
const newRequest = `[RequestCpus = 1; Requirements = other.Cpus >= RequestCpus; Rank = other.Cpus]`

type requestPage struct {
	Now  time.Time
	Name string
	// Row is nil for a new request.
	Row       *pb.Row
	State     badge
	MayChange bool
	Draft     *draft
	// Edited is true if the results are about the draft, and not about a request in the pool.
	Edited      bool
	Explanation explanation
	Suggestions []suggestion
	Candidates  []candidate
	// MatchesBefore is the number of matches without the edits.
	MatchesBefore  int32
	Claims         claimTable
	History        historyTable
	PlaygroundLink string
}

type suggestion struct {
	*pb.Suggestion
	Link string
}

type candidate struct {
	*pb.Candidate
	PlaygroundLink string
}

type departedPage struct {
	Name    string
	History historyTable
}

// openRequest returns the page's request with the edits in the address, and no results yet.
func (v *visit) openRequest() (p *requestPage, err error) {
	p = &requestPage{Now: v.now, Name: v.query.Get("name")}
	original := classad.MustParse(newRequest)
	if p.Name != "" {
		if p.Row, original, err = v.findRow(pb.Kind_KIND_REQUEST, p.Name, false); err != nil {
			return nil, err
		}
		p.MayChange = v.mayChange(p.Row.Entry.Owner)
	}
	p.Draft, err = readDraft(v.query, "", original)
	return p, err
}

func (v *visit) request() (*page, error) {
	p, err := v.openRequest()
	if status.Code(err) == codes.NotFound {
		return v.departed(err)
	} else if err != nil {
		return nil, err
	}
	return v.answerRequest(p)
}

// departed says how a request ended. If the history does not have it, it returns the error.
func (v *visit) departed(notFound error) (*page, error) {
	name := v.query.Get("name")
	ended, err := v.recentHistory(&pb.ListHistoryRequest{Request: name})
	if err != nil {
		return nil, err
	} else if len(ended) == 0 {
		return nil, notFound
	}
	return &page{title: label(name), template: "departed", data: departedPage{name, v.historyTable(ended)}}, nil
}

func (v *visit) answerRequest(p *requestPage) (*page, error) {
	const mostSuggestions = 6
	p.Edited = p.Row == nil || len(p.Draft.Changes()) > 0
	question, trial := &pb.ExplainRequest{Request: p.Name}, &pb.MatchRequest{Limit: 8}
	if p.Edited {
		question.Ad = client.EncodeAd(p.Draft.ad)
		trial.Ads = []*pb.Ad{question.Ad}
	}
	if p.Row != nil {
		trial.Requests = []string{p.Name}
	}
	explained, err := v.api.Explain(v.ctx, question)
	if err != nil {
		return nil, err
	}
	matched, err := v.api.Match(v.ctx, trial)
	if err != nil {
		return nil, err
	}
	p.Explanation, p.MatchesBefore = explanationOf(explained.Explanation, pb.Kind_KIND_REQUEST), matched.Results[len(matched.Results)-1].Count
	for _, s := range first(explained.Explanation.Suggestions, mostSuggestions) {
		if set, err := client.DecodeAd(s.Set); err == nil {
			followed := p.Draft.changedTo(p.Draft.ad.With(attributesOf(set)...))
			p.Suggestions = append(p.Suggestions, suggestion{s, linkWith("request", v.query, followed.parameters()...)})
		}
	}
	// The playground starts a new request from another example, so it is given the whole ad.
	inPlayground := &draft{prefix: requestPrefix, original: p.Draft.original, ad: p.Draft.ad}
	if p.Row == nil {
		inPlayground.original = classad.MustParse(exampleRequest)
	}
	playground := func(resource string) string {
		return link("playground", append(inPlayground.parameters(), "request", p.Name, "resource", resource)...)
	}
	p.PlaygroundLink = playground("")
	for _, c := range matched.Results[0].Candidates {
		p.Candidates = append(p.Candidates, candidate{c, playground(c.Resource)})
	}
	result := &page{title: "Try a request", template: "request", data: p}
	if p.Row == nil {
		return result, nil
	}
	result.title, p.State = label(p.Name), requestState(p.Row.Claims, explained.Explanation.Reason)
	if p.Row.Claims == 0 && explained.Explanation.Reason == nil && explained.Explanation.Matches == 0 {
		p.State = requestState(0, &pb.Reason{Kind: pb.Reason_KIND_NO_MATCH})
	}
	if _, p.Claims, err = v.claimsOf(p.Row); err != nil {
		return nil, err
	}
	ended, err := v.recentHistory(&pb.ListHistoryRequest{Request: p.Name})
	p.History = v.historyTable(ended)
	return result, err
}

// serveRequestEdit leads from the editor's text to the address of the edited request.
func serveRequestEdit(w http.ResponseWriter, r *http.Request, v *visit) {
	v.serveEdit(w, r, "requests", func(v *visit, form url.Values) (string, *page, error) {
		p, err := v.openRequest()
		if err != nil {
			return "", nil, err
		}
		p.Draft.edit(form)
		if p.Draft.Problem == nil {
			return linkWith("request", v.query, p.Draft.parameters()...), nil, nil
		}
		withProblem, err := v.answerRequest(p)
		return "", withProblem, err
	})
}

// serveEdit answers a form of editors. It is given the address to go to, or else the page that shows the form's problems.
func (v *visit) serveEdit(w http.ResponseWriter, r *http.Request, section string, read func(*visit, url.Values) (string, *page, error)) {
	var address string
	p := v.ask(func(v *visit) (p *page, err error) {
		if address, p, err = read(v, r.PostForm); p != nil {
			p.status = http.StatusUnprocessableEntity
		}
		return p, err
	})
	if p == nil {
		http.Redirect(w, r, address, http.StatusSeeOther)
		return
	}
	v.send(w, r, section, p)
}
