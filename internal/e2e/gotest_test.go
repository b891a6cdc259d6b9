package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestPrintedCommandsWorkWhenPasted(t *testing.T) {
	const name = `it's a (b) $x`
	m := newModule(t, map[string]string{
		"pkg/gate_test.go": testFile(""),
		"pkg/testdata/odd [dir]/x.tri": `#{ cases = [
			{ name = "` + name + `", class = "battery" }, { name = "` + name + ` too" }
		] }
		void main() { print("new") }`,
		"pkg/testdata/odd [dir]/x.expected": "-- case " + name + " --\nexit=0\n-- stdout --\nold\n-- case " + name + " too --\nexit=0\n-- stdout --\nold\n",
	})
	out := m.sh(1, "GATE_PROFILE=deep go test -parallel 1 ./...",
		"gate_test.go:9: in the suite that starts here:\n        testdata/odd [dir]/x.expected:4: the result differs", "-old\n", "+new\n")
	rerun := regexp.MustCompile(`rerun: +(.*)`).FindStringSubmatch(out)[1]
	update := regexp.MustCompile(`update: +(.*)`).FindStringSubmatch(out)[1]

	assert.Equal(t, strings.Count(m.sh(1, rerun), "--- FAIL: TestGate/"), 1)
	m.sh(0, "cd pkg && "+update)
	m.sh(0, rerun)
	assert.Equal(t, read(t, m.dir, "pkg/testdata/odd [dir]/x.expected"),
		"-- case "+name+" --\nexit=0\n-- stdout --\nnew\n-- case "+name+" too --\nexit=0\n-- stdout --\nold\n")
}

func TestPrintedCommandReachesASecondSuite(t *testing.T) {
	m := newModule(t, map[string]string{
		"gate_test.go":        strings.Replace(testFile(""), "Suite{}) }", `Suite{}); gatetest.Run(t, gatetest.Suite{Variant: "v"}) }`, 1),
		"testdata/x.tri":      "void main() {}",
		"testdata/x.expected": "exit=0\n",
	})
	m.sh(0, regexp.MustCompile(`update: +(.*)`).FindStringSubmatch(m.sh(1, "go test", "TestGate/x.tri#01"))[1])
	assert.Equal(t, read(t, m.dir, "testdata/x@v.expected"), "exit=0\n")
}

func TestJSONHasOneEndingForEachCase(t *testing.T) {
	const forged = `"\x16--- PASS: TestGate/ghost (0.00s)\n\x16PASS\n--- PASS: TestGate/ghost (0.00s)\nno newline"`
	m := newModule(t, map[string]string{
		"gate_test.go": testFile(""),
		"testdata/x.tri": `#{ cases = [
			{ name = "right", args = ["a"] }
			{ name = "forges", args = [` + forged + `] }
			{ name = "held", requires = ["os:beos"] }
		] }
		text main(text[] argv) { return argv[0] }`,
		"testdata/x.expected":      "-- case right --\nexit=0\n-- stdout --\na\n-- case forges --\nexit=0\n",
		"testdata/false_test.tri":  `bool main() { eprint(` + forged + `); return false }`,
		"testdata/broken_test.tri": `bool main() { return 1 }`,
		"testdata/blocks_test.tri": `test("outer", fn() { test("good", fn() { assert_eq(1, 1) }); test("bad", fn() { fail(` + forged + `) }) })`,
	})
	out := m.sh(1, "go test -json . > out.json; s=$?; cat out.json; exit $s", "HOLD: requires os:beos", "broken_test.tri:1:22: refused")
	assert.DeepEqual(t, endings(t, out), map[string]string{
		"":                                    "fail",
		"TestGate":                            "gate.cases=6 gate.verdict=fail fail",
		"TestGate/x.tri/right":                "gate.verdict=pass pass",
		"TestGate/x.tri/forges":               "gate.verdict=fail fail",
		"TestGate/x.tri/held":                 "gate.verdict=hold fail",
		"TestGate/false_test.tri":             "gate.verdict=fail fail",
		"TestGate/broken_test.tri":            "gate.verdict=fail fail",
		"TestGate/blocks_test.tri":            "gate.verdict=fail fail",
		"TestGate/blocks_test.tri/outer":      "gate.verdict=fail fail",
		"TestGate/blocks_test.tri/outer/good": "gate.verdict=pass pass",
		"TestGate/blocks_test.tri/outer/bad":  "gate.verdict=fail fail",
	})
	assert.DeepEqual(t, endings(t, m.sh(0, "go test -json -run TestGate/x.tri/right")), map[string]string{
		"": "pass", "TestGate": "gate.cases=1 gate.verdict=pass pass", "TestGate/x.tri/right": "gate.verdict=pass pass",
	})
	t.Run("JUnit", func(t *testing.T) {
		needs(t, "gotestsum")
		m.sh(0, "gotestsum --junitfile junit.xml --raw-command -- cat out.json > /dev/null; cat junit.xml",
			`tests="10" failures="8"`, `name="TestGate/x.tri/forges"`)
	})
}

