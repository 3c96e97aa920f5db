# For build and dist, such as 1.2.3. If it is empty, it comes from git: see docs/releasing.md.
export VERSION
# For dist: fewer platforms than all four, such as linux/amd64; and the folder from which krew is to fetch the archives.
export PLATFORMS BASE_URL
# Flags for `go test`, such as -race, or -run NAME.
TESTFLAGS ?=
E2E_PACKAGES ?= ./test/e2e ./test/fleet ./test/ring ./test/install ./test/doctor ./test/dist ./test/traces ./test/monitoring ./test/ui ./test/runbooks ./test/examples ./test/sleep ./internal/lab
# Flags for `suture-lab bench`, such as --parts fleet,storm.
BENCHFLAGS ?=

.PHONY: build dist demo bench test test-units test-simulation test-cases e2e lint generate manual

# bin/suture and bin/suture-lab.
build:
	version=$$(sh internal/dist/version.sh) && \
	go build -ldflags "-X suture.dev/suture/internal/kube.Version=$$version" -o bin/ ./cmd/suture ./cmd/suture-lab

# A release, in dist/. The tool is compiled as the release is, so that the two share Go's cache.
dist:
	@version=$$(sh internal/dist/version.sh) && \
	GOOS= GOARCH= CGO_ENABLED=0 go run -trimpath -race=false ./cmd/suture-dist -version "$$version" -platforms "$$PLATFORMS" -base-url "$$BASE_URL"

# Suture at work on a cluster of simulated nodes. It needs no Docker and no root.
demo: build
	bin/suture-lab demo

# Suture beside its peers, into docs/performance.md. All of it takes two hours, and needs Linux and root: see docs/lab.md.
bench: build
	bin/suture-lab bench $(BENCHFLAGS)

# Unit tests, and then the stories on a real control plane. Those mostly wait, so the simulation runs beside them.
test: test-units
	$(MAKE) --no-print-directory --keep-going --jobs=2 test-simulation test-cases

test-units:
	go test $(TESTFLAGS) $$(go list ./api/... ./cmd/... ./internal/... ./test/monitoring... | grep -v /internal/simulation)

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
	go tool -modfile=tools/go.mod controller-gen object crd:allowDangerousTypes=true paths=./api/v1alpha1 output:crd:dir=deploy/crds
	go tool -modfile=tools/go.mod controller-gen object crd paths=./api/kubegreen output:crd:dir=deploy/sleep

# The pages and manifests that are written from the code, and that tests hold current.
manual:
	go test ./internal/install/chart ./internal/lab/bench/page ./internal/manual ./internal/tell/telemetry -run 'IsCurrent|AreCurrent' -update
