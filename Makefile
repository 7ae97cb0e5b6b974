# Building and testing need only Go. The other tools are pinned under tools/.
tool = go tool -modfile=$(CURDIR)/tools/$(1)/go.mod $(1)

# ANTLR 4.13.2, which needs Java. conda-forge has it as "antlr".
ANTLR ?= antlr4

.PHONY: build etcd test test-race lint lint-go lint-proto lint-api lint-surface baseline generate generate-parser generate-api generate-docs

# Without gRPC's debug pages, which are never served, the linker can drop a fifth of each program.
build:
	CGO_ENABLED=0 go build -tags grpcnotrace -o bin/ ./cmd/...

# Tests run a real etcd. Its first build would count against their time-out.
etcd:
	go tool -modfile=tools/etcd/go.mod go.etcd.io/etcd/server/v3 --version

test: etcd
	go test ./...

test-race: etcd
	CGO_ENABLED=1 go test -race -short -timeout 30m ./...

lint: lint-go lint-proto lint-api lint-surface

lint-go:
	$(call tool,golangci-lint) run ./...

# The release whose API must keep working.
BASELINE = v1
baseline = tools/baseline/$(BASELINE)

lint-proto:
	$(call tool,buf) lint
	$(call tool,buf) breaking --against $(baseline)/proto.binpb