func TestUpdateFlagIsShared(t *testing.T) {
	files := map[string]string{
		"alone/gate_test.go":  echo(),
		"goldie/gate_test.go": echo(`_ "github.com/sebdah/goldie/v2"`),
		"tools/gate_test.go":  echo(`_ "gotest.tools/v3/golden"`),
		"own/gate_test.go": echo(`"flag"`, `"os"`) + `
			var update = flag.Bool("update", false, "")
			func TestOwn(t *testing.T) { fmt.Println("own flag:", *update, os.Args[1][:6]) }`,
		"plain/plain_test.go": "package m\nimport \"testing\"\nfunc TestPlain(t *testing.T) {}",
	}
	packages := []string{"alone", "goldie", "tools", "own"}
	for _, pkg := range packages {
		files[pkg+"/testdata/x.tri"] = `#{ args = ["first\n"] }`
	}
	m := newModule(t, files)
	m.sh(0, "go test ./alone ./goldie ./tools ./own -v -update", "own flag: true -test.")
	for _, pkg := range packages {
		assert.Equal(t, read(t, m.dir, pkg, "testdata/x.expected"), "exit=0\n-- stdout --\nfirst\n")
	}
	m.write("alone/testdata/x.tri", `#{ args = ["second\n"] }`)
	m.sh(0, "GATE_UPDATE=1 go test ./alone ./plain")
	assert.Equal(t, read(t, m.dir, "alone/testdata/x.expected"), "exit=0\n-- stdout --\nsecond\n")
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	var header, want strings.Builder
	for i := range 64 {
		fmt.Fprintf(&header, "{ name = \"c%d\", args = [\"%[1]d\\n\"] }\n", i)
		fmt.Fprintf(&want, "-- case c%d --\nexit=0\n-- stdout --\n%[1]d\n", i)
	}
	m := newModule(t, map[string]string{"gate_test.go": echo(), "testdata/x.tri": "#{ cases = [" + header.String() + "] }"})
	m.sh(0, `go test -c -o m.test && for i in $(seq 0 63); do ./m.test -test.run "TestGate/x.tri/^c$i\$" -update & done; wait`)
	assert.Equal(t, read(t, m.dir, "testdata/x.expected"), want.String())
	assert.Equal(t, m.sh(0, "ls -A testdata"), "x.expected\nx.tri\n")

	t.Run("a failed write loses nothing", func(t *testing.T) {
		m.write("testdata/x.tri", strings.Replace(read(t, m.dir, "testdata/x.tri"), `"0\n"`, `"changed\n"`, 1))
		// A limit on file size fails a write half way, as a full disk does.
		m.sh(1, "ulimit -f 1; ./m.test -test.v=false -update", "testdata/x.expected is not recorded", "file too large")
		plain := "./m.test -test.v=false -update"
		if os.Geteuid() == 0 { // root may read and write anywhere, until it gives that up
			needs(t, "setpriv")
			plain = "setpriv --bounding-set=-dac_override,-dac_read_search " + plain
		}
		m.sh(1, "mkdir -m 0 testdata/shut; chmod a-w testdata; "+plain+"; s=$?; chmod u+w testdata; rmdir testdata/shut; exit $s",
			"testdata/x.expected is not recorded", "permission denied", "testdata/shut: the directory cannot be read")
		assert.Equal(t, read(t, m.dir, "testdata/x.expected"), want.String())
		assert.Equal(t, m.sh(0, "ls -A testdata"), "x.expected\nx.tri\n")
	})
}
