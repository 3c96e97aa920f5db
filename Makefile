VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Flags for `go test`, such as -race, or -run NAME.
TESTFLAGS ?=
E2E_PACKAGES ?= ./test/e2e ./test/fleet ./test/ring ./internal/lab

.PHONY: build demo test test-units test-simulation test-cases e2e lint generate

# bin/suture and bin/suture-lab.
build:
	go build -ldflags '-X suture.dev/suture/internal/kube.Version=$(VERSION)' -o bin/ ./cmd/...

# Suture at work on a cluster of simulated nodes. It needs no Docker and no root.
demo: build
	bin/suture-lab demo

# Unit tests, and then the stories on a real control plane. Those mostly wait, so the simulation runs beside them.
test: test-units
	$(MAKE) --no-print-directory --keep-going --jobs=2 test-simulation test-cases

test-units:
	go test $(TESTFLAGS) $$(go list ./api/... ./cmd/... ./internal/... | grep -v /internal/simulation)

# Its time is virtual, so it can give way to whatever else is running. Each history has one goroutine, so the race
# detector would only make it several times slower.
test-simulation:
	nice -n 15 go test -timeout 30m $(TESTFLAGS) -race=false ./internal/simulation

# The stories build suture, which go test's cache would not notice.
test-cases:
	go run ./cmd/suture-lab fetch
	go test -count=1 -timeout 15m $(TESTFLAGS) ./test/cases

# The scenarios on real nodes, one cluster at a time. It needs Linux and root: see docs/lab.md.
e2e:
	go run ./cmd/suture-lab fetch --real
	go test -count=1 -timeout 60m -tags e2e -p 1 -v $(TESTFLAGS) $(E2E_PACKAGES)

lint:
	golangci-lint run

# CRDs and deep-copy functions, from api/; and the ring's gRPC code, which needs buf.
generate:
	buf generate
	go tool -modfile=tools/go.mod controller-gen object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=deploy/crds
