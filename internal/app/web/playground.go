package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// The pair that the playground starts with. Memory and Hours show a name that falls through to the other ad.
const (
	exampleRequest  = `[Name = "train"; RequestMemory = 16384; Hours = 12; Requirements = other.GPUs >= 1 && Memory >= RequestMemory; Rank = other.Speed]`
	exampleResource = `[Name = "alder"; GPUs = 2; Memory = 65536; Speed = 2.4; MaxHours = 24; Requirements = Hours <= MaxHours]`

	requestPrefix, resourcePrefix = "request-", "resource-"
)

type playgroundPage struct {
	// RequestName and ResourceName are those of the ads in the pool that the drafts started from, or "".
	RequestName, ResourceName string
	Request, Resource         *draft
	Expression                *field
	// InResource is true if the expression is evaluated in the resource.
	InResource bool
	// Result is nil if the expression has a problem.
	Result *pb.EvaluateResponse
	Steps  []traceStep
	// MoreSteps is true if some are left out.
	MoreSteps bool
}

type traceStep struct {
	*pb.EvaluationStep
	Indent int32
	// Scope says which ad has the name.
	Scope badge
}

// openPlayground reads the pair from the address. The expression and its side come from a form.
func (v *visit) openPlayground(form url.Values) (p *playgroundPage, err error) {
	p = &playgroundPage{RequestName: v.query.Get("request"), ResourceName: v.query.Get("resource"), InResource: form.Get("in") == "resource"}
	p.Expression = readField(url.Values{"expression": {cmp.Or(form.Get("expression"), "Requirements")}}, "expression", "Expression", "Requirements")
	if p.Request, err = v.openDraft(pb.Kind_KIND_REQUEST, p.RequestName, requestPrefix, exampleRequest); err != nil {
		return nil, err
	}
	p.Resource, err = v.openDraft(pb.Kind_KIND_RESOURCE, p.ResourceName, resourcePrefix, exampleResource)
	return p, err
}

// openDraft starts from an ad of the pool as its matches see it, or without a name from an example.
func (v *visit) openDraft(kind pb.Kind, name, prefix, example string) (_ *draft, err error) {
	original := classad.MustParse(example)
	if name != "" {
		if _, original, err = v.findRow(kind, name, kind == pb.Kind_KIND_RESOURCE); err != nil {
			return nil, err
		}
	}
	return readDraft(v.query, prefix, original)
}

func (v *visit) playground() (*page, error) {
	p, err := v.openPlayground(v.query)
	if err != nil {
		return nil, err
	}
	return v.answerPlayground(p)
}

func (v *visit) answerPlayground(p *playgroundPage) (_ *page, err error) {
	const mostSteps, deepestIndent = 150, 6
	result := &page{title: "Playground", template: "playground", data: p}
	if p.Expression.Problem != nil {
		result.status = http.StatusBadRequest
		return result, nil
	}
	req := &pb.EvaluateRequest{
		Request: client.EncodeAd(p.Request.ad), Resource: client.EncodeAd(p.Resource.ad),
		Expression: cmp.Or(p.Expression.Text, "Requirements"), Side: pb.Kind_KIND_REQUEST,
	}
	if p.InResource {
		req.Side = pb.Kind_KIND_RESOURCE
	}
	if p.Result, err = v.api.Evaluate(v.ctx, req); err != nil {
		return nil, err
	}
	for _, s := range first(p.Result.Steps, mostSteps) {
		step := traceStep{s, min(s.Depth, deepestIndent), badge{wire.Word(s.Side), "info"}}
		switch s.Side {
		case pb.Kind_KIND_RESOURCE:
			step.Scope.Tone = "good"
		case pb.Kind_KIND_UNSPECIFIED:
			step.Scope = badge{"neither ad", "warn"}
		}
		p.Steps = append(p.Steps, step)
	}
	p.MoreSteps = p.Result.MoreSteps || len(p.Result.Steps) > mostSteps
	return result, nil
}

// servePlaygroundEdit leads from the editors' texts to the address of the edited pair.
func servePlaygroundEdit(w http.ResponseWriter, r *http.Request, v *visit) {
	v.serveEdit(w, r, "playground", func(v *visit, form url.Values) (string, *page, error) {
		p, err := v.openPlayground(form)
		if err != nil {
			return "", nil, err
		}
		p.Request.edit(form)
		p.Resource.edit(form)
		if cmp.Or(p.Request.Problem, p.Resource.Problem, p.Expression.Problem) == nil {
			parameters := slices.Concat(p.Request.parameters(), p.Resource.parameters(), []string{"expression", p.Expression.Text, "in", form.Get("in")})
			return linkWith("playground", v.query, parameters...), nil, nil
		}
		withProblem, err := v.answerPlayground(p)
		return "", withProblem, err
	})
}
