//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A pythonFleet is a server that comes back on the same ports, and the Python worker.
type pythonFleet struct {
	*shell
	server, worker *process
}

func newPythonFleet(t *testing.T, ttl string) *pythonFleet {
	f := &pythonFleet{shell: newShell(t)}
	grpc, http := "127.0.0.1:"+freePort(t), "127.0.0.1:"+freePort(t)
	f.env = append(f.env, "SYMMATCH_SERVER="+grpc)
	f.server = f.start("matchmaker", "--listen", grpc, "--http", http)
	f.worker = f.start("python3", example("python/worker.py"), "--server", "http://"+http, "--name", "py", "--cpus", "2", "--ttl", ttl)
	f.worker.await("is in the pool")
	f.worker.await("snapshot")
	return f
}

// submit advertises a job that notes its claim in NAME.runs, and then lasts until NAME.end exists.
func (f *pythonFleet) submit(name string) {
	f.write("job.sh", `echo $SYMMATCH_CLAIM >> $1.runs; echo "$1 runs"; while [ ! -e $1.end ] && kill -0 $2; do sleep 0.05; done`)
	f.run("negotiator", "advertise", "--requests",
		f.write("job.ad", fmt.Sprintf(`[Name = %q; Command = "sh job.sh %[1]s $PPID; exit 3"; Requirements = true]`, name)))
	f.worker.await(name + " runs")
}

// ran waits for every request to be done, and checks the claims under which a job has run.
func (f *pythonFleet) ran(name, claims string) {
	f.t.Helper()
	f.worker.until("an empty queue", func() bool { return f.run("negotiator", "query", "--kind", "requests", "-o", "tsv") == "" })
	if got := strings.Join(strings.Fields(read(f.t, filepath.Join(f.dir, name+".runs"))), " "); got != claims {
		f.t.Errorf("%s ran under the claims %q, want %q", name, got, claims)
	}
}

func TestPythonWorkerOutlivesTheServer(t *testing.T) {
	// No renewal falls due in this test, so only the watch can bring a claim.
	f := newPythonFleet(t, "3000")
	f.submit("first")
	f.server.kill()
	f.write("first.end", "")
	f.worker.await("first: exit 3")

	f.server = f.start(f.server.Args...)
	f.server.await("msg=serving")
	f.ran("first", "1")
	f.write("second.end", "")
	f.submit("second")
	f.ran("second", "2")
	if n := strings.Count(f.worker.output(), "snapshot"); n != 1 {
		t.Errorf("the watch was not resumed, but started %d times", n)
	}

	check(t, f.worker.Process.Signal(syscall.SIGTERM))
	if status, left := f.worker.status(), f.run("negotiator", "query", "-o", "tsv"); status != 0 || left != "" {
		t.Errorf("the worker's status is %d, and it left %q", status, left)
	}
}

func TestPythonWorkerKeepsToItsLease(t *testing.T) {
	f := newPythonFleet(t, "3")
	f.submit("long")
	f.server.kill()
	f.worker.await("long: stopped")

	// A restart starts the lease afresh, so the claim is still there, and its job runs again.
	f.server = f.start(f.server.Args...)
	f.worker.await(`(?s)long: stopped.*long runs`)

	// A worker that hangs loses its ad and its claim, and comes back for another.
	check(t, f.worker.Process.Signal(syscall.SIGSTOP))
	f.server.until("the expiry", func() bool { return f.run("negotiator", "query", "-o", "tsv") == "" })
	check(t, f.worker.Process.Signal(syscall.SIGCONT))
	f.worker.await(`(?s)(long runs.*){3}`)
	f.write("long.end", "")
	f.ran("long", "1 1 2")
}
