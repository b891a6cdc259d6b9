//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// waitRows time go test itself, with its compiling and linking, on one case of a real interpreter.
func waitRows() []row {
	pair := func(name, before string, most float64, command ...string) row {
		ours := side{suite: interpreter{}, cases: 1, before: before, command: command}
		peer := ours
		peer.suite = interpreter{inScript: true}
		return row{name, ours, peer, wall(most)}
	}
	// A new constant that is used, so that the program is compiled and linked again.
	const edit = `[ -f main.go ] || cd cmd/star
		echo "package main; func init() { if round == 0 { panic($$) } }; var round = $$" >round.go`
	// A test of no code fills a cache with the compiled and vetted standard packages that this one needs.
	const onlyTheStandardLibrary = `set -e
		if [ ! -d .std ]; then
			mkdir _std
			{ echo package std; go list -deps -test -f '{{if .Standard}}import _ "{{.ImportPath}}"{{end}}' ./... |
				grep -Ev 'internal|vendor/'; } >_std/std_test.go
			GOCACHE=$PWD/.std go test ./_std
		fi
		rm -rf .cache "$XDG_CACHE_HOME/trigate/programs"
		cp -R .std .cache
		sync`
	return []row{
		pair("one `Build` case against one script, program unchanged", "", 1.6, "go", "test", "-count=1", "."),
		pair("the same after an edit to the program", edit, 1.8, "go", "test", "-count=1", "."),
		pair("the same, first run with only the standard library compiled", onlyTheStandardLibrary, 5,
			"sh", "-c", "GOCACHE=$PWD/.cache exec go test -count=1 ."),
	}
}

// interpreter is the command star with one test: a case under Build, or a script under testscript.Main.
type interpreter struct{ inScript bool }

func (i interpreter) files(int) []file {
	const input = "print('input'.upper())\n"
	program, _ := os.ReadFile("cmd/star/main.go") // if it is missing, the suite does not build
	if i.inScript {
		return append(moduleFiles(), file{"main.go", string(program)},
			caseFile(0, "txtar", "exec star in.star\nstderr INPUT\n-- in.star --\n"+input),
			file{"main_test.go", `package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M)   { testscript.Main(m, map[string]func(){"star": main}) }
func TestScript(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }
`})
	}
	// As in the manual, the test is outside the program's package, so its binary does not contain the program.
	return append(moduleFiles(), file{"cmd/star/main.go", string(program)}, caseFile(0, "star", input),
		caseFile(0, "expected", "exit=0\nINPUT\n"),
		gateTest(`Match: []string{"*.star"}, Runtime: gatetest.Build("./cmd/star", "{file}")`))
}

const trigate = "github.com/trigate/trigate"

// moduleFiles returns those of a module that has the benchmark's requirements, this checkout among them.
func moduleFiles() []file {
	// The benchmark runs in its own directory. A file that is missing shows when the suite is built.
	checkout, _ := filepath.Abs("../..")
	goMod, _ := os.ReadFile("go.mod")
	goSum, _ := os.ReadFile("go.sum")
	requirements := regexp.MustCompile(`(?m)^(module|replace|tool) .*`).ReplaceAllString(string(goMod), "")
	return []file{
		{"go.mod", fmt.Sprintf("module m\nreplace %s => %q\n%s", trigate, checkout, requirements)},
		{"go.sum", string(goSum)},
	}
}

// gateTest returns the test of a main package whose Suite has these fields.
func gateTest(fields string) file {
	return file{"main_test.go", "package main\n\nimport (\n\"testing\"\n\"" + trigate + "/gatetest\"\n)\n\n" +
		"func TestGate(t *testing.T) { gatetest.Run(t, gatetest.Suite{" + fields + "}) }\n"}
}
