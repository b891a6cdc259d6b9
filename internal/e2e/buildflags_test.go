package e2e

import (
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// reporter prints how it was built.
const reporter = `package main

import (
	"fmt"
	"runtime/debug"
	"strings"
)

var version = "unset"

func main() {
	fmt.Println("version", version, "from disk")
	info, _ := debug.ReadBuildInfo()
	for _, s := range info.Settings {
		if s.Key == "-gcflags" || s.Key == "-tags" || strings.HasPrefix(s.Key, "vcs") {
			fmt.Println(s.Key, s.Value)
		}
	}
}
`

func TestBuildFollowsTheTest(t *testing.T) {
	long(t)
	needs(t, "git")
	m := newModule(t, map[string]string{
		"gate_test.go": testFile(`Runtime: gatetest.Build("./tool")`) + `
			func TestWith(t *testing.T) {
				flags := []string{"-C", "tool", "-ldflags=-X main.version=own", "-tags", "extra"}
				gatetest.Run(t, gatetest.Suite{Variant: "with", Runtime: gatetest.BuildWith(flags, ".")})
			}
			func TestOutput(t *testing.T) {
				gatetest.Run(t, gatetest.Suite{Runtime: gatetest.BuildWith([]string{"-o", "x"}, "./tool")})
			}`,
		"tool/main.go":             reporter,
		"other.txt":                strings.Replace(reporter, "from disk", "overlaid", 1),
		"overlay.json":             `{"Replace": {"tool/main.go": "other.txt"}}`,
		"testdata/x.tri":           "",
		"testdata/x.expected":      "exit=0\n-- stdout --\nversion 1.2 from disk\n-gcflags -l\n",
		"testdata/x@with.expected": "exit=0\n-- stdout --\nversion own from disk\n-gcflags -l\n-tags extra\n",
	})
	// Started by hand, the binary alone tells how it was built. A version from git would show.
	m.sh(0, `git init -q && go test -c -o m.test -ldflags '-X main.version=1.2' -gcflags -l && GOFLAGS=-buildvcs=auto ./m.test -test.skip Output`)
	m.sh(1, "./m.test -test.run Output", "the flag -o cannot be used")
	if runtime.GOOS == "linux" {
		m.sh(1, "go test -run TestGate -overlay overlay.json .", "+version unset overlaid", "-overlay=")
	}
}

func TestCoverFollowsCoverpkg(t *testing.T) {
	long(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows the test how go test was called")
	}
	m := newModule(t, map[string]string{
		"lib/lib.go":   "package lib\n\nfunc A() { print() }\nfunc B() { print() }\nfunc C() { print() }\n",
		"tool/main.go": "package main\n\nimport \"example.com/m/lib\"\n\nfunc main() { lib.A(); lib.B() }\n",
		// No test imports lib.
		"box/gate_test.go": testFile(`Runtime: gatetest.Build("../tool")`) +
			`func TestCommand(t *testing.T) { gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Command("../tool.exe")}) }`,
		"box/testdata/x.tri":      "",
		"box/testdata/x.expected": "exit=0\n",
	})
	m.sh(0, "go test -coverpkg=./lib -coverprofile c.out -run TestGate ./box", "coverage: 66.7% of statements in ./lib")
	assert.Assert(t, !strings.Contains(read(t, m.dir, "c.out"), "main.go"))

	// The program counts in another mode than the test.
	const command = "go build -cover -covermode count -o tool.exe ./tool && go test -run TestCommand ./box "
	m.sh(0, command+"-coverpkg ./lib", "coverage: 66.7% of statements in ./lib")
	m.sh(0, command+"./lib -coverpkg ./lib", "coverage: 66.7% of statements in ./lib")
}