# apidiff succeeds whatever it finds, so any output is the failure.
lint-api:
	@files=$$(cd $(baseline) && find . -name '*.export') && test -n "$$files" || exit; \
	for file in $$files; do \
		package=$${file%.export}; \
		broken=$$($(call tool,apidiff) -incompatible $(baseline)/$$file $$(go list -m)$${package#.}) || exit; \
		test -z "$$broken" || { printf '%s breaks the API of %s:\n%s\n' $$package $(BASELINE) "$$broken"; failed=1; }; \
	done; test -z "$$failed"

surface = go run ./tools/surface -routes proto/symmatch/v1/http.yaml

lint-surface: build
	$(surface) -against $(baseline)/surface.txt bin/negotiator bin/matchmaker

public = $$(go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -v -E '/internal(/|$$)')

# Records today's API as the baseline. -trimpath keeps the checkout's place out of the files.
baseline: build
	go build -trimpath $(public)
	rm -rf $(baseline) && mkdir -p $(baseline)
	$(call tool,buf) build --exclude-source-info -o $(baseline)/proto.binpb
	$(surface) bin/negotiator bin/matchmaker > $(baseline)/surface.txt
	apidiff=$$(go tool -n -modfile=tools/apidiff/go.mod apidiff) && module=$$(go list -m) && \
	for package in $(public); do \
		file=$(baseline)$${package#$$module}.export; \
		mkdir -p $$(dirname $$file) && GOFLAGS=-trimpath $$apidiff -w $$file $$package || exit; done

generate: generate-parser generate-api generate-docs

# ANTLR ends each rule with a goto that only keeps a label in use. Moved above the label, it passes go vet.
generate-parser:
	cd grammar && $(ANTLR) -Dlanguage=Go -no-listener -no-visitor -Werror \
		-package parser -o ../classad/internal/parser ClassAd.g4
	sed -i.bak -e '/goto errorExit .. Trick/d' -e 's/^errorExit:/goto errorExit; &/' classad/internal/parser/classad_parser.go
	rm classad/internal/parser/*.interp classad/internal/parser/*.tokens classad/internal/parser/*.bak
	gofmt -w classad/internal/parser

generate-api:
	$(call tool,buf) lint
	$(call tool,buf) generate

# docs/commands.md and docs/config.md. The same test fails in make test when they are stale.
generate-docs:
	go test ./cmd/matchmaker -count 1 -run TestReferencePages -write-docs

.PHONY: hostile fuzz differential

# Hostile inputs at sizes up to a million, under a cap of 2 GB. Prints the slowest.
hostile:
	go test -c -o .cache/hostile.test ./classad/adfile
	ulimit -d 2000000 && .cache/hostile.test -test.run TestHostile -test.v -full > .cache/hostile.log \
		|| { grep -v -e '=== RUN' -e '--- PASS' .cache/hostile.log | head -50; exit 1; }
	grep -e '--- PASS: TestHostile/' .cache/hostile.log | sort -t '(' -k2 -rn | head

# Each fuzz target in turn.
FUZZTIME ?= 10m
fuzz:
	grep -r -o --include '*_test.go' --exclude-dir .cache '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func||' | while read -r package target; do \
		go test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x || exit; done

# Random expressions, here and in HTCondor's library. Needs what bench/README.md lists.
DIFFERENTIAL ?= -expressions 1000000
differential:
	go run ./bench/differential $(DIFFERENTIAL)

.PHONY: bench bench-scale

# The comparison with HTCondor's library. See bench/README.md.
BENCH ?= --chart docs/performance.svg
bench: build
	bench/compare $(BENCH)

# Ten times the resources, and ten times the requests.
bench-scale: build
	bench/scale grid market tangled fleet

.PHONY: crash soak bench-server bench-large

first-release = $(CURDIR)/.cache/first-release/matchmaker.bin
$(first-release):
	mkdir -p $(@D)
	git archive 5f2c93b | tar x -C $(@D)
	go build -C $(@D) -o $@ ./cmd/matchmaker

server-test = go test ./cmd/matchmaker -v -timeout 0 -binary $(CURDIR)/bin/matchmaker

# The server under kill -9, and under ten minutes of churn.
crash: build
	$(server-test) -run TestKill -kills 100

soak: build
	$(server-test) -run TestChurnLevelsOff -soak 10m

# The server against its floors. Needs what bench/README.md lists.
WORKLOAD ?= .cache/bench/server-grid
bench-server: build
	test -f $(WORKLOAD)/requests.ads || bench/workload grid $(WORKLOAD)
	$(server-test) -run '^$$' -workload $(abspath $(WORKLOAD)) -bench RequestToClaim -benchtime 30s
	$(server-test) -run '^$$' -workload $(abspath $(WORKLOAD)) -bench AdvertiseAndRestart -benchtime 3x

# A pool the size of the largest, on files, and through this server and that of the first release.
# Needs 6 GB of disk and 8 GB of memory.
LARGE ?= .cache/bench/large-grid
bench-large: build $(first-release)
	test -f $(LARGE)/requests.ads || bench/workload grid $(LARGE) --resources 200000 --requests 400000 --classes 2000
	for command in match negotiate 'negotiate --order input'; do env time -f "$$command: %e s, %M kB" bin/negotiator $$command \
		--now 1783286400 --resources $(LARGE)/resources.ads --requests $(LARGE)/requests.ads --stats -o tsv > /dev/null || exit; done
	$(server-test) -run '^$$' -workload $(abspath $(LARGE)) -bench WholePool -benchtime 1x -first-release $(first-release)

.PHONY: soak-gangs

# Many more random gangs against brute force than make test tries.
soak-gangs:
	go test ./matchmaker/internal/gang -run 'BruteForce|Repair' -timeout 0 -gangs 100000

.PHONY: soak-simulation simulation-broken

# The simulation of the whole server, for as many seeds as it takes to inject 10,000 faults.
soak-simulation:
	go test ./internal/app/server/simulation -run 'TestSimulation$$' -v -timeout 0 -faults 10000 $(TESTFLAGS)

# Each of its invariants must fail when the code that it guards is broken.
simulation-broken:
	go test ./internal/app/server/simulation -run TestEachInvariantCanFail -v -timeout 0 -break

.PHONY: dist test-integration

# Static programs for each system, in archives. The version is the commit's tag.
DIST ?= dist
DIST_TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist:
	go run ./tools/dist -o $(DIST) $(DIST_TARGETS)

# With a real Kubernetes control plane, HTCondor's tools and grpcurl. Needs Linux, git, curl, Python 3 and micromamba.
peers = $(CURDIR)/.cache/integration
test-integration: $(peers)/packages.txt
	PATH="$(peers)/bin:$$PATH" go test -tags integration -count 1 -timeout 20m ./integration $(TESTFLAGS)

.PHONY: bench-kubernetes

# The extender's time for a pod, and then a real kube-scheduler with and without it. RELEASED may name an earlier negotiator.
bench-kubernetes: $(peers)/packages.txt
	go test ./internal/app/kube -run '^$$' -bench Pod -released '$(abspath $(RELEASED))'
	$(MAKE) test-integration TESTFLAGS='-v -run Throughput -nodes 2000 -pods 1000 -released=$(abspath $(RELEASED))'

$(peers)/packages.txt: integration/packages.txt
	micromamba create --quiet --yes --prefix $(peers) --override-channels --channel conda-forge --file $<
	cp $< $@

.PHONY: cluster faults faults-unfenced bench-replicas

# Three members of etcd and three replicas on loopback, until interrupted.
cluster: build etcd
	go run ./internal/app/localetcd/cluster bin/matchmaker

# Such a cluster under load and 60 faults, and then 22 with etcd's authentication on.
faults: build etcd
	$(server-test) -run TestFaults -faults 60
	$(server-test) -run TestFaults -faults 22 -etcd-auth

# The same test must fail on a server whose writes to etcd have no conditions.
faults-unfenced: etcd
	mkdir -p .cache/unfenced
	sed 's/If(t.fence(s)...)/If()/' internal/app/store/etcd_term.go > .cache/unfenced/etcd_term.go
	echo '{"Replace": {"internal/app/store/etcd_term.go": ".cache/unfenced/etcd_term.go"}}' > .cache/unfenced/overlay.json
	go build -overlay .cache/unfenced/overlay.json -o .cache/unfenced/ ./cmd/matchmaker
	$(server-test) -binary $(CURDIR)/.cache/unfenced/matchmaker -run TestFaults -faults 36 -only-faults 'leader|killed|quorum' | tee .cache/unfenced/log
	grep -q -e '--- FAIL: TestFaults' .cache/unfenced/log

# Replicas beside the embedded store, and what ads take up in etcd.
bench-replicas: build etcd
	test -f $(WORKLOAD)/requests.ads || bench/workload grid $(WORKLOAD)
	$(server-test) -run '^$$' -bench Stores -benchtime 5x
	$(server-test) -run '^$$' -workload $(abspath $(WORKLOAD)) -bench RoomInEtcd -benchtime 1x

.PHONY: bench-intents

# Repairs among 1,000 intents over 10,000 providers.
bench-intents: build
	$(server-test) -run '^$$' -bench RepairOneLoss -benchtime 300x
	$(server-test) -run '^$$' -bench RepairMassLoss -benchtime 5x

.PHONY: lint-alerts test-upgrade bench-history

# Needs promtool, which comes with Prometheus.
lint-alerts:
	promtool check rules deploy/alerts.yaml
	promtool test rules deploy/alerts_test.yaml

# Upgrades three replicas of the first release, one at a time.
test-upgrade: etcd $(first-release)
	go test ./cmd/matchmaker -run RollingUpgrade -v -first-release $(first-release)

bench-history:
	go test ./cmd/matchmaker -run '^$$' -bench CostOfHistory -benchtime 3x
	go test ./internal/app/server/history -run '^$$' -bench .

.PHONY: test-browser lint-web bench-web

# The web page in Chromium, which must be on the PATH. SCREENSHOTS names a folder for a picture of each view.
test-browser: build
	go test -C integration/browser -count 1 . -screenshots '$(abspath $(SCREENSHOTS))' $(TESTFLAGS)

# The web page's script, and its tests in the browser. Needs Node.js and npm.
script-tools = tools/scripts/node_modules
lint-web: $(script-tools)/.package-lock.json
	$(script-tools)/.bin/eslint --config tools/scripts/eslint.config.js --max-warnings 0 internal/app/web/static
	$(script-tools)/.bin/tsc --project tools/scripts
	linter=$$(go tool -n -modfile=tools/golangci-lint/go.mod golangci-lint) && cd integration/browser && $$linter run ./...

$(script-tools)/.package-lock.json: tools/scripts/package-lock.json
	npm ci --prefix tools/scripts --ignore-scripts --no-audit --no-fund

# The size of each view of 100,000 resources, and request-to-claim with and without 20 open pages.
bench-web: build
	$(server-test) -run '^$$' -bench OpenPages -benchtime 3x
