package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/symmatch/symmatch/api/client"
	st "github.com/symmatch/symmatch/internal/app/servertest"
)

var binary = flag.String("binary", "", "the matchmaker to test (default: this program's own main)")

const asServer = "SYMMATCH_TEST_AS_SERVER"

// TestMain makes the test program a matchmaker when it is run as one. So the
// tests have real processes to kill, and the race detector sees inside them.
func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func matchmaker(t testing.TB, args ...string) *exec.Cmd {
	path := *binary
	if path == "" {
		path = st.Must(os.Executable())(t)
	}
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(os.Environ(), asServer+"=1", "GORACE=halt_on_error=1")
	return cmd
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// configure writes a config file in a folder, and returns the arguments to serve it.
func configure(t testing.TB, dir, yaml string) []string {
	file := filepath.Join(dir, "symmatch.yaml")
	check(t, os.WriteFile(file, []byte("listen: 127.0.0.1:0\ndata: data\nlog: {format: json}\n"+yaml), 0o600))
	return []string{"--config", file}
}

// A process is a matchmaker that has been started.
type process struct {
	t   testing.TB
	cmd *exec.Cmd
	// serving is closed once the addresses are known.
	serving, exited chan struct{}
	GRPC, HTTP      string
	log             strings.Builder
}

func launch(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{t: t, cmd: cmd, serving: make(chan struct{}), exited: make(chan struct{})}
	lines := bufio.NewScanner(st.Must(cmd.StderrPipe())(t))
	check(t, cmd.Start())
	go func() {
		defer close(p.exited)
		for lines.Scan() {
			fmt.Fprintln(&p.log, lines.Text())
			var line struct{ Msg, GRPC, HTTP string }
			if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "serving" {
				p.GRPC, p.HTTP = line.GRPC, line.HTTP
				close(p.serving)
			}
		}
		_ = cmd.Wait() // whoever ends it reads its state
	}()
	t.Cleanup(func() {
		<-p.exited
		if log := p.log.String(); t.Failed() {
			t.Logf("the log of the server at %s ends:\n%s", p.GRPC, log[max(len(log)-4000, 0):])
		}
	})
	return p
}

func start(t testing.TB, args ...string) *process {
	t.Helper()
	return launch(t, matchmaker(t, args...)).ready()
}

func (p *process) ready() *process {
	p.t.Helper()
	select {
	case <-p.serving:
	case <-p.exited:
		p.t.Fatalf("the server did not start:\n%s", &p.log)
	case <-time.After(2 * st.Patience):
		p.t.Fatal("the server is still starting")
	}
	return p
}

func (p *process) dial() st.Client { return st.Dial(p.t, p.GRPC, client.Options{}) }

// kill is kill -9.
func (p *process) kill() {
	p.t.Helper()
	_ = p.cmd.Process.Kill()
	if <-p.exited; p.cmd.ProcessState.Exited() {
		p.t.Fatalf("the server had already exited:\n%s", &p.log)
	}
}

func (p *process) stop() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	if <-p.exited; !p.cmd.ProcessState.Success() {
		p.t.Fatalf("the server ended with %v:\n%s", p.cmd.ProcessState, &p.log)
	}
}
