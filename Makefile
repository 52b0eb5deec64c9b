# Needs Go and Python 3.11 or later. Every other tool is installed into .tools/ on first use.

PYTHON  ?= python3
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

SOAK_PROGRAMS ?= 100000
SOAK_GO       ?= 5000
SOAK_SEED     ?= 1

ACTIONLINT_VERSION := 1.7.12
ACTIONLINT_DIR     := .tools/actionlint-$(ACTIONLINT_VERSION)
ACTIONLINT         := $(ACTIONLINT_DIR)/bin/actionlint

FAST_CHECK_VERSION := 4.11.1
FAST_CHECK         := .tools/fast-check/node_modules/fast-check/package.json

GOLANGCI_VERSION := 2.12.2
GOLANGCI_DIR     := .tools/golangci-lint-$(GOLANGCI_VERSION)
GOLANGCI         := $(GOLANGCI_DIR)/bin/golangci-lint
VENV             := .tools/venv
WHEELS           := $(VENV)/wheels
BUILD_FLAGS      := -ldflags '-s -w -X proofmark/internal/ui/cli.version=$(VERSION)'

SKIPPED := scripts/slow-tests.txt
# A version manager's shim costs a tenth of a second at each of the tests' many starts of Python.
UNSHIMMED = $(if $(findstring /shims/,$(shell command -v python3)),$(shell python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'):)
GO_TEST   = PATH="$(UNSHIMMED)$$PATH:$(CURDIR)/$(ACTIONLINT_DIR)/bin" PROOFMARK_TEST_VENV="$(CURDIR)/$(VENV)" go test -vet=off -timeout 30m

export PATH := $(PATH):$(CURDIR)/.tools/node/bin
export CGO_ENABLED := 0
# The build, the tests and the linter share compiled packages only if this is the same for all.
export GOFLAGS := -trimpath $(shell go env GOFLAGS 2>/dev/null)
# Cached findings name files by their whole path, and -trimpath gives every checkout the same keys.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.golangci_cache

.PHONY: build demo tools test test-all soak node z3 lint dist bench bench-languages clean need-go need-python
.DELETE_ON_ERROR:

build: need-go
	go build $(BUILD_FLAGS) -o bin/proofmark ./cmd/proofmark

demo: build need-python
	@level=proven; bin/proofmark setup --python "$(PYTHON)" || { level=verified; echo "demo: going on without Z3" >&2; }; \
		scripts/demo.sh bin/proofmark $$level --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"

# `lint` runs vet.
test: node z3 $(VENV)/installed $(WHEELS)/downloaded $(ACTIONLINT)
	scripts/setup-sandbox-tests.sh
	scripts/setup-postgres.sh
	scripts/setup-browser-tests.sh
	scripts/setup-lean.sh
	$(GO_TEST) -skip "$$(grep -v '^#' $(SKIPPED) | paste -sd '|' -)" ./...

test-all:
	$(MAKE) test SKIPPED=/dev/null
	$(GO_TEST) ./internal/lean ./internal/lean/draft ./internal/lean/portfolio -all
	$(GO_TEST) ./internal/ui/cli ./internal/ui/mcp ./internal/ui/web -run 'Lean|Vero' -all

tools: $(VENV)/installed $(ACTIONLINT) $(GOLANGCI)

# Compares random programs in CPython or compiled by Go, in the IR's evaluator and in Z3.
soak: z3
	go test ./internal/prove/soak -run '^TestSoak$$' -v -count 1 -timeout 0 -programs $(SOAK_PROGRAMS) -seed $(SOAK_SEED)
	go test ./internal/prove/soak -run '^TestGoSoak$$' -v -count 1 -timeout 0 -programs $(SOAK_GO) -seed $(SOAK_SEED)

node:
	scripts/setup-node.sh

# A Z3 that is named or on PATH will do where none can be downloaded.
z3: build need-python
	bin/proofmark setup --python "$(PYTHON)" || command -v "$${PROOFMARK_Z3:-z3}"

# The worker and the benchmarks are separate programs, so mypy reads them apart.
lint: need-go $(GOLANGCI) $(ACTIONLINT) $(VENV)/installed
	$(GOLANGCI) run
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy internal/lang/python/worker/*.py
	$(VENV)/bin/mypy internal/lang/python/pytest/driver/*.py
	$(VENV)/bin/mypy internal/lang/python/recorder
	MYPYPATH=python $(VENV)/bin/mypy internal/gateway/lanes/contracts
	$(VENV)/bin/mypy internal/gateway/lanes/tools
	$(VENV)/bin/mypy benchmarks
	$(VENV)/bin/mypy python action
	@PATH="$$PATH:$(CURDIR)/$(ACTIONLINT_DIR)/bin"; if command -v shellcheck >/dev/null; then shellcheck .ci/run scripts/*.sh; \
		else echo "lint: the shell scripts were not read; install shellcheck" >&2; [ -z "$${CI:-}" ]; fi

dist: need-go $(VENV)/installed
	PYTHON="$(CURDIR)/$(VENV)/bin/python" scripts/dist.sh "$(VERSION)" $(PLATFORMS)

bench: build $(VENV)/installed
	$(VENV)/bin/python benchmarks/versus_hypothesis.py bin/proofmark

# TASKS is "--go FILE --js FILE --signatures FILE".
bench-languages: node z3 $(FAST_CHECK)
	$(PYTHON) benchmarks/versus_rapid_and_fast_check.py bin/proofmark $(TASKS)

$(FAST_CHECK):
	npm install --no-audit --no-fund --ignore-scripts --save-exact --prefix .tools/fast-check fast-check@$(FAST_CHECK_VERSION)

clean:
	rm -rf bin dist

$(VENV)/installed: requirements-dev.txt | need-python
	@$(PYTHON) -m venv $(VENV) || { echo "Python cannot make a virtualenv; on Debian or Ubuntu, install python3-venv" >&2; exit 1; }
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@# pytest compiles its plugins in its own way. In a sandbox it cannot keep the result, and would do so at every start.
	PYTHONDONTWRITEBYTECODE= $(VENV)/bin/python -m pytest --help >/dev/null
	@touch $@

# The tests install proofmark with no index, from these: what pyproject.toml needs to build it and to run it.
$(WHEELS)/downloaded: pyproject.toml $(VENV)/installed
	$(VENV)/bin/python -c 'import sys, tomllib; p = tomllib.load(sys.stdin.buffer); print(*p["build-system"]["requires"], *p["project"]["dependencies"], sep="\n")' \
		<pyproject.toml >$(VENV)/wheels.txt
	$(VENV)/bin/python -m pip download --quiet --disable-pip-version-check --only-binary :all: --dest $(WHEELS) -r $(VENV)/wheels.txt
	@touch $@

# A ready-made build takes seconds, and compiling one takes minutes.
$(GOLANGCI): | need-go
	{ command -v micromamba >/dev/null && \
		micromamba create --quiet --yes --prefix "$(CURDIR)/$(GOLANGCI_DIR)" -c conda-forge golangci-lint=$(GOLANGCI_VERSION); } || \
		GOBIN="$(CURDIR)/$(GOLANGCI_DIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)

$(ACTIONLINT): | need-go
	{ command -v micromamba >/dev/null && \
		micromamba create --quiet --yes --prefix "$(CURDIR)/$(ACTIONLINT_DIR)" -c conda-forge actionlint=$(ACTIONLINT_VERSION) shellcheck; } || \
		GOBIN="$(CURDIR)/$(ACTIONLINT_DIR)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v$(ACTIONLINT_VERSION)

need-go:
	@command -v go >/dev/null || { echo "Go is missing; install 1.26 or later from https://go.dev/dl/" >&2; exit 1; }

need-python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "$(PYTHON) is missing or older than 3.11; install a newer one, or name it with PYTHON=" >&2; exit 1; }
