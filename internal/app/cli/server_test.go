package cli_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// servedFiles starts a server for the commands to find, in a folder with a small pool.
func servedFiles(t *testing.T) *st.Running {
	config := st.Config(t)
	config.Manual, config.Order = true, "input"
	s := st.Start(t, config)
	t.Setenv("SYMMATCH_SERVER", s.Addr())
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pool": st.Plain("big", `Cpus = 2 * Half; Half = 4; Note = "\377"; Requirements = time() > 1000`) + st.Plain("small", "Cpus = 1"),
		"jobs": st.Plain("a", "Rank = other.Cpus") + st.Plain("b", "") + st.Plain("c", "Requirements = other.Cpus > 99"),
		"less": st.Plain("small", "Cpus = 1"), "empty": "", "nameless": "A = 1", "sly": "\n" + st.Plain("x", "Owner = Y"),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// transcript runs a command, and returns all that it prints and then its exit status.
func transcript(ctx context.Context, args string) string {
	var out, errs strings.Builder
	status := cli.Run(ctx, strings.Fields(args), nil, &out, &errs)
	return fmt.Sprint(out.String(), errs.String(), status)
}

func TestAServerAnswersAsFilesDo(t *testing.T) {
	servedFiles(t)
	transcript(t.Context(), "advertise --resources pool --requests jobs")
	for _, c := range [][2]string{
		{"query", "--resources pool"},
		{"query -o json", "--resources pool"},
		{"query -o long --attrs cpus", "--resources pool"},
		{"query -o tsv --attrs Cpus,Note,X", "--resources pool"},
		{"query --sort Cpus --limit 1", "--resources pool"},
		{"query --constraint Requirements --now 999", "--resources pool"},
		{"query --kind requests --limit 2 -o new", "--requests jobs"},
		{"match --requests jobs --now 1001 -o json", "--resources pool"},
		{"match --requests jobs --now 1000 --top 2", "--resources pool"},
		{"negotiate -o json", "--resources pool --requests jobs --order input"},
	} {
		args, files := c[0], c[1]
		if got, want := transcript(t.Context(), args), transcript(t.Context(), args+" "+files); got != want || !strings.HasSuffix(got, "\n0") {
			t.Errorf("%s prints\n%s\nand on files\n%s", args, got, want)
		}
	}
}

func TestTheCommandsOfAServer(t *testing.T) {
	s := servedFiles(t)
	epoch := s.State().Revision.Epoch
	for _, step := range [][2]string{
		{"advertise --resources pool --requests jobs", "advertised 2 resources\nadvertised 3 requests\n0"},
		{"advertise --requests nameless", "nameless:1:1: on a server an ad needs .*\n2"},
		{"advertise --requests sly", "sly:2:1: Owner must be a string literal\nnegotiator: the server refused 1 ad\n2"},
		{"cordon small", "cordoned resource small\n0"},
		{"negotiate -o tsv", "a\tbig\nb\t-\nc\t-\n0"},
		{"cordon small --undo -o tsv", "uncordoned\tresource\tsmall\n0"},
		{"negotiate -o tsv", "a\tbig\nb\tsmall\nc\t-\n0"},
		{"claims -o tsv", "a\tbig\t1\nb\tsmall\t2\n0"},
		{"claims --resource small -o json", `(?s)\[\s+\{\s+"id": 2,.*\]\n0`},
		{"watch --claims --limit 1", `\S+  snapshot  granted +claim 1: a on big\n0`},
		{"release 1", "released claim 1\n0"},
		{"release 1", "negotiator: claim 1 has ended, or was never granted\n2"},
		{"release 2 --refuse", "refused claim 2\n0"},
		{
			fmt.Sprintf("watch --after %d.2 --request a --limit 3 -o tsv", epoch),
			"\\S+\tgranted\tclaim\t1\ta\tbig\t\n\\S+\tended\tclaim\t1\ta\tbig\tdone\n\\S+\tremoved\trequest\ta\t\t\tdone\n0",
		},
		{"watch --after 1.1 --limit 1 -o json", `\{.*"snapshot":true.*"name":"big"\}\nwarning: the server no longer has .*\n0`},
		{"withdraw --request c --request z", "withdrew request c\nnegotiator: the pool has no request \"z\"\n2"},
		{"advertise --resources empty --sync", "(?s).*add --force.*2"},
		{"advertise --resources less --sync", "advertised resource small\nwithdrew resource big\n0"},
		{"advertise --resources empty --sync --force", "withdrew resource small\n(.*\n)?0"},
		{"status -o json", `(?s).*"leader": "` + s.Addr() + `".*"requests": 1,\s+"resources": 0,.*0`},
	} {
		if got := transcript(t.Context(), step[0]); !regexp.MustCompile(`^` + step[1] + `$`).MatchString(got) {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
	s.Stop()
	for _, command := range []string{"status", "watch", "negotiate"} {
		if got := transcript(t.Context(), command+" --retry-for 0"); !strings.Contains(got, "cannot reach a server at "+s.Addr()) || !strings.HasSuffix(got, "2") {
			t.Errorf("%s without a server: %q", command, got)
		}
	}
}

func TestKeepRenewsUntilInterruptedOrUntilNothingIsLeft(t *testing.T) {
	s := servedFiles(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	resources, requests := make(chan string, 1), make(chan string, 1)
	go func() { resources <- transcript(ctx, "advertise --resources pool --keep --ttl 600ms") }()
	go func() { requests <- transcript(t.Context(), "advertise --requests less --keep --ttl 600ms") }()
	present := func() bool { state := s.State(); return state.Resources == 2 && state.Requests == 1 }
	st.Eventually(t, "the ads are there", present)
	time.Sleep(time.Second)
	st.Eventually(t, "the request is withdrawn", func() bool {
		return present() && strings.HasSuffix(transcript(t.Context(), "withdraw --request small"), "0")
	})
	if got, want := <-requests, "advertised request small\nrequest small has left the pool: withdrawn\n0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	interrupt()
	if got, want := <-resources, "advertised 2 resources\n0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	st.Eventually(t, "the resources expire", func() bool { return s.State().Resources == 0 })
}
