//go:build integration

package integration

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const module, version = "github.com/symmatch/symmatch", "v0.99.0"

// tryPrograms does the README's job with the programs in a folder.
func tryPrograms(t *testing.T, bin, pool string) {
	s := newShell(t)
	negotiator, matchmaker := filepath.Join(bin, "negotiator"), filepath.Join(bin, "matchmaker")
	files := []string{"--resources", filepath.Join(pool, "resources.ads"), "--requests", filepath.Join(pool, "requests.ads")}
	contains(t, s.run(append([]string{negotiator, "negotiate", "-o", "tsv"}, files...)...), "train\tbirch\n")
	s.serve(matchmaker)
	s.run(append([]string{negotiator, "advertise"}, files...)...)
	contains(t, s.run(negotiator, "negotiate", "-o", "tsv"), "train\tbirch\n")

	for _, program := range []string{negotiator, matchmaker} {
		contains(t, s.run(program, "--version"), " version "+version+"\n")
		for _, kind := range []string{"bash", "zsh", "fish", "powershell"} {
			contains(t, s.run(program, "completion", kind), filepath.Base(program))
		}
	}
	contains(t, s.run(negotiator, "__complete", "nego"), "negotiate")
}

// publish returns a local repository that has the work tree, tagged with the version.
func (s *shell) publish() string {
	repository := filepath.Join(s.dir, "symmatch.git")
	s.run("git", "init", "--bare", repository)
	git := []string{"git", "-C", root, "--git-dir", repository, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@localhost"}
	s.run(append(git, "add", "--all")...)
	s.run(append(git, "commit", "--message", "Release")...)
	s.run(append(git, "tag", version)...)
	return repository
}

func TestArchive(t *testing.T) {
	s := newShell(t)
	s.run("git", "clone", s.publish(), "checkout")
	s.env = os.Environ() // for Go's caches
	s.run("make", "-C", "checkout", "dist", "DIST="+s.dir, "DIST_TARGETS=linux/"+runtime.GOARCH)
	archive, _, _ := strings.Cut(s.run("sha256sum", "--check", "SHA256SUMS"), ":")
	s.run("tar", "xzf", archive)
	top := filepath.Join(s.dir, "symmatch")
	tryPrograms(t, filepath.Join(top, "bin"), filepath.Join(top, "examples/pool"))
	contains(t, archive, version)
	contains(t, read(t, filepath.Join(top, "licenses/google.golang.org/grpc/LICENSE")), "Apache")

	for _, name := range []string{"negotiator", "matchmaker"} {
		program, err := elf.Open(filepath.Join(top, "bin", name))
		check(t, err)
		if program.Section(".interp") != nil {
			t.Errorf("%s is not static", name)
		}
		check(t, program.Close())
	}
}

// Go gets the module from the local repository and its dependencies from the module
// cache, and so needs no network.
func TestFromGit(t *testing.T) {
	s := newShell(t)
	repository := s.publish()

	user := &shell{t, root, os.Environ()}
	user.run("go", "mod", "download")
	caches := strings.Split(user.run("go", "env", "GOMODCACHE", "GOCACHE", "GOROOT"), "\n")
	goTool := filepath.Join(caches[2], "bin", "go")
	s.env = append(s.env,
		"GOPROXY=file://"+caches[0]+"/cache/download", "GOCACHE="+caches[1], "GOPRIVATE="+module, "GOSUMDB=off",
		"GOTOOLCHAIN=local", "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0", "GOPATH="+filepath.Join(s.dir, "go"),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	)
	s.run(goTool, "telemetry", "off")

	s.run(goTool, "install", module+"/cmd/...@"+version)
	tryPrograms(t, filepath.Join(s.dir, "go/bin"), example("pool"))

	s.dir = t.TempDir()
	s.write("main.go", read(t, "testdata/importer/main.go"))
	s.run(goTool, "mod", "init", "importer")
	s.run(goTool, "get", module+"/matchmaker@"+version)
	contains(t, s.run(goTool, "run", "."), "true alder")
	for compiled := range strings.Lines(s.run(goTool, "list", "-deps", ".")) {
		for _, heavy := range []string{"grpc", "protobuf", "etcd", "k8s.io"} {
			if strings.Contains(compiled, heavy) {
				t.Errorf("a user of the library compiles %s", compiled)
			}
		}
	}
}
