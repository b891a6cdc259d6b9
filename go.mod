module github.com/trigate/trigate

go 1.25.0

// Each requirement raises that module for everyone who imports any package of ours. So
// each is the oldest version that works and has no known vulnerability that we reach.
// Do not upgrade one without such a reason; .ci/upgraded tests the newest versions.
// mvdan.cc/sh sets the floor of pty, go-cmp, go-internal and all of golang.org/x.
require (
	github.com/agnivade/levenshtein v1.0.1
	github.com/aymanbagabas/go-udiff v0.4.0
	github.com/bmatcuk/doublestar/v4 v4.8.1
	github.com/creack/pty v1.1.24
	github.com/google/go-cmp v0.7.0
	github.com/rivo/uniseg v0.4.2
	github.com/rogpeppe/go-internal v1.14.1
	github.com/sebdah/goldie/v2 v2.5.5
	github.com/spf13/cobra v1.8.0
	github.com/yuin/goldmark v1.8.3
	golang.org/x/mod v0.29.0
	golang.org/x/sync v0.17.0
	golang.org/x/sys v0.42.0
	golang.org/x/term v0.41.0
	golang.org/x/text v0.14.0
	golang.org/x/tools v0.38.0
	gotest.tools/v3 v3.5.0
	mvdan.cc/sh/v3 v3.13.1
)

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	github.com/sergi/go-diff v1.0.0 // indirect
	github.com/spf13/pflag v1.0.5 // indirect
)
