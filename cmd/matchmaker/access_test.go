package main

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func TestEveryMethodAgainstEveryRole(t *testing.T) {
	roles := []string{"reader", "advertiser", "scheduler", "admin"}
	onBothTransports(t, func(t *testing.T, s *site, connect func(proof) caller) {
		expect := func(who string, p proof, refusal func(least string) string) {
			call := connect(p)
			for _, method := range slices.Sorted(maps.Keys(methods)) {
				rule, listed := rules[method]
				if !listed {
					t.Fatalf("%s is not in the table", method)
				}
				// An empty request that gets past the guard may still be found wanting.
				got := call(method, "{}")
				if slices.Contains([]string{"OK", "BAD_FIELD", "NO_SUCH_CLAIM"}, got) {
					got = ""
				}
				if want := refusal(rule.role); got != want {
					t.Errorf("%s calls %s: got %q, want %q", who, method, got, want)
				}
			}
		}
		for rank, role := range roles {
			refusal := func(least string) string {
				if rank < slices.Index(roles, least) {
					return "WRONG_ROLE"
				}
				return ""
			}
			expect(role+" by token", proof{token: tokenOf(role)}, refusal)
			expect(role+" by certificate", proof{cert: issue(t, role, s.authority)}, refusal)
		}
		for who, p := range map[string]proof{
			"no one":                 {},
			"an unknown token":       {token: "guess"},
			"an unknown certificate": {cert: issue(t, "stranger", s.authority)},
			"a nameless certificate": {cert: issue(t, "", s.authority)},
		} {
			expect(who, p, func(string) string { return "UNAUTHENTICATED" })
		}
		expect("another authority's admin", proof{cert: issue(t, "admin", issue(t, "authority", nil))}, func(string) string { return "Unavailable" })
	})
}

func advertising(kind pb.Kind, name, attrs string) string {
	return protojson.Format(st.Ads(kind, st.Plain(name, attrs)))
}

func TestOnlyOwnersAndPartiesMayAct(t *testing.T) {
	const node, job = `{"kind": "KIND_RESOURCE", "name": "node"}`, `{"kind": "KIND_REQUEST", "name": "job"}`
	onBothTransports(t, func(t *testing.T, s *site, connect func(proof) caller) {
		for _, c := range []struct{ method, request, allowed string }{
			{"Advertise", advertising(st.Resource, "node", "X = 1"), "bob admin"},
			{"Advertise", advertising(st.Request, "job", "X = 1"), "ada admin"},
			{"Patch", `{"id": ` + node + `, "set": {"text": "[X = 2]"}}`, "bob admin"},
			{"Renew", `{"ids": [` + job + `]}`, "ada admin"},
			{"Withdraw", `{"ids": [` + job + `]}`, "ada admin"},
			{"Cordon", `{"resource": "node", "undo": true}`, "bob admin"},
			{"AcceptClaim", `{"id": CLAIM}`, "bob admin"},
			{"ReleaseClaim", `{"id": CLAIM}`, "ada bob admin"},
			{"RefuseClaim", `{"id": CLAIM}`, "ada bob admin"},
		} {
			for _, who := range []string{"ada", "bob", "advertiser", "scheduler", "admin"} {
				ada := s.as("ada")
				s.as("bob").Put(st.Ads(st.Resource, st.Plain("node", "")))
				ada.Put(st.Ads(st.Request, st.Plain("job", fmt.Sprintf(`Try = "%s %s"`, c.method, who))))
				request := strings.ReplaceAll(c.request, "CLAIM", fmt.Sprint(ada.ClaimOf("job").Id))
				want := map[bool]string{true: "OK", false: "NOT_OWNER"}[slices.Contains(strings.Fields(c.allowed), who)]
				if got := connect(proof{token: tokenOf(who)})(c.method, request); got != want {
					t.Errorf("%s calls %s %s: got %s, want %s", who, c.method, request, got, want)
				}
			}
		}
	})
}

func TestCaps(t *testing.T) {
	onBothTransports(t, func(t *testing.T, _ *site, connect func(proof) caller) {
		call := connect(proof{token: tokenOf("capped")})
		for _, c := range [][3]string{
			{"Advertise", advertising(st.Resource, "one", ""), "OK"},
			{"Advertise", advertising(st.Request, "two", ""), "TOO_MANY_ADS"},
			{"Advertise", advertising(st.Resource, "one", "X = 1"), "OK"},
			{"Advertise", advertising(st.Resource, "one", strings.Repeat("X = 1;", 50)), "REQUEST_TOO_LARGE"},
			{"Watch", `{"filter": {"owners": ["` + strings.Repeat("x", 300) + `"]}}`, "REQUEST_TOO_LARGE"},
			{"Withdraw", `{"ids": [{"kind": "KIND_RESOURCE", "name": "one"}]}`, "OK"},
			{"Advertise", advertising(st.Request, "two", ""), "OK"},
		} {
			if got := call(c[0], c[1]); got != c[2] {
				t.Errorf("%s %s: got %s, want %s", c[0], c[1], got, c[2])
			}
		}
	})
}

