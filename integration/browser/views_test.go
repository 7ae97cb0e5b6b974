package browser

import (
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

type view struct{ name, address, selector, text string }

func (b *tab) visit(prefix string, views ...view) {
	b.t.Helper()
	for _, v := range views {
		b.open(v.address)
		b.sees(v.selector, v.text)
		b.inspect(prefix + "-" + v.name)
	}
}

func TestEmptyPool(t *testing.T) {
	newTab(t, startServer(t).site()).visit("empty",
		view{"overview", "", ".empty", "The pool is empty"},
		view{"resources", "resources", ".empty", "The pool has no resources"},
		view{"map", "map", ".empty", "The pool has no resources"},
		view{"requests", "requests", ".empty", "The pool has no requests"},
		view{"request", "request", "#matches", "0"},
		view{"resource", "resource?name=gone", "main", "no resource named gone"},
		view{"intents", "intents", ".empty", "The pool has no intents"},
		view{"accounts", "accounts", ".empty", "No one has an account"},
		view{"history", "history", ".empty", "Nothing has ended"},
		view{"playground", "playground", "#value", "true"},
		view{"nowhere", "nowhere", "h1", "Not found"},
	)
}

func TestDemo(t *testing.T) {
	b := newTab(t, startUI(t, "--demo"))
	b.visit("demo",
		view{"resources", "resources?columns=Model", "td", "H100"},
		view{"groups", "resources?group=Zone,Model", "#total", "in 5 groups"},
		view{"map", "map?colour=GPUs", "#timeline", "new switch"},
		view{"resource", "resource?name=a1-n01", "#devices", "gpu7"},
		view{"cordoned", "resource?name=a2-n09", "#why", "a fan has failed"},
		view{"requests", "requests?where=Waiting", "td", "no match"},
		view{"request", "request?name=evaluate", ".funnel", `other.Zone == "west"`},
		view{"intents", "intents", "td", "It lost postgres-east"},
		view{"intent", "intent?name=registry", ".graph", "in place of postgres-east"},
		view{"accounts", "accounts", ".quota", "of 32 GPUs"},
		view{"history", "history", "td", "done"},
		view{"playground", "playground?request=evaluate&resource=a1-n01", "#pair", "does not match"},
		view{"cordon", "cordon?kind=resource&name=a1-n01", "h1", "Cordon a1-n01?"},
		view{"overview", "", "#attention", "1 request too large"},
	)
	b.await(`document.querySelector("polyline").points.length > 1`)
	b.await(`document.querySelector(".brand .badge").getBoundingClientRect().right + 8 < document.querySelector(".side").getBoundingClientRect().right`)
	if *screenshots != "" {
		time.Sleep(time.Minute) // until the lines fill the chart, in the picture that is docs/web.png
		b.shoot("readme", chromedp.CaptureScreenshot())
	}

	// A suggestion shows its clause as code, and the editor shows the whole of a long line.
	b.open("request?name=evaluate")
	b.await(`document.querySelector(".suggestions code").textContent == 'other.Model == "H100"'`)
	b.await(`document.querySelector("textarea").scrollWidth == document.querySelector("textarea").clientWidth`)
}

func TestFilesWithAReservation(t *testing.T) {
	b := newTab(t, startUI(t, "--now", "2020-03-01T09:00:00Z", "--config", example("policy/easy.yaml"),
		"--resources", example("time/pool.ads"), "--requests", example("time/jobs.ads")))
	b.visit("files",
		view{"overview", "", "#queue", "would delay"},
		view{"map", "map", "#timeline", "reserved on alder"},
		view{"resource", "resource?name=alder", ".timeline", "wide"},
		view{"request", "request?name=wide", "#start", "in 1\u00a0h"},
	)
	b.open("resource?name=alder")
	b.follow(`.release[href*="claim=1&"]`)
	b.follow("#confirm")
	b.sees("main", "What ran here")
	b.open("request?name=wide")
	b.sees("#start", "in 30\u00a0min")
}

func TestFilterGroupSortAndPage(t *testing.T) {
	var ads strings.Builder
	for i := 100; i < 220; i++ {
		ads.WriteString(`[Name = "m` + strconv.Itoa(i) + `"; Cpus = ` + strconv.Itoa(i) + `; Rack = "r` + strconv.Itoa(i%3) + `"; Requirements = true]` + "\n")
	}
	s := startServer(t)
	s.advertise("admin", "resources", ads.String())
	b := newTab(t, s.site())
	b.open("resources")
	b.await(`document.querySelector("[name=columns]").offsetWidth == document.querySelector("[name=group]").offsetWidth`)
	b.follow("[rel=next]")
	b.sees(".pager", "51 to 100 of 120")
	b.sees("tbody tr:first-child", "m150")

	b.submit("[name=where]", "Cpus = 200")
	b.sees("#where-problem mark", "=")
	b.await(`document.activeElement.name == "where" && document.activeElement.value == "Cpus = 200"`)
	b.inspect("problem")
	b.submit("[name=where]", "Cpuz >= 200")
	b.sees(".banner", "Cpus")
	b.submit("[name=where]", "Cpus >= 200 || Cpus < 100")
	b.sees("#total", "20 resources")

	b.submit("[name=columns]", "Cpus * 2")
	b.followText("Cpus * 2")
	b.followText("Cpus * 2")
	b.sees("tbody tr:first-child", "438")
	b.sees("[aria-sort=descending]", "Cpus * 2")

	b.submit("[name=group]", "Rack")
	b.sees("#total", "20 resources in 3 groups")
	b.followText("r1")
	b.sees("#total", "6 resources")

	b.open("map")
	if domains, squares := b.count(".domain"), b.count(".squares a"); domains != 3 || squares != 120 {
		t.Errorf("the map has %d domains and %d squares", domains, squares)
	}
	b.submit("[name=by]", "Cpus >= 200")
	b.follow(".domain:last-child .squares a")
	b.sees("h1", "m200")
}

func TestEditingARequestSubmitsNothing(t *testing.T) {
	s := startServer(t)
	s.run("advertise", "--resources", example("explain/pool.ads"), "--requests", example("explain/job.ad"))
	before := s.run("query", "--kind", "requests", "-o", "long")
	b := newTab(t, s.site())
	b.open("request?name=train")
	b.sees("#verdict", "matches none")
	b.followText("set Hours = 24")
	b.sees("#matches", "1")
	b.sees("#changes", "Hours = 36 24")
	b.inspect("edited")

	text := eval[string](b, `document.querySelector("textarea").value`)
	b.fill("textarea", strings.Replace(text, "Hours = 24", "Hours = = 1", 1))
	b.sees("#ad-problem mark", "=")
	b.inspect("edit-problem")
	b.fill("textarea", strings.NewReplacer("Hours = 24", "Hours = 1", "32768", "1024", `== "X86_64"`, `!= "ppc64le"`).Replace(text))
	b.sees("#matches", "3")
	b.await(`document.activeElement.id == "ad" && !document.querySelector(".problem")`)

	// The address holds the edit, and the edited request goes on updating.
	s.run("withdraw", "--resource", "ash")
	b.sees("#matches", "2")
	b.do(chromedp.Reload())
	b.sees("#changes", "1024")
	if after := s.run("query", "--kind", "requests", "-o", "long"); after != before || strings.Contains(s.run("claims"), "train") {
		t.Errorf("the pool's request has changed to %s", after)
	}
}

func TestPlayground(t *testing.T) {
	b := newTab(t, startServer(t).site())
	foundIn := func(name, side string) {
		t.Helper()
		b.await(`[...document.querySelectorAll("#trace tr")].some((r) => r.cells[0].textContent == %s && r.cells[1].textContent == %s)`, name, side)
	}
	b.open("playground")
	foundIn("Memory", "resource")
	b.fill("#request-ad", "[Memory = 1; Requirements = Memory >= Wanted]")
	foundIn("Memory", "request")
	foundIn("Wanted", "neither ad")
	b.sees("#value", "undefined")
	b.fill("[name=expression]", "other.Memory +")
	b.sees("#expression-problem", "other.Memory +")
	b.fill("[name=expression]", "other.Memory + Memory")
	b.sees("#value", "65537")
	b.do(chromedp.Reload())
	b.sees("#value", "65537")
}

func TestIntentAndItsRepairs(t *testing.T) {
	s, dir := startServer(t), example("tosca/three-tier")
	s.run("advertise", "--inventory", dir+"/inventory.yaml", "--inventory", dir+"/inventory-elk.yaml", "--inventory", dir+"/inventory-loki.yaml")
	s.run("intent", "apply", "shop", dir+"/template.yaml")
	b := newTab(t, s.site())
	b.open("intents")
	b.followText("shop")
	b.sees(".graph", "substituted by elk")
	s.run("withdraw", "--resource", "eu-large")
	b.sees(".graph", "substituted by loki")
	b.sees("#repair", "It lost eu-large")
	b.sees("#losses", "eu-large")
	b.inspect("intent-repaired")

	for _, provider := range eval[[]string](b, `[...document.querySelectorAll(".provider a")].map((a) => a.textContent)`) {
		s.run("withdraw", "--resource", provider)
	}
	b.sees("h1", "degraded")
	b.sees(".graph", "not bound")
	b.sees("#shortfalls", "web host: it needs")
	b.inspect("intent-degraded")
	b.open("")
	b.sees("#attention", "Intent shop is not satisfied")
}

func TestKeyboard(t *testing.T) {
	s := startServer(t)
	s.advertise("admin", "resources", `[Name = "alder"; Requirements = true]`)
	b := newTab(t, s.site())
	reach := func(text string) {
		t.Helper()
		for range 40 {
			b.press("\t")
			if eval[bool](b, `document.activeElement.textContent == %s && getComputedStyle(document.activeElement).outlineStyle != "none"`, text) {
				return
			}
		}
		t.Fatalf("Tab does not reach %s", text)
	}
	b.open("")
	for _, text := range []string{"Resources", "alder", "Cordon", "Cordon"} {
		reach(text)
		b.leave(func() { b.press("\r") })
	}
	b.sees("h1", "cordoned")

	// An update leaves the focus where it is.
	reach("Withdraw")
	s.run("annotate", "--resource", "alder", "Colour=\"green\"")
	b.sees(".ad", "green")
	b.await(`document.activeElement.id == "withdraw"`)
}

func TestHostileNames(t *testing.T) {
	names := []string{
		`<script>alert(1)</script>`, `"><img src=x onerror=alert(1)>`, `</textarea></title></svg><script>alert(1)</script>`,
		`javascript:alert(1)`, `../../v1/status?x=1&y=%zz#z`, `{{.}} ' \ " || true || "`, "tab\there\ndata: {}\n\n\u202egnp", strings.Repeat("W", 400),
	}
	s := startServer(t)
	b := newTab(t, s.site())
	b.open("resources")
	b.sees("#connection", "Live")
	var resources, requests string
	for _, name := range names {
		literal := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
		resources += `[Name = ` + literal + `; Rack = Name; PartitionableSlot = true; MachineResources = "Cpus GPUs"; Cpus = 2; GPUs = 1;
			AvailableGPUs = {[Id = ` + literal + `]}; '<img src=x>' = 1; Requirements = true]`
		requests += `[Name = ` + literal + `; Owner = ` + literal + `; RequestGPUs = 1; Requirements = other.Name == ` + literal + `]`
	}
	s.advertise("admin", "resources", resources)
	s.advertise("admin", "requests", requests+`[Name = "<img src=y>"; Requirements = other.Rack == "<img src=x onerror=alert(1)>"]`)
	s.as("admin", `[Name = "<img src=z>"; RequestCpus = 1; Requirements = true]`, "intent", "apply", "<img src=x>", "-")
	s.run("cordon", names[0], "--reason", names[1])
	s.run("release", "2")
	staysText := func() {
		t.Helper()
		b.checkFaults()
		if b.count("main :is(script, img)") > 0 || b.count(`a:not([href^="/ui/"], .skip)`) > 0 || b.count("#failure") > 0 {
			t.Errorf("an ad's text has broken %s", eval[string](b, `location.href + document.querySelector("main").innerHTML`))
		}
	}
	b.sees("td", names[0]) // by an update
	staysText()

	for _, v := range []view{
		{"overview", "", "#queue", "<img src=y>"}, {"resources", "resources?columns=Rack", "td", names[1]}, {"requests", "requests", "td", names[2]},
		{"map", "map?by=Rack", "#timeline", names[1]}, {"accounts", "accounts", "td", names[0]}, {"history", "history", "td", "done"},
		{"intents", "intents", "td", "<img src=x>"}, {"intent", "intent?name=" + url.QueryEscape("<img src=x>"), ".graph", "<img src=z>"},
		{"long", "resource?name=" + names[7], "h1", names[7]}, {"problem", "resources?where=" + url.QueryEscape(names[2]), ".problem", "/textarea"},
		{"playground", "playground?expression=Name&request=" + url.QueryEscape(names[2]), "#value", names[2]},
	} {
		b.visit("hostile", v)
		staysText()
	}
	// Each group's link selects its own resource and no other, and leads on to that resource and its request.
	for row := range names {
		b.open("resources?group=Rack")
		b.follow("tbody tr:nth-child(" + strconv.Itoa(row+1) + ") a")
		b.sees("#total", "1 resource")
		b.follow("tbody a")
		staysText()
		b.follow("#claims a, .card table a")
		staysText()
	}
}
