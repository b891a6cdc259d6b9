package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// gotest.AtEnd rests on how package testing keeps its clean-ups.
func TestGoldenRecordsOnlyForATestThatPasses(t *testing.T) {
	m := newModule(t, map[string]string{"x_test.go": fmt.Sprintf(`package m
import ("testing"; "testing/synctest"; "%s/gatetest/golden")
func give(t *testing.T, name string) { golden.New(t).Assert(t, name, []byte("new")) }
func TestGood(t *testing.T) { give(t, "good"); give(t, "good2") }
func TestBubble(t *testing.T) { synctest.Test(t, func(t *testing.T) { give(t, "good3") }) }
func TestBefore(t *testing.T) { t.Fail(); give(t, "bad1") }
func TestAfter(t *testing.T) { give(t, "bad2"); t.FailNow() }
func TestSkip(t *testing.T) { give(t, "bad3"); t.Skip() }
func TestCleanup(t *testing.T) { t.Cleanup(t.Fail); give(t, "bad4") }
func TestAfterBubble(t *testing.T) { synctest.Test(t, func(t *testing.T) { give(t, "bad5") }); t.Fail() }
func TestPanic(t *testing.T) { give(t, "bad6"); panic("boom") }
`, modulePath)})
	m.sh(1, "go test -c -o x.test && GATE_PENDING=p ./x.test -test.skip Panic", "FAIL: TestGood", "FAIL: TestSkip", "x_test.go:3: ")
	// Of the other tests a review is told only that they failed.
	m.sh(0, "grep -rl good p | wc -l; ! grep -r --exclude='*.failed' bad p", "3")
	m.sh(2, "GATE_PENDING=p ./x.test -test.count=1 -update", "bad4.golden is not recorded")
	m.sh(0, "echo [$(ls testdata)]", "[good.golden good2.golden good3.golden]")
}

func TestCacheSeesTheProgramsOnPath(t *testing.T) {
	m := newModule(t, map[string]string{
		"testdata/a.tri": "#{ args = [] }", "testdata/a.expected": "exit=0\n-- stdout --\nright\n",
		"x_test.go": testFile(`Runtime: gatetest.Func(func(_ context.Context, inv *gatetest.Invocation) (int, error) {
			other := exec.Command("other")
			other.Stdout = inv.Stdout
			return 0, other.Run()
		})`, `"context"`, `"os/exec"`),
	})
	m.env = append(m.env, "BIN="+t.TempDir(), "GATE_PENDING=off")
	const install = `printf '#!/bin/sh\necho %s\n' >$BIN/other; chmod +x $BIN/other; touch -t 2001010%d0000 $BIN/other; `
	const test = "PATH=$BIN:$PATH go test ."
	m.sh(0, fmt.Sprintf(install, "right", 1)+test+" && "+test, "(cached)")
	m.sh(1, fmt.Sprintf(install, "wrong", 2)+test, "+wrong")
}

func TestSuitesThatShareATranscript(t *testing.T) {
	m := newModule(t, map[string]string{"testdata/a.tri": "#{ args = [] }", "x_test.go": fmt.Sprintf(`package m
import ("os"; "testing"; "%s/gatetest")
func run(t *testing.T, name string) { gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Command("echo", os.Getenv(name))}) }
func TestBroken(t *testing.T) { if os.Getenv("BROKEN") != "" { t.Fail(); run(t, "BROKEN") } }
func TestOld(t *testing.T) { run(t, "OLD") }
func TestNew(t *testing.T) { run(t, "NEW") }
`, modulePath)})
	m.env = append(m.env, "GATE_PENDING=p")
	m.sh(0, "go test -c -o x.test && OLD=1 NEW=1 GATE_UPDATE=1 ./x.test && cp testdata/a.expected kept")
	for _, results := range []string{"OLD=1 NEW=2", "OLD=2 NEW=1", "OLD=2 NEW=3"} {
		for _, update := range []string{" GATE_UPDATE=1", ""} {
			m.sh(1, results+update+" ./x.test", "TestOld and TestNew give different results")
			m.sh(0, "cmp kept testdata/a.expected && ! grep -rs exit p")
		}
	}
	m.sh(1, "BROKEN=2 GATE_UPDATE=1 ./x.test -test.run Broken", "nothing is recorded")
	m.sh(0, "cmp kept testdata/a.expected && ! grep -rs exit p")
	// A change that waits for review is stale once the suite's Go code is edited.
	m.sh(1, "OLD=2 NEW=2 ./x.test")
	m.sh(1, "echo // >>x_test.go; go tool tri review --from p --accept all", "*.go: it was edited")
	m.sh(0, "cmp kept testdata/a.expected")
}

func TestChecksThatReachOneFileByOtherWays(t *testing.T) {
	m := newModule(t, map[string]string{"testdata/x.in": "", "x_test.go": fmt.Sprintf(`package m
import ("testing"; "%[1]s/gatetest"; "%[1]s/gatetest/golden")
func run(t *testing.T, dir, word string, files gatetest.Golden) {
	gatetest.Run(t, gatetest.Suite{Dir: dir, Match: []string{"*.in"}, Golden: files,
		Runtime: gatetest.Command("sh", "-c", "echo out; echo $0 >&2", word)})
}
func TestStderrA(t *testing.T) { run(t, "", "a", gatetest.Golden{Stdout: "{stem}.a", Stderr: "{stem}.golden"}) }
func TestStderrB(t *testing.T) { run(t, "", "b", gatetest.Golden{Stdout: "{stem}.b", Stderr: "{stem}.golden"}) }
func TestAssert(t *testing.T) { golden.New(t).Assert(t, "x", []byte("c")) }
func TestLinked(t *testing.T) { golden.New(t, golden.WithFixtureDir("link")).Assert(t, "x", []byte("d")) }
func TestPlain(t *testing.T) { run(t, "", "e", gatetest.Golden{}) }
func TestByLink(t *testing.T) { run(t, "link", "f", gatetest.Golden{}) }
`, modulePath)})
	m.env = append(m.env, "GATE_PENDING=off")
	m.sh(0, "go test -c -o x.test && ln -s testdata link && echo kept >testdata/x.golden")
	for _, pair := range []string{"StderrA|StderrB", "StderrA|Assert", "Assert|Linked", "Plain|ByLink"} {
		first, _, _ := strings.Cut(pair, "|")
		m.sh(1, "./x.test -test.v -update -test.run '"+pair+"'", "PASS: Test"+first)
		m.sh(0, "cat testdata/x.golden && test ! -e testdata/x.expected", "kept")
	}
}
