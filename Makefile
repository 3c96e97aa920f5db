VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
CONTROLLER_GEN = go tool -modfile=tools/go.mod controller-gen

.PHONY: build demo test e2e measure lint generate

build: ## bin/suture and bin/suture-lab
	go build -ldflags '-X suture.dev/suture/internal/kube.Version=$(VERSION)' -o bin/ ./cmd/...

generate: ## CRDs and deep-copy functions, from api/
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=deploy/crds
