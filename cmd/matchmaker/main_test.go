package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/cli"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

func expectRefusal(t *testing.T, cause string, args ...string) {
	t.Helper()
	cmd := matchmaker(t, args...)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), cause) {
		t.Errorf("%v ends with %v and %q, want %q", args, cmd.ProcessState, out, cause)
	}
}

func TestItRefusesToStart(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "pool.db"), bytes.Repeat([]byte("junk"), 9000), 0o600))
	expectRefusal(t, "pool.db: the data is damaged", "--data", dir, "--listen", "127.0.0.1:0")
	expectRefusal(t, "pass --insecure", "--data", dir, "--listen", ":0")
	for _, name := range []string{"--config", "--data", "--pool"} {
		expectRefusal(t, name+" is empty", "--data", dir, "--listen", "127.0.0.1:0", name, "")
	}
	expectRefusal(t, `--order is "random"`, "--data", dir, "--order", "random")
	expectRefusal(t, `symmatch.yaml:4: unknown key "manuel"`, configure(t, dir, "manuel: true")...)
}

func TestShutdownEndsWatchesAndKeepsThePool(t *testing.T) {
	args := configure(t, t.TempDir(), "manual: true")
	p := start(t, args...)
	c := p.dial()
	watch := st.Must(c.Watch(t.Context(), &pb.WatchRequest{After: c.Put(st.Ads(st.Resource, st.Plain("node", "")))}))(t)
	st.Must(watch.Recv())(t)
	p.stop()
	if _, err := watch.Recv(); wire.Reason(err) != "SHUTTING_DOWN" {
		t.Errorf("the watch ends with %v", err)
	}
	if state := start(t, append(args, "--manual=false")...).dial().State(); state.Resources != 1 || state.Manual {
		t.Errorf("after a restart, with a flag over the config: %v", state)
	}
}

func TestAFullDiskFailsTheWriteAndLosesNothing(t *testing.T) {
	args := configure(t, t.TempDir(), "")
	cmd := matchmaker(t, args...)
	// The kernel refuses to let a file grow past this many blocks.
	cmd.Args = append([]string{"sh", "-c", `ulimit -f 2048 && exec "$@"`, "sh"}, cmd.Args...)
	var err error
	if cmd.Path, err = exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	p := launch(t, cmd).ready()
	c := p.dial()
	var acknowledged []string
	for n := 0; err == nil && n < 1000; n++ {
		var noise strings.Builder
		for range 2000 {
			noise.WriteString(rand.Text())
		}
		name := fmt.Sprintf("n%04d", n)
		if _, err = c.Advertise(t.Context(), st.Ads(st.Resource, st.Plain(name, `Noise = "`+noise.String()+`"`))); err == nil {
			acknowledged = append(acknowledged, name)
		}
	}
	if wire.Reason(err) != "STORE_FULL" || len(acknowledged) == 0 {
		t.Fatalf("after %d writes: %v", len(acknowledged), err)
	}
	whileFull := c.Names(st.Resource)
	p.kill()
	c = start(t, args...).dial()
	if later := c.Names(st.Resource); !slices.Equal(whileFull, acknowledged) || !slices.Equal(later, acknowledged) {
		t.Errorf("acknowledged %q, had %q while full, and %q later", acknowledged, whileFull, later)
	}
	c.Put(st.Ads(st.Resource, st.Plain("more", "")))
}

func TestBackupAndRestore(t *testing.T) {
	dir := t.TempDir()
	p := start(t, configure(t, t.TempDir(), "")...)
	c, backup := p.dial(), filepath.Join(dir, "pool.backup")
	c.Put(st.Ads(st.Resource, st.Plain("node", "Shared = true")))
	c.Put(st.Ads(st.Request, st.Plain("saved", "")))
	saved := c.ClaimOf("saved")
	if code := cli.Run(t.Context(), []string{"backup", backup, "--server", p.GRPC}, nil, t.Output(), t.Output()); code != 0 {
		t.Fatalf("backup exits with %d", code)
	}
	old := c.Put(st.Ads(st.Request, st.Plain("lost", "")))
	lost := c.ClaimOf("lost")

	args := configure(t, dir, "")
	whole := st.Must(os.ReadFile(backup))(t)
	check(t, os.WriteFile(backup+".cut", whole[:len(whole)-9], 0o600))
	expectRefusal(t, "cut short", append(args, "restore", backup+".cut")...)
	st.Must(matchmaker(t, append(args, "restore", backup)...).Output())(t)
	expectRefusal(t, "already holds a pool", append(args, "restore", backup)...)

	c = start(t, args...).dial()
	for range 3 { // past the old counter, which must not be taken for one of this epoch
		c.Put(st.Ads(st.Request, st.Plain("new", "N = \""+rand.Text()+"\"")))
	}
	if got := c.Names(st.Request); !slices.Equal(got, []string{"new", "saved"}) || c.ClaimOf("saved").Id != saved.Id || c.ClaimOf("new").Id <= lost.Id {
		t.Errorf("the requests are %q, and the claims %v", got, c.Claims())
	}
	watch := st.Must(c.Watch(t.Context(), &pb.WatchRequest{After: old}))(t)
	if first := st.Must(watch.Recv())(t); !first.Snapshot || first.Revision.Epoch <= old.Epoch {
		t.Errorf("a watch from %v gets %v", old, first)
	}
}
