module github.com/symmatch/symmatch

go 1.26.0

require (
	github.com/antlr4-go/antlr/v4 v4.13.1
	github.com/dlclark/regexp2 v1.12.0
	github.com/ncruces/go-strftime v1.2.2
)

require golang.org/x/exp v0.0.0-20240506185415-9bf2ced13842 // indirect
