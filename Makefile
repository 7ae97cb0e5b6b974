# Building and testing need only Go. The other tools are pinned under tools/.
tool = go tool -modfile=$(CURDIR)/tools/$(1)/go.mod $(1)

# ANTLR 4.13.2, which needs Java. conda-forge has it as "antlr".
ANTLR ?= antlr4

.PHONY: build test test-race lint generate generate-parser generate-api

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/...

test:
	go test ./...

test-race:
	CGO_ENABLED=1 go test -race -short ./...

lint:
	$(call tool,golangci-lint) run ./...

generate: generate-parser generate-api

generate-parser:
	cd grammar && $(ANTLR) -Dlanguage=Go -no-listener -no-visitor -Werror \
		-package parser -o ../classad/internal/parser ClassAd.g4
	rm classad/internal/parser/*.interp classad/internal/parser/*.tokens
	gofmt -w classad/internal/parser

generate-api:
	$(call tool,buf) lint
	$(call tool,buf) generate
