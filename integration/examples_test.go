//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestRoundTrips(t *testing.T) {
	for _, tool := range []string{"curl", "grpcurl"} {
		t.Run(tool, func(t *testing.T) {
			s := newShell(t)
			grpc, http := s.serve("matchmaker")
			out := s.run(example("roundtrip/"+tool+".sh"), map[string]string{"curl": http, "grpcurl": grpc}[tool])
			if !regexp.MustCompile(`"request":\s*"build-42",\s*"resource":\s*"runner-1"`).MatchString(out) || strings.Contains(out, `"message"`) {
				t.Errorf("want a claim and no failure, got:\n%s", out)
			}
			if left := s.run("negotiator", "query", "--kind", "requests", "-o", "tsv"); left != "" {
				t.Errorf("the request is still there: %s", left)
			}
		})
	}
}

// A fleet is a server for the example scheduler and workers.
type fleet struct {
	*shell
	server string
}

func newFleet(t *testing.T) fleet {
	s := newShell(t)
	server, _ := s.serve("matchmaker")
	return fleet{s, server}
}

func (f fleet) worker(name, cpus string) *process {
	worker := f.start("worker", "--server", f.server, "--name", name, "--cpus", cpus, "--ttl", "5s")
	worker.await("is in the pool")
	return worker
}

// stuck starts a job that prefers the larger worker, and on the one named big lasts
// as long as that does. It returns once the job runs there.
func (f fleet) stuck() (scheduler, big *process, pid int) {
	big = f.worker("big", "8")
	f.worker("small", "2")
	f.write("job.sh", `echo "pid $$ runs"
while [ $SYMMATCH_RESOURCE = big ] && kill -0 $1; do sleep 0.1; done
echo $SYMMATCH_CLAIM > $SYMMATCH_RESOURCE.done`)
	jobs := f.write("jobs.ads", `[Name = "long"; Command = "sh job.sh $PPID; true"; Requirements = true; Rank = other.Cpus]`)
	scheduler = f.start("scheduler", "--server", f.server, jobs)
	pid, err := strconv.Atoi(big.await(`pid (\d+) runs`)[1])
	check(f.t, err)
	return scheduler, big, pid
}

func TestSchedulerRunsCommands(t *testing.T) {
	f := newFleet(t)
	worker := f.worker("alder", "4")
	contains(t, f.run("scheduler", "--server", f.server, example("scheduler/jobs.ads")), "greet: exit 0", "nap: exit 0", "where: exit 0")
	contains(t, worker.output(), "hello from alder")

	contains(t, f.run("scheduler", "--server", f.server, example("scheduler/parts.ads")), "sweep[2]: exit 0", "sweep: exit 0", "ring[1]: exit 0", "ring: exit 0")
	contains(t, worker.output(), "task 2", "host 1")

	failing := f.write("jobs.ads", `[Name = "bad"; Command = "exit 3"; Requirements = true]`)
	contains(t, f.exits(1, "scheduler", "--server", f.server, failing), "bad: exit 3")
	contains(t, f.run("negotiator", "history", "bad", "--server", f.server), "failed", "ExitCode = 3")
}

func TestJobOutlivesItsWorker(t *testing.T) {
	for signal, cause := range map[syscall.Signal]string{syscall.SIGKILL: "CAUSE_EXPIRED", syscall.SIGTERM: "CAUSE_WITHDRAWN"} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFleet(t)
			scheduler, big, _ := f.stuck()
			check(t, big.Process.Signal(signal))
			if status := scheduler.status(); status != 0 {
				t.Errorf("the scheduler's status is %d", status)
			}
			contains(t, scheduler.output(), "long: lost big ("+cause+")\nlong: granted small as claim 2\nlong: exit 0")
			contains(t, read(t, filepath.Join(f.dir, "small.done")), "2")
		})
	}
}

func TestInterruptedSchedulerStopsItsJobs(t *testing.T) {
	f := newFleet(t)
	scheduler, big, pid := f.stuck()
	scheduler.await("granted big")
	check(t, scheduler.Process.Signal(os.Interrupt))
	big.await("long: stopped: the claim has ended")
	big.until("the end of the command's child", func() bool {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}