func TestNoOneIsChargedAsAnother(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	ada, admin := s.as("ada"), s.as("admin")
	// The resource has every name, in case one could be reached from the request.
	admin.Put(st.Ads(st.Resource, st.Plain("node", `Shared = true; Owner = "bob"; User = "bob"; AccountingGroup = "bob"`)))
	for attrs, want := range map[string]string{
		``:                                     "ada",
		`Owner = "ada"; User = "ada@site"`:     "ada",
		`Owner = undefined; User = ""`:         "ada",
		`AccountingGroup = "physics.ada"`:      "physics.ada",
		`RemoteUser = "bob"; Submitter = "b"`:  "ada",
		`Nested = [Owner = "bob"]`:             "ada",
		`Owner = "bob"`:                        "IMPERSONATION",
		`oWNER = "bob"`:                        "IMPERSONATION",
		`Owner = "ada"; owner = "bob"`:         "IMPERSONATION",
		`Owner = "Ada"`:                        "IMPERSONATION",
		`Owner = "@"`:                          "IMPERSONATION",
		`User = "bob@site"`:                    "IMPERSONATION",
		`User = "ada@bob@site"`:                "IMPERSONATION",
		`AccountingGroup = "bob"`:              "IMPERSONATION",
		`AccountingGroup = "physics"`:          "IMPERSONATION",
		`AccountingGroup = "physics.bob"`:      "IMPERSONATION",
		`AccountingGroup = "chemistry.ada"`:    "IMPERSONATION",
		`AccountingGroup = "physics.hep.ada"`:  "IMPERSONATION",
		`AcctGroup = "chemistry"`:              "IMPERSONATION",
		`AcctGroupUser = strcat("b", "ob")`:    "IMPERSONATION",
		`Owner = other.Owner`:                  "BAD_AD",
		`Owner = ("bob")`:                      "BAD_AD",
		`User = Who; Who = "bob"`:              "BAD_AD",
		`User = time() > 0 ? "bob" : "ada"`:    "BAD_AD",
		`AccountingGroup = eval("\"bob\"")`:    "BAD_AD",
		`AccountingGroup = {"bob"}; Owner = 1`: "BAD_AD",
	} {
		id := st.IDs(st.Request, "job")
		outcome := func(reason string) string {
			defer func() { st.Must(ada.Withdraw(ctx, &pb.WithdrawRequest{Ids: id}))(t) }()
			if reason != "" {
				return reason
			}
			return ada.ClaimOf("job").Submitter
		}
		advertised := outcome(st.Must(ada.Advertise(ctx, st.Ads(st.Request, st.Plain("job", attrs))))(t).Results[0].Failure.GetReason())
		ada.Put(st.Ads(st.Request, st.Plain("job", "Requirements = false")))
		patch := &pb.PatchRequest{Id: id[0], Set: &pb.Ad{Text: st.Plain("job", attrs)}}
		if attrs == "" {
			patch.Unset = []string{"owner"}
		}
		_, err := ada.Patch(ctx, patch)
		if patched := outcome(wire.Reason(err)); advertised != want || patched != want {
			t.Errorf("%s: %s when advertised and %s when patched, want %s", attrs, advertised, patched, want)
		}
	}

	s.as("scheduler").Put(st.Ads(st.Request, st.Plain("for bob", `Owner = "bob"`), st.Plain("own", "")))
	if a, b := ada.ClaimOf("for bob").Submitter, ada.ClaimOf("own").Submitter; a != "bob" || b != "scheduler" {
		t.Errorf("a scheduler's requests are charged to %s and %s", a, b)
	}

	const serving = `State = "Claimed"; RemoteUser = "bob@site"; AccountingGroup = "physics.bob"`
	ada.Put(st.Ads(st.Resource, st.Plain("advertised", serving), st.Plain("patched", "")))
	st.Must(ada.Patch(ctx, &pb.PatchRequest{Id: st.IDs(st.Resource, "patched")[0], Set: &pb.Ad{Text: "[" + serving + "]"}}))(t)
	s.as("scheduler").Put(st.Ads(st.Resource, st.Plain("trusted", serving)))
	for _, e := range ada.Entries(st.Resource) {
		if strings.Contains(e.Ad.Text, "bob") != (e.Owner != "ada") {
			t.Errorf("%s's resource is %s", e.Owner, e.Ad.Text)
		}
	}
}

