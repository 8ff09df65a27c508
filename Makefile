GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PYTHON ?= python3
VERSION ?= $(shell git describe --tags --always --dirty)

# The packages that start goroutines, and those that stand on the assembly kernels.
CONCURRENT = $(shell git grep -lE 'errgroup|WaitGroup|^[[:space:]]+go ' -- '*.go' | sed -E 's|^|./|; s|/[^/]*$$||' | sort -u)
NUMERIC := ./internal/linalg/... ./surrogate/...
PYTHON_SOURCES := python examples/sklearn

.PHONY: test test-python check-flags race portable lint lint-python vet bench figures install dist

# On a fresh machine compiling takes longer than testing. So the checks leave out the data
# for debuggers, and do not optimise the large dependencies in which they spend little time.
UNOPTIMISED := github.com/nats-io github.com/xuri github.com/chromedp github.com/go-json-experiment golang.org/x/text codeberg.org
CHECK_FLAGS := -gcflags=all=-dwarf=false $(foreach path,$(UNOPTIMISED),"-gcflags=$(path)/...=-N -l -dwarf=false")
test test-python portable lint: export GOFLAGS := $(strip $(shell go env GOFLAGS) $(CHECK_FLAGS))

# Many tests wait for processes, so more run at once than there are cores. `make vet` does the vetting.
test:
	GOGC=400 go test -vet=off -p 4 -parallel 8 ./...
	@$(MAKE) --no-print-directory test-python

# PYTHON_TEST_FLAGS=--no-skip fails a test that lacks a package, instead of skipping it.
test-python:
	@if $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then \
		$(PYTHON) -B python/tests $(PYTHON_TEST_FLAGS); \
	else \
		echo 'SKIP all tests of python/: they need $(PYTHON) of version 3.9 or later'; \
		[ "$(PYTHON_TEST_FLAGS)" != --no-skip ]; \
	fi

check-flags:
	@echo '$(CHECK_FLAGS)'

# By default each process would sleep for a second as it ends, and the tests start hundreds.
race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -short $(CONCURRENT)

portable:
	go test -tags noasm $(NUMERIC)

lint:
	$(GOLANGCI_LINT) run ./...

lint-python:
	$(PYTHON) -m ruff check --no-cache $(PYTHON_SOURCES)
	$(PYTHON) -m ruff format --no-cache --check $(PYTHON_SOURCES)
	$(PYTHON) -m mypy --cache-dir /dev/null python/sapeo python/backend python/figures

# The dependencies are compiled only for their types, so not optimised.
vet:
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go vet -trimpath -gcflags='all=-N -l -dwarf=false' ./... || exit; \
	done

# One package at a time, so that the measurements do not disturb each other.
bench:
	go test -p 1 -run '^$$' -bench . -benchtime 50ms -benchmem ./...

# Measures the manual's tables again. STEPS picks some, and DATA names the folder of outside data.
figures:
	PYTHONPATH=python $(PYTHON) -B -m figures $(if $(DATA),--data '$(DATA)') $(STEPS)

install:
	go install ./cmd/sapeo

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=sapeo-$(VERSION)-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch CGO_ENABLED=0 go build -buildvcs=true -trimpath -ldflags '-s -w' -o dist/$$name/ ./cmd/sapeo; \
		$(PYTHON) -B python/backend/sapeo_build.py dist/$$name/sapeo* $$platform $(VERSION) dist; \
		git archive HEAD LICENSE README.md docs examples | tar -x -C dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); \
		else tar -czf dist/$$name.tar.gz -C dist $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 sapeo-* > SHA256SUMS
