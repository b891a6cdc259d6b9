package e2e

import (
	"strings"
	"testing"
)

// ownCache gives a module's commands a user's cache directory of their own, and returns it.
func (m *module) ownCache() string {
	m.t.Helper()
	home := m.t.TempDir()
	settings := m.sh(0, `for name in GOCACHE GOMODCACHE GOENV; do echo "$name=$(go env $name)"; done`)
	m.env = append(m.env, strings.Split(strings.TrimSpace(settings), "\n")...)
	m.env = append(m.env, "XDG_CACHE_HOME="+home, "HOME="+home)
	m.sh(0, "go telemetry off") // or a process of its own would still write there when the test ends
	return strings.TrimSpace(m.sh(0, `if [ "$(uname)" = Darwin ]; then echo "$HOME/Library/Caches"; else echo "$HOME"; fi`))
}

// spyingGo puts a go on PATH that notes in the file links each link by go build.
const spyingGo = `mkdir -p spy && cat > spy/go <<END && chmod +x spy/go
#!/bin/sh
[ "\$1" = build ] || exec "$(command -v go)" "\$@"
shift
"$(command -v go)" build -debug-actiongraph="$PWD/graph" "\$@" || exit
if grep -q '/link ' "$PWD/graph"; then echo link >> "$PWD/links"; fi
END
go test -c -ldflags= -o m.test .`

func TestBuildLinksOnlyWhatHasChanged(t *testing.T) {
	const program = `package main
import "os"
func main() {
	println("one")
	self, _ := os.Executable()
	os.Remove(self)
	os.WriteFile(self, []byte("#!/bin/sh\necho replaced"), 0o777)
}`
	m := newModule(t, map[string]string{
		"gate_test.go":        testFile(`Runtime: gatetest.Build("./cmd/...")`),
		"cmd/first/main.go":   program,
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\none\n",
	})
	m.env = append(m.env, "KEPT="+m.ownCache()+"/trigate/programs", "GATE_PENDING=off")
	m.sh(0, spyingGo)
	run := func(exit int, links string, texts ...string) {
		t.Helper()
		m.sh(exit, `: > links; PATH=$PWD/spy:$PATH ./m.test`, texts...)
		m.sh(0, `echo links: $(wc -l < links), kept: $(ls $KEPT | wc -l)`, "links: "+links+", kept: 1")
	}
	run(0, "1")
	run(0, "0") // although the case has overwritten its copy

	// The id is at the start of the file, so go build would take this for up to date.
	m.sh(0, `for f in $KEPT/*; do head -c 100000 $f > cut && mv cut $f; done`)
	run(0, "1")

	m.sh(0, "mv cmd/first cmd/second")
	run(0, "1")

	// An edit that keeps the size and the time.
	m.sh(0, `cd cmd/second && sed s/one/two/ main.go > new && touch -r main.go new && mv new main.go`)
	run(1, "1", "+two")

	m.write("cmd/second/main.go", "package library\n")
	run(1, "0", "no case ran")
}

// The build id does not cover a C library, so go build would call the old program up to date.
func TestBuildSeesAChangedCLibrary(t *testing.T) {
	long(t)
	needs(t, "cc")
	needs(t, "ar")
	lib := t.TempDir() // in the module, go test would see the time of its directory change
	m := newModule(t, map[string]string{
		"gate_test.go": testFile(`Runtime: gatetest.Build("./cmd")`),
		"cmd/main.go": "package main\n// #cgo LDFLAGS: " + lib + "/libn.a\n// int n(void);\nimport \"C\"\n" +
			"func main() { println(C.n()) }\n",
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\n1\n",
	})
	m.env = append(m.env, "CGO_ENABLED=1", "LIB="+lib, "GATE_PENDING=off") // a run that clears a change is not cached
	m.ownCache()
	withLibrary := func(n string) string {
		return `(cd "$LIB" && echo 'int n(void) { return ` + n + `; }' > n.c && cc -c n.c && ar rcs libn.a n.o) && `
	}
	m.sh(0, "go test -c -o m.test . && "+withLibrary("1")+"./m.test")
	m.sh(1, withLibrary("2")+"./m.test", "+2")
	// Nor does go test's cache see it.
	m.expect(false, 0, withLibrary("1")+"go test .")
	m.expect(false, 1, withLibrary("2")+"go test .", "+2")
}

func TestBuildHasDebugDataOnlyWhereItIsWanted(t *testing.T) {
	m := newModule(t, map[string]string{
		"gate_test.go": testFile(`Runtime: gatetest.BuildWith(strings.Fields(os.Getenv("FLAGS")), "./cmd")`, `"os"`, `"strings"`),
		"cmd/main.go": `package main
import ("bytes"; "os")
func main() {
	self, _ := os.Executable()
	data, _ := os.ReadFile(self)
	println(bytes.Contains(data, bytes.ToLower([]byte("DEBUG_LINE"))))
}`,
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\nfalse\n",
	})
	m.ownCache()
	m.env = append(m.env, "GATE_PENDING=off")
	m.sh(0, "go test -c -o m.test . && ./m.test")
	m.write("testdata/x.expected", "exit=0\ntrue\n")
	m.sh(0, "./m.test -gate.keep && FLAGS=-gcflags=-N ./m.test && FLAGS=-ldflags= ./m.test")
}

// The variables are those that tri mutate sets.
func TestAMutantTakesTheProgramWithoutTheGoCommand(t *testing.T) {
	m := newModule(t, map[string]string{
		"gate_test.go":        testFile(`Runtime: gatetest.Build("./cmd")`),
		"cmd/main.go":         "package main\nfunc main() { println(\"one\") }\n",
		"testdata/x.tri":      "#{}",
		"testdata/x.expected": "exit=0\none\n",
		"overlay.json":        "{}",
	})
	m.sh(0, "go test -c -o m.test . && mkdir kept")
	m.env = append(m.env, "GATE_PENDING=off", "GATE_MUTATE_PROGRAMS="+m.dir+"/kept", "GOFLAGS=-overlay="+m.dir+"/overlay.json")
	m.sh(0, "./m.test && PATH=/nowhere ./m.test")
	m.write("cmd/main.go", "package main\nfunc main() { println(\"other\") }\n")
	m.sh(1, "./m.test", "+other")
}