func TestOperationIDsAreEachIdentitysOwn(t *testing.T) {
	s := newSite(t)
	for _, who := range []string{"ada", "bob"} {
		req := st.Ads(st.Request, st.Plain(who, ""))
		req.OperationId = "1"
		s.as(who).Put(req)
	}
	if n := s.as("reader").State().Requests; n != 2 {
		t.Errorf("%d requests, want 2", n)
	}
}

func TestTheCommandLineProvesItself(t *testing.T) {
	s := newSite(t)
	in := func(name string) string { return filepath.Join(s.dir, name) }
	save(t, issue(t, "bob", s.authority), in("bob"))
	run := func(args ...string) string {
		var out strings.Builder
		cli.Run(t.Context(), append(args, "--server", s.GRPC, "--tls-ca", in("ca.crt"), "-o", "tsv"), strings.NewReader(st.Plain("kept", "")), &out, &out)
		return out.String()
	}
	expect := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	t.Setenv("SYMMATCH_TOKEN", "")
	expect(run("status"), "needs a bearer token")
	expect(run("status", "--tls-cert", in("bob.crt"), "--tls-key", in("bob.key")), "identity\tbob\n")

	t.Setenv("SYMMATCH_TOKEN", tokenOf("admin"))
	s.as("admin").Put(st.Ads(st.Resource, st.Plain("dropped", "")))
	s.as("bob").Put(st.Ads(st.Resource, st.Plain("another's", "")))
	expect(run("advertise", "--resources", "-", "--sync"), "withdrew\tresource\tdropped\n")
	expect(run("query"), "another's\nkept\n")
}

func TestWhatHTTPServesBesideTheAPI(t *testing.T) {
	s, open := newSite(t), start(t, configure(t, t.TempDir(), "http: 127.0.0.1:0")...)
	transport := &http.Transport{TLSClientConfig: s.tls(nil)}
	defer transport.CloseIdleConnections()
	const largest = `{"kind": "KIND_RESOURCE", "ads": [{"attributes": {"Name": {"string": "n"}, "N": {"int": "9223372036854775807"}}}]}`
	for _, c := range []struct {
		method, url, body string
		headers           map[string]string
		code              int
		has               string
	}{
		{"GET", "https://" + s.HTTP + "/healthz", "", nil, 200, "SERVING"},
		{"GET", "https://" + s.HTTP + "/metrics", "", nil, 401, "UNAUTHENTICATED"},
		{"GET", "https://" + s.HTTP + "/metrics", "", map[string]string{"Authorization": "bearer " + tokenOf("reader")}, 200, ""},
		{"POST", "http://" + open.HTTP + "/v1/advertise", largest, nil, 200, `"name":"n"`},
		{"GET", "http://" + open.HTTP + "/v1/query?kind=KIND_RESOURCE&constraint=N>1", "", nil, 200, `"int":"9223372036854775807"`},
		{"POST", "http://" + open.HTTP + "/v1/advertise", `{"kind": "KIND_RESOURCE", "tll": "5s"}`, nil, 400, "tll"},
		{"POST", "http://" + open.HTTP + "/v1/advertise", `{"kind": 1`, nil, 400, "BAD_FIELD"},
		{"POST", "http://" + open.HTTP + "/v1/advertise?ttl=5s", largest, nil, 400, "BAD_FIELD"},
		{"GET", "http://" + open.HTTP + "/v1/claims?filter.request=job", "", nil, 400, "filter.request"},
		{"POST", "http://" + open.HTTP + "/v1/claim/release", `{"id": 1}`, nil, 404, "NO_SUCH_ROUTE"},
		{"GET", "http://" + open.HTTP + "/v1/advertise", "", nil, 404, "POST"},
		{"GET", "http://" + open.HTTP + "/v1/watch?claim_only=true", "", nil, 400, "BAD_FIELD"},
		{"GET", "http://" + open.HTTP + "/v1/query?kind=KIND_RESOURCE&pageSize=1&filter.resources=n", "", nil, 200, `"name":"n"`},
		{"POST", "http://" + open.HTTP + "/v1/advertise", largest, map[string]string{"Origin": "https://page.example"}, 403, "CROSS_ORIGIN"},
		{"GET", "http://" + open.HTTP + "/v1/status", "", map[string]string{"Host": "page.example"}, 403, "CROSS_ORIGIN"},
	} {
		code, answer := fetch(t, transport, c.method, c.url, c.body, c.headers)
		if code != c.code || !strings.Contains(strings.ReplaceAll(string(answer), " ", ""), c.has) {
			t.Errorf("%s %s %v: got %d %s", c.method, c.url, c.headers, code, answer)
		}
	}
	if got := open.metric(`symmatch_ads{kind="resource"}`); got != 1 {
		t.Errorf("the metrics count %v resources", got)
	}
}
