version: "2"
run:
  build-tags: [e2e]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [suture.dev/suture]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, funlen, gocritic, misspell, nilerr, noctx, nolintlint, revive, unconvert, unparam]
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^internal/core/}
      - {linters: [forbidigo, funlen], path: _test\.go$}
  settings:
    funlen: {lines: 60, statements: 40}
    nolintlint: {require-explanation: true, require-specific: true}
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: core is given the time}
        - {pattern: '^v1\.(Now|NowMicro)$', msg: core is given the time}
        - {pattern: '^time\.LoadLocation$', msg: core/zone remembers them}
        - {pattern: '^(fmt\.Print.*|print|println)$', msg: core does no I/O}
    # These rules are the architecture. docs/architecture.md says why.
    depguard:
      rules:
        api:
          files: ["**/api/**"]
          list-mode: strict
          allow: [$gostd, k8s.io/apimachinery, suture.dev/suture/api]
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: strict
          allow: [bytes, cmp, crypto/sha256, encoding, errors, fmt, hash, iter$, maps, math$, math/bits$, net/netip$, path$, reflect, regexp$, slices, strconv, strings,
            text, time, unicode, unique$, gonum.org/v1/gonum/stat, github.com/google/cel-go, github.com/robfig/cron/v3, k8s.io/utils/lru,
            github.com/evanphx/json-patch/v5, sigs.k8s.io/yaml, k8s.io/apimachinery, suture.dev/suture/api, suture.dev/suture/internal/core]
        proposers:
          files: ["**/internal/core/diagnose/**"]
          deny:
            - {pkg: suture.dev/suture/internal/core/gate, desc: a proposer does not judge its own proposals}
        kube:
          files: ["**/internal/kube/**"]
          list-mode: lax
          deny: &project [{pkg: suture.dev/suture, desc: "a group imports itself, core, api and kube; only operator, install, doctor, replay, ui and cli join groups"}]
          allow: [suture.dev/suture/api, suture.dev/suture/internal/core, suture.dev/suture/internal/kube]
        sense:
          files: ["**/internal/sense/**"]
          list-mode: lax
          deny: *project
          allow: [suture.dev/suture/api, suture.dev/suture/internal/core, suture.dev/suture/internal/kube, suture.dev/suture/internal/sense]
        pulse:
          files: ["**/internal/pulse/**"]
          list-mode: lax
          deny: *project
          allow: [suture.dev/suture/api, suture.dev/suture/internal/core, suture.dev/suture/internal/kube, suture.dev/suture/internal/pulse]
        act:
          files: ["**/internal/act/**"]
          list-mode: lax
          deny: *project
          allow: [suture.dev/suture/api, suture.dev/suture/internal/core, suture.dev/suture/internal/kube, suture.dev/suture/internal/act,
            suture.dev/suture/internal/pulse/window]
        tell:
          files: ["**/internal/tell/**"]
          list-mode: lax
          deny: *project
          allow: [suture.dev/suture/api, suture.dev/suture/internal/core, suture.dev/suture/internal/kube, suture.dev/suture/internal/tell]
        evaluate:
          files: ["**/internal/evaluate/**", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x/sync, suture.dev/suture/internal/core, suture.dev/suture/internal/evaluate, suture.dev/suture/internal/pulse/window]
        product:
          files: [$all, "!**/internal/lab/**", "!**/cmd/suture-lab/**", "!**/test/{cases,dist,doctor,e2e,examples,fleet,install,monitoring,ring,runbooks,sleep,story,traces,ui}/**"]
          deny:
            - {pkg: suture.dev/suture/internal/lab, desc: the lab is no part of the product}
