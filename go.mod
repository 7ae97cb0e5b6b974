module github.com/symmatch/symmatch

go 1.26.0

require (
	github.com/antlr4-go/antlr/v4 v4.13.1
	github.com/dlclark/regexp2 v1.12.0
	github.com/grpc-ecosystem/grpc-gateway/v2 v2.34.0
	github.com/ncruces/go-strftime v1.2.2
	go.etcd.io/bbolt v1.5.1
	google.golang.org/grpc v1.86.0
	google.golang.org/protobuf v1.36.12
)

require (
	golang.org/x/exp v0.0.0-20261113113407-e3970619a1a4 // indirect
	golang.org/x/net v0.62.0 // indirect
	golang.org/x/sys v0.49.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/genproto/googleapis/api v0.0.0-20261110000943-09e21b237f2c // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20261104224025-d1e00e9f33ab // indirect
)
