version: v2
plugins:
  - local: [go, tool, -modfile=tools/protoc-plugins/go.mod, protoc-gen-go]
    out: .
    opt:
      - module=github.com/symmatch/symmatch
      # The file's own go_package is part of the released baseline, so its present home is given here.
      - Msymmatch/store/v1/record.proto=github.com/symmatch/symmatch/internal/app/store/internal/storepb
  - local: [go, tool, -modfile=tools/protoc-plugins/go.mod, protoc-gen-go-grpc]
    out: .
    opt: module=github.com/symmatch/symmatch
  # The gateway goes under internal/, so that clients do not depend on it.
  - local: [go, tool, -modfile=tools/protoc-plugins/go.mod, protoc-gen-grpc-gateway]
    out: internal/app/server/gateway
    strategy: all
    opt:
      - module=github.com/symmatch/symmatch/api/symmatch/v1
      - standalone=true
      - grpc_api_configuration=proto/symmatch/v1/http.yaml
  # The OpenAPI description, beside the code that serves it.
  - local: [go, tool, -modfile=tools/protoc-plugins/go.mod, protoc-gen-openapiv2]
    out: internal/app/server/httpapi
    strategy: all
    opt:
      - grpc_api_configuration=proto/symmatch/v1/http.yaml
      - openapi_configuration=proto/symmatch/v1/openapi.yaml
      - allow_merge=true
      - merge_file_name=symmatch
      - json_names_for_fields=false
      - openapi_naming_strategy=fqn
