package matchmaker_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/classad"
	mm "github.com/symmatch/symmatch/matchmaker"
)

func TestMemberIsReadAsWritten(t *testing.T) {
	for _, c := range []struct {
		request, resource string
		matches           bool
	}{
		{`my = [A = false]; A = true && true; Requirements = my.A`, ``, false},
		{`my = [A = true]; A = true && false; Requirements = my.A`, ``, true},
		{`Requirements = 1 + 1`, `Requirements = other.Requirements =?= 2`, true},
		{`A = 1 > 0 && other.X; Requirements = A; Text = unparse(Requirements)`, `X = true; Requirements = other.Text == "A"`, true},
		{`Requirements = other.X && Requirements`, `X = true`, false},
		{`Requirements = eval(strcat("other.", "X"))`, `X = true`, true},
	} {
		p := newPool(t, mm.Config{})
		p.resource("slot", c.resource)
		request := simple("job", c.request)
		g, err := mm.NewGang(request)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Resolve(p.now, g, mm.Search{}).Outcome == mm.OutcomeSatisfied; got != c.matches {
			t.Errorf("[%s] on [%s]: satisfied is %v", c.request, c.resource, got)
		}
	}
}

func TestPolicyFollowsMyOnlyWhileItMeansTheAd(t *testing.T) {
	p := newPool(t, mm.Config{})
	const policy = `Start = other.X > 0 && other.X < 9; Requirements = my.Start`
	p.resource("plain", policy)
	p.resource("shadowed", policy+`; my = [Start = false]`)
	p.resource("patched", policy)
	p.request("job", "X = 1; Rank = other.Name != \"plain\"")
	p.resource("patched", policy+`; my = [Start = false]`)
	p.wantGranted("job:plain")
}

func TestGangInEval(t *testing.T) {
	p := newPool(t, mm.Config{})
	p.resource("r1", `Rack = "a"`)
	p.resource("r2", `Rack = "b"; Gang = [a = [Rack = "b"]]; Text = "Gang.a.Rack"`)
	p.resource("r3", `Rack = "a"`)
	resolve := func(attrs string) (mm.Resolution, error) {
		g, err := mm.NewGang(simple("b", attrs), simple("a", `Requirements = other.Name == "r1"`))
		if err != nil {
			return mm.Resolution{}, err
		}
		return p.Resolve(p.now, g, mm.Search{}), nil
	}
	for _, attrs := range []string{
		`Requirements = other.Rack == eval("Gang.a.Rack")`,
		`Requirements = EVAL("other.Rack == eval(\"gang.a.Rack\")")`,
		`Rack = eval("Gang.a.Rack"); Requirements = other.Rack == Rack`,
	} {
		if r, err := resolve(attrs); err != nil || len(r.Bindings) != 2 || r.Bindings[0].Resource != "r3" {
			t.Errorf("%s: %+v, %v", attrs, r, err)
		}
	}
	for _, attrs := range []string{
		`Requirements = other.Rack == eval(strcat("Gang.", "a.Rack"))`,
		`Text = "Gang.a.Rack"; Requirements = other.Rack == eval(Text)`,
		`Requirements = other.Rack == eval("Gang.nobody.Rack")`,
	} {
		if _, err := resolve(attrs); !errors.Is(err, mm.ErrInvalid) || !strings.Contains(err.Error(), "Gang") {
			t.Errorf("%s: the error is %v", attrs, err)
		}
	}
	// No check can foresee this text. It must not pass for undefined.
	r, err := resolve(`Requirements = other.Name == "r2" && eval(other.Text) =!= "a"`)
	if err != nil || r.Outcome != mm.OutcomeImpossible || !r.Failure.Clause.Equal(classad.MustParseExpr(`eval(other.Text) =!= "a"`)) {
		t.Errorf("text from the resource: %+v, %v", r, err)
	}
}
