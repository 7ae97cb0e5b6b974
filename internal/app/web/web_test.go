package web_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/symmatch/symmatch/api/client"
	"github.com/symmatch/symmatch/internal/app/demo"
	"github.com/symmatch/symmatch/internal/app/server/auth"
	"github.com/symmatch/symmatch/internal/app/server/config"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// A site is a server whose page is asked without a browser. Those tests are in integration/browser.
type site struct {
	*st.Running
	t *testing.T
}

func startSite(t *testing.T, adjust func(*config.Config)) site {
	cfg := st.Config(t)
	cfg.HTTP = "127.0.0.1:0"
	if adjust != nil {
		adjust(&cfg)
	}
	return site{st.Start(t, cfg), t}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask posts the form, if there is one, and follows no redirect. Headers are names and values in turn.
func (s site) ask(path string, form url.Values, headers ...string) answer {
	s.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req := st.Must(http.NewRequestWithContext(s.t.Context(), method, "http://"+s.HTTPAddr()+path, strings.NewReader(form.Encode())))(s.t)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	return answer{resp.StatusCode, resp.Header, string(st.Must(io.ReadAll(resp.Body))(s.t))}
}

func (s site) expect(a answer, status int, text string) {
	s.t.Helper()
	if a.status != status || !strings.Contains(html.UnescapeString(a.body), text) {
		s.t.Errorf("want %d with %q, got %d:\n%.3000s", status, text, a.status, a.body)
	}
}

var (
	linkPattern  = regexp.MustCompile(`href="(/ui/[^"]*)"`)
	valuePattern = regexp.MustCompile(`=[^&]*`)
)

// crawl follows every link, though only a few that differ in nothing but their parameters' values.
func (s site) crawl(starts ...string) (paths map[string]bool) {
	const mostAlike = 6
	paths = map[string]bool{}
	seen, alike := map[string]bool{}, map[string]int{}
	for queue := starts; len(queue) > 0; queue = queue[1:] {
		a := s.ask(queue[0], nil)
		if a.status != http.StatusOK || len(a.body) > 470_000 || strings.Contains(a.body, "ZgotmplZ") || strings.Contains(a.body, " style=") {
			s.t.Errorf("%.200s has the status %d and %d bytes:\n%.4000s", queue[0], a.status, len(a.body), a.body)
		}
		path, _, _ := strings.Cut(queue[0], "?")
		paths[path] = true
		for _, found := range linkPattern.FindAllStringSubmatch(a.body, -1) {
			link := html.UnescapeString(found[1])
			if shape := valuePattern.ReplaceAllString(link, ""); !seen[link] && alike[shape] < mostAlike {
				alike[shape]++
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	return paths
}

func TestEveryLinkLeadsToAPage(t *testing.T) {
	t.Parallel()
	s := startSite(t, func(c *config.Config) { c.Policy = demo.Policy() })
	st.Must(demo.Start(t.Context(), s.Client))(t)
	paths := s.crawl("/ui/", "/ui/resources?group=Zone,Model&columns=Cpus", "/ui/requests?group=Submitter", "/ui/resource?name=a2-n09")
	for _, view := range strings.Fields("resource map request intent accounts history playground cordon uncordon withdraw release") {
		if !paths["/ui/"+view] {
			t.Errorf("no link leads to %s", view)
		}
	}
}

func TestPagesOfLargeAdsStaySmall(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	long := func(i int) string { return fmt.Sprint(i, strings.Repeat("<", 500)) }
	var resources, requests []string
	for i := range 400 {
		resources = append(resources, st.Plain(long(i), `Rack = Name; Cpus = 1`))
		requests = append(requests, st.Plain(long(i), `Owner = "`+long(i)+`"`))
	}
	huge := st.Plain("huge", `Text = "`+strings.Repeat("&", 900_000)+`"`)
	s.Put(st.Ads(st.Resource, append(resources, huge)...))
	s.Put(st.Ads(st.Request, append(requests, huge)...))
	for _, view := range []string{
		"", "resources?columns=Rack,Text", "resources?group=Rack", "requests", "map?by=Cpus", "map?by=Rack", "accounts",
		"resource?name=huge", "request?name=huge", "playground?request=huge&resource=huge&expression=Text",
	} {
		if a := s.ask("/ui/"+view, nil); a.status != http.StatusOK || len(a.body) > 470_000 {
			t.Errorf("%s has the status %d and %d bytes", view, a.status, len(a.body))
		}
	}
}

func TestBadAddressesAreExplained(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	s.Put(st.Ads(st.Resource, st.Plain("alder", "Cpus = 1")))
	for address, want := range map[string]struct {
		status int
		text   string
	}{
		"resources?where=nosuch(1)":          {400, "nosuch"},
		"resources?group=Cpus,":              {400, "not finished"},
		"resources?group=a}%2B{b":            {400, "commas between"},
		"resources?group=Cpus&sort=Memory":   {400, "Memory"},
		"resources?where=%25zz%00":           {400, "zero byte"},
		"resources?where=%zz":                {400, "cannot be read"},
		"resources?page=99999999999":         {200, "ends before this page"},
		"resources?page=-1":                  {200, "alder"},
		"map?by=(":                           {400, "problem"},
		"map?by={1}&colour=nosuch":           {200, "alder"},
		"resource":                           {404, "no resource named"},
		"resource?name=%ff":                  {400, "UTF-8"},
		"request?set=[":                      {400, "set is not an ad"},
		"intent?name=nosuch":                 {404, "nosuch"},
		"history?before=nonsense":            {400, "page_token"},
		"withdraw?kind=nosuch&name=alder":    {400, "kind"},
		"release?kind=resource&name=alder":   {404, "never granted"},
		"live?page=/ui/withdraw":             {400, "not the address of a view"},
		"static/..%2Ftemplates%2Fframe.html": {404, ""},
	} {
		t.Run(address, func(t *testing.T) { site{s.Running, t}.expect(s.ask("/ui/"+address, nil), want.status, want.text) })
	}
	s.expect(s.ask("/ui/cordon?kind=resource&name=alder", url.Values{"until": {"2001-01-01T00:00"}}), 422, "has passed")
	s.expect(s.ask("/ui/request", url.Values{"ad": {"[a = \"" + strings.Repeat("x", 40_000) + "\"]"}}), 422, "more than 30000 bytes")
}

func TestGuards(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	s.Put(st.Ads(st.Resource, st.Plain("alder", "")))
	const withdraw = "/ui/withdraw?kind=resource&name=alder"
	s.expect(s.ask("/ui/", nil, "Host", "pool.example"), 403, "loopback")
	s.expect(s.ask(withdraw, url.Values{}, "Sec-Fetch-Site", "same-site"), 403, "Another site")
	s.expect(s.ask(withdraw, url.Values{}, "Origin", "http://pool.example"), 403, "Another site")
	confirmation := s.ask(withdraw, nil)
	if policy := confirmation.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %s", policy)
	}
	if len(s.Names(st.Resource)) != 1 {
		t.Fatal("the resource was withdrawn without a confirmation")
	}
	// A form that is sent twice acts once.
	form := url.Values{"operation": {"once"}}
	s.expect(s.ask(withdraw, form), 303, "")
	s.Put(st.Ads(st.Resource, st.Plain("alder", "")))
	s.expect(s.ask(withdraw, form), 303, "")
	if len(s.Names(st.Resource)) != 1 {
		t.Error("the same form withdrew the resource again")
	}
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	token := func(name string) string { return "the-token-of-" + name + `;"quoted"` }
	s := startSite(t, func(c *config.Config) {
		for name, role := range map[string]auth.Role{"ada": auth.Advertiser, "rita": auth.Reader} {
			file := filepath.Join(t.TempDir(), "token")
			if err := os.WriteFile(file, []byte(token(name)), 0o600); err != nil {
				t.Fatal(err)
			}
			c.Identities = append(c.Identities, auth.Identity{Name: name, Role: role, TokenFile: auth.List{file}})
		}
	})
	st.Dial(t, s.Addr(), client.Options{Token: token("ada")}).Put(st.Ads(st.Resource, st.Plain("alder", "")))
	s.expect(s.ask("/ui/resources?token="+url.QueryEscape(token("ada")), nil), 401, "Sign in")
	s.expect(s.ask("/ui/sign-in?token="+url.QueryEscape(token("ada")), url.Values{}), 401, "not known")
	s.expect(s.ask("/ui/live?page=/ui/resources", nil), 200, `data: {"state":"signed out"}`)

	var cookie *http.Cookie
	for next, want := range map[string]string{
		"/ui/map?by=a.b": "/ui/map?by=a.b", "//pool.example/ui/": "/ui/", `/ui/../\pool.example`: "/ui/", "/ui/%2e%2e/v1": "/ui/",
	} {
		a := s.ask("/ui/sign-in", url.Values{"token": {token("ada") + "\r\n"}, "next": {next}})
		if cookie = st.Must(http.ParseSetCookie(a.header.Get("Set-Cookie")))(t); a.header.Get("Location") != want || !cookie.HttpOnly || cookie.Path != "/ui/" {
			t.Errorf("a sign-in for %s leads to %s with %s", next, a.header.Get("Location"), cookie)
		}
	}
	signedIn := cookie.Name + "=" + cookie.Value
	s.expect(s.ask("/ui/resource?name=alder", nil, "Cookie", signedIn), 200, "Withdraw")
	s.expect(s.ask("/v1/status", nil, "Cookie", signedIn), 401, "")
	if a := s.ask("/ui/resource?name=alder", nil, "Authorization", "Bearer "+token("rita")); a.status != 200 || strings.Contains(a.body, "Withdraw") {
		t.Errorf("a reader gets the status %d, or the owner's page", a.status)
	}
}
