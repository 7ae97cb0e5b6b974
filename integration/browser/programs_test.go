package browser

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var bin = flag.String("bin", "../../bin", "the folder of the programs")

func example(path string) string { return filepath.Join("../../examples", path) }

// start runs a program until the test ends, or stop sends it a signal.
func start(t *testing.T, cmd *exec.Cmd) (stop func(os.Signal)) {
	check(t, cmd.Start())
	var once sync.Once
	stop = func(signal os.Signal) {
		once.Do(func() {
			check(t, cmd.Process.Signal(signal))
			if err := cmd.Wait(); err != nil && signal != os.Kill {
				t.Errorf("%s ended with %v", cmd.Path, err)
			}
		})
	}
	t.Cleanup(func() { stop(syscall.SIGTERM) })
	return stop
}

// startUI runs negotiator ui, and returns the URL that it prints.
func startUI(t *testing.T, args ...string) string {
	cmd := exec.Command(filepath.Join(*bin, "negotiator"), append([]string{"ui"}, args...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	check(t, err)
	start(t, cmd)
	url, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(url)
}

// A server is a matchmaker. Started again, it has the same addresses and data.
type server struct {
	t          *testing.T
	dir        string
	GRPC, HTTP string
	cmd        *exec.Cmd
	stop       func(os.Signal)
}

func tokenOf(identity string) string { return "the-token-of-" + identity }

// startServer takes identities as "name: role". With any, one must be named admin.
func startServer(t *testing.T, identities ...string) *server {
	s := &server{t: t, dir: t.TempDir(), GRPC: "127.0.0.1:0", HTTP: "127.0.0.1:0"}
	s.configure(identities...)
	s.start()
	return s
}

func (s *server) configure(identities ...string) {
	config := "data: data\nlog: {format: json}\nidentities:\n"
	for _, identity := range identities {
		name, role, _ := strings.Cut(identity, ": ")
		config += fmt.Sprintf("- {name: %s, role: %s, token_sha256: '%x'}\n", name, role, sha256.Sum256([]byte(tokenOf(name))))
	}
	check(s.t, os.WriteFile(filepath.Join(s.dir, "symmatch.yaml"), []byte(config), 0o600))
}

func (s *server) start() {
	s.cmd = exec.Command(filepath.Join(*bin, "matchmaker"), "--config", filepath.Join(s.dir, "symmatch.yaml"), "--listen", s.GRPC, "--http", s.HTTP)
	log, err := s.cmd.StderrPipe()
	check(s.t, err)
	s.stop = start(s.t, s.cmd)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var line struct{ Msg, GRPC, HTTP string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "serving" {
			s.GRPC, s.HTTP = line.GRPC, line.HTTP
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
		s.t.Log(lines.Text())
	}
	s.t.Fatal("the server did not start")
}

func (s *server) site() string { return "http://" + s.HTTP + "/ui/" }

// as runs a command of negotiator as an identity, with some standard input.
func (s *server) as(identity, input string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(filepath.Join(*bin, "negotiator"), args...)
	cmd.Env = append(os.Environ(), "SYMMATCH_SERVER="+s.GRPC, "SYMMATCH_TOKEN="+tokenOf(identity))
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("negotiator %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s *server) run(args ...string) string {
	s.t.Helper()
	return s.as("admin", "", args...)
}

// advertise takes "resources" or "requests".
func (s *server) advertise(identity, kind, ads string) {
	s.t.Helper()
	s.as(identity, ads, "advertise", "--"+kind, "-")
}
