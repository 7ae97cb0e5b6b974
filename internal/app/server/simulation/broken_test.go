package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var breakCode = flag.Bool("break", false, "build the server with one function broken at a time, and check that the simulation notices")

// A mutation makes a function return at once. It depends only on the function's name, and on those of its parameters that it uses.
type mutation struct {
	invariant        invariant
	folder, function string
	statement        string
}

var mutations = []mutation{
	{notOverdrawn, "matchmaker/internal/capacity", "Ledger.Take", "return l"},
	{nothingLost, "internal/app/store", "Bolt.Append", "return nil"},
	{matched, "matchmaker/internal/index", "Searcher.SetClock", "return"},
	{jobsWhole, "matchmaker/internal/schedule", "Scheduler.settleJobs", "return"},
	{withinLimits, "matchmaker/internal/share", "Tentative.Blocker", "return nil"},
	{nothingWaits, "matchmaker/internal/schedule", "observer.limitsFreed", "return"},
	{rebuiltIsSame, "matchmaker", "progressOf", "return Progressed{}, false"},
	{promisesKept, "matchmaker/internal/placement", "Planner.delayed", "return nil"},
	{deadlinesKept, "internal/app/server/lease", "Table.Renew", "return true"},
	{serverKeepsGoing, "internal/app/server/keeper", "Keeper.retryStore", "k.retryAt = time.Now().Add(time.Second); return"},
}

// TestEachInvariantCanFail builds the simulation once, with every mutation behind a test of the variable BROKEN.
func TestEachInvariantCanFail(t *testing.T) {
	if !*breakCode {
		t.Skip("run make simulation-broken")
	}
	o := overlay{t, t.TempDir(), map[string]string{}}
	for _, m := range mutations {
		o.insert(m)
	}
	program, description := filepath.Join(o.folder, "broken.test"), filepath.Join(o.folder, "overlay.json")
	o.check(os.WriteFile(description, must(json.Marshal(map[string]map[string]string{"Replace": o.replaced})), 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", description, "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("a mutation no longer compiles; correct it in the table:\n%s", output)
	}
	for _, m := range mutations {
		simulation := exec.CommandContext(t.Context(), program, "-test.run", "^TestSimulation$", "-faults", "2000", "-shrink=false")
		simulation.Env = append(os.Environ(), "BROKEN="+m.function)
		output, _ := simulation.CombinedOutput()
		if _, finding, failed := strings.Cut(string(output), "it is not true that "+string(m.invariant)); failed {
			finding, _, _ = strings.Cut(finding, "\n")
			t.Logf("with %s broken, it is not true that %s%s", m.function, m.invariant, finding)
		} else {
			t.Errorf("with %s broken, the simulation did not fail on %q:\n%.1000s", m.function, m.invariant, output)
		}
	}
}

// An overlay has the files that go build is to read in place of the project's.
type overlay struct {
	*testing.T
	folder   string
	replaced map[string]string
}

func (o overlay) check(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o overlay) replace(path, text string) {
	if o.replaced[path] == "" {
		o.replaced[path] = filepath.Join(o.folder, fmt.Sprint(len(o.replaced), ".go"))
	}
	o.check(os.WriteFile(o.replaced[path], []byte(text), 0o600))
}

func (o overlay) insert(m mutation) {
	folder := must(filepath.Abs(filepath.Join("../../../..", m.folder)))
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.go"))) {
		source := path
		if o.replaced[path] != "" {
			source = o.replaced[path]
		}
		text := string(must(os.ReadFile(source)))
		file := must(parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution))
		i := slices.IndexFunc(file.Decls, func(d ast.Decl) bool { return functionName(d) == m.function })
		if i < 0 {
			continue
		}
		start := file.Decls[i].(*ast.FuncDecl).Body.Lbrace - file.FileStart + 1
		o.replace(path, fmt.Sprintf("%s if brokenFunction == %q { %s }; %s", text[:start], m.function, m.statement, text[start:]))
		o.replace(filepath.Join(folder, "broken_function.go"), "package "+file.Name.Name+`; import "os"; var brokenFunction = os.Getenv("BROKEN")`)
		return
	}
	o.Fatalf("%s has no function %s any more; name another in the table of mutations", m.folder, m.function)
}

func functionName(d ast.Decl) string {
	switch f, ok := d.(*ast.FuncDecl); {
	case !ok:
		return ""
	case f.Recv == nil:
		return f.Name.Name
	default:
		return strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + f.Name.Name
	}
}
