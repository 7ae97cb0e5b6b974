//go:build integration

// Package integration tests the programs with other people's: see "make test-integration".
// Everything listens on loopback, and is told every address that it may call.
package integration

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// patience allows for a slow and busy machine.
const patience = 2 * time.Minute

// root is the top of the checkout.
var root string

// TestMain builds the programs as a release does, so that all builds here share a cache.
func TestMain(m *testing.M) {
	var err error
	if root, err = filepath.Abs(".."); err != nil {
		log.Fatal(err)
	}
	bin := filepath.Join(root, ".cache", "integration-bin")
	if err := errors.Join(os.Setenv("CGO_ENABLED", "0"), os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		log.Fatal(err)
	}
	build := exec.Command("go", "build", "-C", root, "-trimpath", "-o", bin+"/", "./cmd/...", "./examples/...")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func example(path string) string { return filepath.Join(root, "examples", path) }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is not in:\n%s", want, text)
		}
	}
}

// A shell runs programs in a folder of its own. They inherit only PATH, so no proxy,
// kubeconfig, in-cluster setting or HTCondor config of the user's can lead them elsewhere.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T) *shell {
	dir := t.TempDir()
	return &shell{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}}
}

func (s *shell) write(name, text string) string {
	path := filepath.Join(s.dir, name)
	check(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *shell) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	return cmd
}

// exits runs a program that must end with a status, and returns its standard output.
func (s *shell) exits(status int, args ...string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*patience)
	defer cancel()
	cmd := s.command(ctx, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("%v: %v, want status %d\n%s%s", args, err, status, out, &stderr)
	}
	return string(out)
}

func (s *shell) run(args ...string) string {
	s.t.Helper()
	return s.exits(0, args...)
}

// A process runs in the background, until the test ends at the latest.
type process struct {
	*exec.Cmd
	t      *testing.T
	log    string
	exited chan struct{}
}

func (s *shell) start(args ...string) *process {
	s.t.Helper()
	out, err := os.CreateTemp(s.dir, "*.log")
	check(s.t, err)
	defer out.Close()
	p := &process{s.command(s.t.Context(), args...), s.t, out.Name(), make(chan struct{})}
	p.Stdout, p.Stderr = out, out
	check(s.t, p.Start())
	go func() {
		_ = p.Wait() // ProcessState tells how it ended
		close(p.exited)
	}()
	s.t.Cleanup(func() {
		if <-p.exited; s.t.Failed() {
			text := p.output()
			s.t.Logf("%s wrote:\n%s", args[0], text[max(len(text)-3000, 0):])
		}
	})
	return p
}

func (p *process) output() string { return read(p.t, p.log) }

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// until waits for a condition, for as long as the process lives.
func (p *process) until(what string, holds func() bool) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		over := p.ended() || time.Since(start) > patience
		if holds() {
			return
		}
		if over {
			p.t.Fatalf("%s: waited in vain for %s", p.Args[0], what)
		}
	}
}

// await waits for output, and returns the pattern's submatches.
func (p *process) await(pattern string) (found []string) {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	p.until(pattern, func() bool {
		found = re.FindStringSubmatch(p.output())
		return found != nil
	})
	return found
}

// status waits for the process to end.
func (p *process) status() int {
	p.t.Helper()
	p.until("its end", p.ended)
	return p.ProcessState.ExitCode()
}

// kill ends the process as kill -9 does.
func (p *process) kill() {
	p.t.Helper()
	check(p.t, p.Process.Kill())
	<-p.exited
}

// serve starts a matchmaker, and has every later negotiator call it.
func (s *shell) serve(program string, flags ...string) (grpc, http string) {
	s.t.Helper()
	server := s.start(append([]string{program, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags...)...)
	found := server.await(`msg=serving.* grpc=(\S+) http=(\S+) `)
	s.env = append(s.env, "SYMMATCH_SERVER="+found[1])
	return found[1], found[2]
}

// freePort is for a program that cannot choose its own.
func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	check(t, err)
	return port
}
