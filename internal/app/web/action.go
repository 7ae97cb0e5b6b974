package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/wire"
)

// An action changes one ad of the pool, whose kind and name are in the address. A GET of its path asks
// for a confirmation, and a POST acts. The page offers it only to those who may, and the API decides.
type action struct {
	// describe says what would happen.
	describe func(v *visit, row *pb.Row, c *confirmation) error
	act      func(v *visit, id *pb.AdID, form url.Values) error
	// notice is shown once it is done.
	notice string
}

var actions = map[string]action{
	"cordon":   {describeCordon, cordon, "The resource is cordoned."},
	"uncordon": {describeUncordon, uncordon, "The cordon is lifted."},
	"withdraw": {describeWithdraw, withdraw, "The ad is withdrawn."},
	"release":  {describeRelease, release, "The claim is released."},
}

type confirmation struct {
	Verb, Subject, Effect, Problem string
	// Back is the ad's page.
	Back string
	// OperationID makes the write safe to send twice.
	OperationID string
	// Destructive is true if it cannot be undone, and HasWindow if it takes times and a reason.
	Destructive, HasWindow bool
	Form                   url.Values
}

func (v *visit) adInAddress() *pb.AdID {
	return &pb.AdID{Kind: wire.Enum[pb.Kind](v.query.Get("kind")), Name: v.query.Get("name")}
}

func sectionOf(id *pb.AdID) string { return wire.Word(id.Kind) + "s" }

func (a action) serveConfirmation(w http.ResponseWriter, r *http.Request, v *visit) {
	v.send(w, r, sectionOf(v.adInAddress()), v.ask(func(v *visit) (*page, error) { return a.confirm(v, nil, "") }))
}

func (a action) confirm(v *visit, form url.Values, problem string) (*page, error) {
	id := v.adInAddress()
	row, _, err := v.findRow(id.Kind, id.Name, false)
	if err != nil {
		return nil, err
	}
	if !v.mayChange(row.Entry.Owner) {
		return nil, status.Errorf(codes.PermissionDenied, "Only an admin, or the advertiser who owns %s, may do that.", label(id.Name))
	}
	c := &confirmation{Subject: label(id.Name), Problem: problem, Back: link(wire.Word(id.Kind), "name", id.Name), OperationID: rand.Text(), Form: form}
	err = a.describe(v, row, c)
	return &page{title: c.Verb + " " + c.Subject, template: "confirmation", data: c}, err
}

func (a action) servePost(w http.ResponseWriter, r *http.Request, v *visit) {
	id, path := v.adInAddress(), strings.TrimPrefix(r.URL.Path, Root)
	v.serveEdit(w, r, sectionOf(id), func(v *visit, form url.Values) (string, *page, error) {
		if err := a.act(v, id, form); status.Code(err) == codes.InvalidArgument {
			again, err := a.confirm(v, form, status.Convert(err).Message())
			return "", again, err
		} else if err != nil {
			return "", nil, err
		}
		v.site.shared.forget()
		http.SetCookie(w, cookie(r, noticeCookie, path))
		if path == "withdraw" || path == "release" && id.Kind == pb.Kind_KIND_REQUEST { // the ad may have left
			return link(sectionOf(id)), nil, nil
		}
		return link(wire.Word(id.Kind), "name", id.Name), nil, nil
	})
}

// noticeCookie has the path of the action that was just done.
const noticeCookie = "symmatch-done"

func takeNotice(w http.ResponseWriter, r *http.Request) string {
	done := cookieValue(r, noticeCookie)
	if done != "" {
		http.SetCookie(w, cookie(r, noticeCookie, ""))
	}
	return actions[done].notice
}

func describeCordon(v *visit, row *pb.Row, c *confirmation) error {
	c.Verb, c.HasWindow, c.Effect = "Cordon", v.isAdmin(), "It will grant no more claims until the cordon is lifted."
	if row.Claims > 0 {
		c.Effect += " It keeps its " + counted(float64(row.Claims), "claim") + "."
	}
	return nil
}

func cordon(v *visit, id *pb.AdID, form url.Values) (err error) {
	window := &pb.Window{Reason: strings.TrimSpace(form.Get("reason"))}
	if window.From, err = formTime(form, "from"); err != nil {
		return err
	}
	if window.Until, err = formTime(form, "until"); err != nil {
		return err
	}
	_, err = v.api.Cordon(v.ctx, &pb.CordonRequest{OperationId: form.Get("operation"), Resource: id.Name, Window: window})
	return err
}

// formTime reads an input of type datetime-local as UTC. It returns nil for an empty one.
func formTime(form url.Values, name string) (*timestamppb.Timestamp, error) {
	if form.Get(name) == "" {
		return nil, nil
	}
	t, err := time.Parse("2006-01-02T15:04", form.Get(name))
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "%s: write a time like 2027-03-01T08:00", name)
	}
	return timestamppb.New(t), nil
}

func describeUncordon(v *visit, _ *pb.Row, c *confirmation) error {
	c.Verb, c.Effect = "Uncordon", "It will grant claims again."
	if v.isAdmin() {
		c.Effect += " This lifts all its maintenance windows too."
	}
	return nil
}

func uncordon(v *visit, id *pb.AdID, form url.Values) error {
	_, err := v.api.Cordon(v.ctx, &pb.CordonRequest{OperationId: form.Get("operation"), Resource: id.Name, Undo: true})
	return err
}

func describeWithdraw(_ *visit, row *pb.Row, c *confirmation) error {
	c.Verb, c.Destructive, c.Effect = "Withdraw", true, "The "+wire.Word(row.Entry.Id.Kind)+" will leave the pool."
	if row.Claims > 0 {
		c.Effect += " That ends its " + counted(float64(row.Claims), "claim") + "."
		if row.Entry.Id.Kind == pb.Kind_KIND_RESOURCE {
			c.Effect += " Their requests will wait again."
		}
	}
	return nil
}

func withdraw(v *visit, id *pb.AdID, form url.Values) error {
	resp, err := v.api.Withdraw(v.ctx, &pb.WithdrawRequest{OperationId: form.Get("operation"), Ids: []*pb.AdID{id}})
	if err != nil {
		return err
	}
	failure := resp.Results[0].Failure
	return status.Error(codes.Code(failure.GetCode()), failure.GetMessage()) // nil without a failure
}

func describeRelease(v *visit, row *pb.Row, c *confirmation) error {
	claims, _, err := v.claimsOf(row)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		if id := strconv.FormatUint(claim.Id, 10); id == v.query.Get("claim") {
			c.Verb, c.Subject, c.Destructive = "Release", "claim "+id, true
			c.Effect = "The claim of " + label(claim.Request) + " on " + label(claim.Resource) + " will end as done. " +
				"Its request leaves the pool, unless it has more parts to run. Symmatch does not stop the work itself."
			return nil
		}
	}
	return status.Error(codes.NotFound, "That claim has ended, or was never granted.")
}

func release(v *visit, _ *pb.AdID, form url.Values) error {
	id, err := strconv.ParseUint(v.query.Get("claim"), 10, 64)
	if err != nil {
		return status.Error(codes.NotFound, "The address names no claim.")
	}
	_, err = v.api.ReleaseClaim(v.ctx, &pb.ReleaseClaimRequest{OperationId: form.Get("operation"), Id: id})
	return err
}
