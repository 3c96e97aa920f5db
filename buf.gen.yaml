version: v2
inputs:
  - directory: internal/pulse/ring/wire
plugins:
  - {local: [go, tool, -modfile=tools/go.mod, protoc-gen-go], out: ., opt: module=suture.dev/suture}
  - {local: [go, tool, -modfile=tools/go.mod, protoc-gen-go-grpc], out: ., opt: module=suture.dev/suture}
