module github.com/trigate/trigate/internal/bench

go 1.25.0

// The peers are at their newest versions, since they are what is measured.
require (
	github.com/rogpeppe/go-internal v1.16.0
	github.com/sebdah/goldie/v2 v2.8.0
	github.com/trigate/trigate v0.0.0
	go.starlark.net v0.0.0-20260210143700-b62fd896b91b
)

require (
	github.com/agnivade/levenshtein v1.0.1 // indirect
	github.com/aymanbagabas/go-udiff v0.4.0 // indirect
	github.com/bmatcuk/doublestar/v4 v4.8.1 // indirect
	github.com/creack/pty v1.1.24 // indirect
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	github.com/rivo/uniseg v0.4.2 // indirect
	github.com/sergi/go-diff v1.0.0 // indirect
	github.com/spf13/cobra v1.8.0 // indirect
	github.com/spf13/pflag v1.0.5 // indirect
	github.com/yuin/goldmark v1.8.3 // indirect
	golang.org/x/mod v0.29.0 // indirect
	golang.org/x/sync v0.17.0 // indirect
	golang.org/x/sys v0.42.0 // indirect
	golang.org/x/term v0.41.0 // indirect
	golang.org/x/text v0.14.0 // indirect
	golang.org/x/tools v0.38.0 // indirect
	mvdan.cc/sh/v3 v3.13.1 // indirect
)

replace github.com/trigate/trigate => ../..

tool github.com/trigate/trigate/gatetest/cmd/tri
