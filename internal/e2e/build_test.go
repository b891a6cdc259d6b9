package e2e

import (
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

const greeter = `package main

import (
	"fmt"
	"os"

	"example.com/word"
)

func main() {
	name, _ := os.ReadFile("name.txt")
	fmt.Println(word.Hello(), string(name))
}
`

// expect runs a command, and checks whether go test took its result from the cache.
func (m *module) expect(cached bool, exit int, line string, texts ...string) {
	m.t.Helper()
	out := m.sh(exit, line, texts...)
	assert.Equal(m.t, strings.Contains(out, "(cached)"), cached, "%s:\n%s", line, out)
}

func TestBuildIsCachedUntilAnInputChanges(t *testing.T) {
	const word = "package word\nfunc Hello() string { return \"hello\" }\n"
	m := newModule(t, map[string]string{
		// The module of the test, and beside it one that only the built program imports.
		"word/go.mod":            "module example.com/word\n",
		"word/word.go":           word,
		"m/gate_test.go":         testFile(`Runtime: gatetest.Build("./cmd/greet")`),
		"m/cmd/greet/main.go":    greeter,
		"m/testdata/x.tri":       `#{ inputs = ["name.txt"] }`,
		"m/testdata/name.txt":    "you",
		"m/testdata/x.expected":  "exit=0\n-- stdout --\nhello you\n",
		"m/cmd/greet/readme.txt": "",
	})
	m.sh(0, `mv go.mod go.sum m && printf 'require example.com/word v0.0.0\nreplace example.com/word => ../word\n' >> m/go.mod && touch -r m/gate_test.go m/go.*`)
	const test = "cd m && go test ."
	m.expect(false, 0, test)
	m.expect(true, 0, test)

	m.write("m/testdata/name.txt", "two")
	m.expect(false, 1, test, "+hello two")
	m.write("m/testdata/x.expected", "exit=0\n-- stdout --\nhello two\n")
	m.expect(false, 0, test)

	m.write("word/word.go", strings.Replace(word, "hello", "howdy", 1))
	m.expect(false, 1, test, "+howdy two")
	m.write("word/word.go", word)
	m.expect(false, 0, test)

	m.write("m/cmd/greet/more.go", "package main\nfunc init() { undefined() }\n")
	m.expect(false, 1, test, "no case ran: building ./cmd/greet", "undefined: undefined")
}

// The flag is in no variable and on no command line, and changes only a file that the test does not link.
func TestBuildIsNotCachedUnderAFlagThatReadsAFile(t *testing.T) {
	m := newModule(t, map[string]string{
		"gate_test.go":        testFile(`Runtime: gatetest.Build("./cmd")`),
		"cmd/main.go":         "package main\n",
		"other/main.txt":      "package main\nfunc main() { println(\"one\") }\n",
		"other/overlay.json":  `{"Replace": {"cmd/main.go": "other/main.txt"}}`,
		"other/settings":      "GOFLAGS=-buildvcs=false -vet=off -overlay=other/overlay.json\n",
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\none\n",
	})
	const test = "GOMODCACHE=$(go env GOMODCACHE) GOCACHE=$(go env GOCACHE) GOFLAGS= GOENV=$PWD/other/settings go test ."
	m.expect(false, 0, test)
	m.write("other/main.txt", "package main\nfunc main() { println(\"other\") }\n")
	m.expect(false, 1, test, "+other")
}

// The two test binaries are the same, since only the program has the variable.
func TestBuildIsNotCachedUnderTrimpath(t *testing.T) {
	long(t) // the standard library has to be compiled again
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, to see the flags of go test")
	}
	m := newModule(t, map[string]string{
		"gate_test.go":        testFile(`Runtime: gatetest.Build("./cmd")`),
		"cmd/main.go":         "package main\nvar version = \"dev\"\nfunc main() { println(version) }\n",
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\ndev\n",
	})
	m.expect(false, 0, "go test -trimpath -ldflags=-X=main.version=dev .")
	m.expect(false, 1, "go test -trimpath -ldflags=-X=main.version=other .", "+other")
}

func TestWhatIsCached(t *testing.T) {
	m := newModule(t, map[string]string{
		"m/gate_test.go": testFile(`Dir: os.Getenv("SUITE"), Env: []string{"WORD"}`, `"os"`) +
			`func TestCommand(t *testing.T) {
				t.Chdir("..") // out of the module
				gatetest.Run(t, gatetest.Suite{Dir: "m/command", Runtime: gatetest.Command("true")})
			}`,
		"m/command/x_test.tri":  "",
		"m/needs/x_test.tri":    "#{ requires = [\"exec:sh\"] }\nbool main() { return 1 < 2 }",
		"outside/a/one.tri":     "i64 get() { return 1 }",
		"outside/x_test.tri":    `bool main() { return a.one.get() == 1 && env.get("WORD") != "no" }`,
		"m/testdata/x_test.tri": "bool main() { return 1 < 2 }",
	})
	m.sh(0, "mv go.mod go.sum m")
	const outside = "cd m && SUITE=../outside go test . -run TestGate"
	m.expect(false, 0, outside)
	m.expect(true, 0, outside)
	m.expect(false, 1, "export WORD=no; "+outside)
	m.write("outside/a/one.tri", "i64 get() { return 2 }")
	m.expect(false, 1, outside)

	for _, never := range []string{"go test . -run TestCommand", "SUITE=needs go test . -run TestGate", "GATE_UPDATE=1 go test . -run TestGate"} {
		m.expect(false, 0, "cd m && "+never+" && "+never)
	}
}

func TestCoverCountsChildren(t *testing.T) {
	const built = `Dir: "built", Runtime: gatetest.Build("example.com/m/cmd/tool")`
	m := newModule(t, map[string]string{
		"m.go": `package m

func Built()    { println("built", tag) }
func Scripted() { println("scripted") }
func Never()    { println("never") }
`,
		"tag.go":           "//go:build tagged\n\npackage m\n\nconst tag = \"with the test's tags\"\n",
		"cmd/tool/main.go": "package main\n\nimport \"example.com/m\"\n\nfunc main() { m.Built() }\n",
		"gate_test.go": testFile(built, `"github.com/rogpeppe/go-internal/testscript"`) + `
			func TestMain(m *testing.M) { println("in TestMain"); testscript.Main(m, map[string]func(){"tool": Scripted}) }
			func TestScripted(t *testing.T) { gatetest.Run(t, gatetest.Suite{Dir: "scripted", Runtime: gatetest.Command("tool")}) }`,
		"built/x.tri":         "",
		"built/x.expected":    "exit=0\nbuilt with the test's tags\n",
		"scripted/x.tri":      "",
		"scripted/x.expected": "exit=0\nin TestMain\nscripted\n",
		// A test binary that has no covered package at all.
		"apart/gate_test.go": testFile(strings.Replace(built, "built", "../built", 1)),
	})
	m.sh(0, "go test -tags tagged -coverprofile c.out && cat c.out", "coverage: 66.7% of statements",
		"m.go:3.17,3.42 1 1", "m.go:4.17,4.40 1 1", "m.go:5.17,5.37 1 0")
	m.sh(0, "go test -tags tagged -coverpkg ./... -coverprofile c.out ./apart && cat c.out", "m.go:3.17,3.42 1 1", "main.go:5.13,5.26 1 1")
}
