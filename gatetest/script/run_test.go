package script

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/gotest/testname"
)

// Every form of line that is rewritten, passing and failing.
var likeTestscript = []string{
	"pass.txtar", `# phase one
stdin in
exec tool cat err=warn # a comment
cmp stdout in
stderr warn
! tool exit=3
[off] exec tool exit=1
[!off] [!exec:no-such-program] ! 'exec' tool 'out=it''s # here' exit=1
stdout 'it''s # here'
env RUN=exec AMP=&
$RUN tool out=late $AMP
! exec tool hang &slow&
kill slow
wait slow
wait
stdout late
say hello
stdout 'pass \[hello\]'
exec tool part=no-newline
stop enough
exec tool exit=1
-- in --
text
`,
	"status.txt", "# one\ntool\n# two\nexec tool out=a\n\n[!off]  exec tool err=why exit=1\ntool out=after\n",
	"success.txt", "tool\r\n! exec tool\r\n",
	"differs.txt", "tool out=a\ntool out=b\ncmp stdout want\n-- want --\na\n",
	"wait.txt", "exec tool exit=1 &\ntool\nwait",
	"usage.txt", "tool\nexec\n",
	"unknown.txt", "tool\nexce tool\n",
	"quote.txt", "tool\nexec tool 'open\n",
	"skip.txt", "tool\nskip 'not today'\n",
	"fatal.txt", "tool\nfatalf\n",
}

// essence returns what must not depend on the runner: each subtest's result, the
// lines that it ran and where it failed.
func essence(out string) []string {
	parts := regexp.MustCompile(`(?m)^=== (?:CONT|NAME) +`).Split(strings.NewReplacer("\r", "", `\r`, "", " -> ", " to ").Replace(out), -1)
	var lines []string
	for _, part := range parts {
		name, _, _ := strings.Cut(part, "\n")
		for _, line := range regexp.MustCompile(`> .*|FAIL: testdata.*|\[std...\]|\[exit.*|WORK=.*`).FindAllString(part, -1) {
			lines = append(lines, name+": "+line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(strings.Fields(a)[0], strings.Fields(b)[0]) })
	results := regexp.MustCompile(`--- [A-Z]+: \S+`).FindAllString(out, -1)
	slices.Sort(results)
	return append(lines, results...)
}

func TestSameAsTestscript(t *testing.T) {
	for _, params := range []string{"", "explicit continue"} {
		t.Run(params, func(t *testing.T) {
			s := newSandbox(t, likeTestscript...)
			flags := params + " -test.v -test.parallel=1 GATE_PENDING=off "
			want := essence(s.run(1, flags+"testscript", "FAIL: testdata/status.txt:6: unexpected command failure"))
			if got := essence(s.run(1, flags)); !slices.Equal(got, want) {
				t.Errorf("got:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestNamesOfFiles(t *testing.T) {
	s := newSandbox(t, "a/x.txt", "say\nstdout '^x '", "b/x.txtar", "say\nstdout '^x#1 '", "b/y.sh", "say\nstdout '^y.sh '")
	const files = " -test.v files FILES=testdata/a/x.txt,testdata/b/x.txtar,testdata/b/y.sh"
	for _, runner := range []string{"testscript", "ours"} {
		s.run(0, runner+files, "PASS: TestSuite/x ", "PASS: TestSuite/x#1 ", "PASS: TestSuite/y.sh ")
	}
}

func TestTestwork(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool\n-- in --\n")
	work := regexp.MustCompile(`WORK=(.*script-x)\n`).FindStringSubmatch(s.run(0, "-test.v -testwork"))
	if work == nil {
		t.Fatal("the work directory is not shown")
	}
	if _, err := os.Stat(work[1] + "/in"); err != nil {
		t.Error(err)
	}
}

func TestWorkdirRoot(t *testing.T) {
	s := newSandbox(t, "x.txtar", "tool\n-- in --\n")
	s.run(0, "WorkdirRoot statuses -update")
	s.has("script-x/in", "")
	s.has("x.txtar", "tool\n-- in --\n")
}

func TestKeep(t *testing.T) {
	s := newSandbox(t, "bad.txt", "tool exit=1", "good.txt", "tool")
	s.run(1, "-gate.keep", "the work directory is kept: ")
	if kept, _ := filepath.Glob(filepath.Join(s.temp, "go-test-script*", "*")); len(kept) != 1 || filepath.Base(kept[0]) != "script-bad" {
		t.Errorf("kept %q", kept)
	}
}

func TestList(t *testing.T) {
	s := newSandbox(t, "a.txt", "tool exit=1", "b.txt", "tool exit=1")
	s.run(0, "-gate.list -test.run=/a", "TestSuite/a\n", "!TestSuite/b")
}

func TestNothingRan(t *testing.T) {
	s := newSandbox(t, "empty.txt", "# only a comment\n  \n-- in --\nexec tool\n", "x.txt", "tool")
	s.run(0, "testscript")
	s.run(1, "", "testdata/empty.txt: the script has no commands")
	s.run(1, "files", "no case ran")
	s.run(1, "-test.run=^TestSuite$/nope", "no case ran")
	s.run(0, "-test.v -test.run=/nope", "--- SKIP: TestSuite ")
	s.run(0, "-test.run=/^x$")
}

func TestHolds(t *testing.T) {
	s := newSandbox(t,
		"lacks.txt", "[!exec:no-such-program] skip 'no program'\ntool exit=1",
		"has.txt", "[!exec:tool] skip\ntool",
		"plain.txt", "[exec:tool] skip\ntool exit=1")
	s.run(0, "-test.v", "SKIP: TestSuite/lacks", "TestSuite/lacks gate.verdict hold", "HOLD: requires exec:no-such-program",
		"TestSuite/has gate.verdict pass", "SKIP: TestSuite/plain", "!TestSuite/plain gate.verdict hold",
		"TestSuite gate.cases 3", "TestSuite gate.verdict hold")

	s.run(0, "-test.v -test.run=/plain", "--- SKIP: TestSuite ", "--- SKIP: TestSuite/plain", "!TestSuite gate.verdict")

	s.write("needs.txt", "# #{ requires = [\"exec:no-such-program\"] }\ntool")
	s.run(1, "-test.v", "FAIL: TestSuite/needs", "TestSuite/needs gate.verdict hold", "TestSuite gate.verdict hold")
	s.run(0, "-test.v -gate.hold=skip", "SKIP: TestSuite/needs")
}

func TestShardsAndProfiles(t *testing.T) {
	s := newSandbox(t, "heavy.txt", "# #{ class = \"battery\" }\nsay")
	s.run(0, "-test.v", "--- SKIP: TestSuite ", "!TestSuite/heavy")
	names := strings.Split("a b c d e f", " ")
	for _, name := range names {
		s.write(name+".txt", "say")
	}
	first, second := s.run(0, "-test.v -gate.profile=deep -gate.shard=1/2", "PASS: TestSuite/"), s.run(0, "-test.v GATE_PROFILE=deep GATE_SHARD=2/2", "PASS: TestSuite/")
	for _, name := range append(names, "heavy") {
		if n := strings.Count(first+second, "PASS: TestSuite/"+name+" "); n != 1 {
			t.Errorf("%s ran %d times", name, n)
		}
	}
	s.write("heavy.txt", "# #{ class = \"battery\" }\ntool exit=1")
	s.run(1, "GATE_PROFILE=deep", testname.Command("-run", "^TestSuite$/^heavy$", "-gate.profile=deep"))
}

func TestPool(t *testing.T) {
	const script = "# #{ pool = \"db\" }\ntool alone=$OUTSIDE/lock alone=$OUTSIDE/lock"
	s := newSandbox(t, "a.txt", script, "b.txt", script, "c.txt", script, "d.txt", script)
	s.run(0, "-test.parallel=4")
}

func TestBadHeader(t *testing.T) {
	s := newSandbox(t, "args.txt", "# #{ args = [\"x\"] }\nsay", "cases.txt", "# #{ cases = [{ name = \"a\" }] }\nsay",
		"merge.txt", "# #{ normalize = [\"merge\"] }\nsay", "marker.txt", "say\n-- in --\n-- --\n",
		"kind.txt", "# #{ kind = \"run\" }\nsay", "typo.txt", "# #{ timeuot = 1s }\nsay", "prose.txt", "# Ruby has \"#{x}\"\nsay\n-- in --\n# #{ args = 1 }\n")
	s.run(1, "", "args.txt:1:6: ", "cases.txt:1:", "kind.txt:1:6: ", "typo.txt:1:6: ", "merge.txt:1:6: ", "marker.txt:3: ", "!prose")
	s.run(1, "-test.run=/^typo$", "FAIL: TestSuite/typo ", "!args.txt")
}

func TestLeftoversAreEnded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows which processes a script has started")
	}
	s := newSandbox(t,
		"daemon.txt", "tool daemon=$OUTSIDE/testdata/daemon.pid",
		"job.txt", "tool deaf spawn=$OUTSIDE/testdata/job.pid hang &\ntool await=$OUTSIDE/testdata/job.pid",
		"slow.txt", "# #{ timeout = 100ms }\n! tool spawn=unused hang")
	s.run(1, "-test.v -test.timeout=2m", "PASS: TestSuite/daemon", "PASS: TestSuite/job", "slow.txt:2: test timed out")
	pid := s.read("daemon.pid")
	if pid == absent {
		t.Fatal("the daemon did not start")
	}
	// A process that has ended has no environment, whether or not it has been reaped.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if environ, _ := os.ReadFile("/proc/" + pid + "/environ"); len(environ) == 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("the daemon lives on")
		}
	}
}

func TestFailFastStartsNoScriptAfterAFailure(t *testing.T) {
	s := newSandbox(t, "a.txt", "tool exit=1", "b.txt", "tool exit=1", "c.txt", "tool exit=1")
	out := s.run(1, "-test.failfast -test.parallel=1 -test.v", "not run: -failfast")
	if strings.Count(out, "--- FAIL: TestSuite/") != 1 || strings.Count(out, "--- SKIP: TestSuite/") != 2 {
		t.Errorf("want one failure and two skips:\n%s", out)
	}
}

func TestFailFastRunsWhatFailedLastTimeAlone(t *testing.T) {
	for name, failing := range map[string]string{
		"a note": "tool exit=1", "a pending change": "tool out=new\ncmp stdout want\n-- want --\nold\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, "a.txt", "tool", "m.txt", failing, "z.txt", "tool")
			s.run(1, "")
			s.run(1, "-test.failfast -test.v", "FAIL: TestSuite/m ", "!TestSuite/a", "!TestSuite/z")
			s.run(1, "-test.failfast -test.v -test.shuffle=1", "PAUSE TestSuite/m")
			s.run(1, "-test.v", "PAUSE TestSuite/m", "PASS: TestSuite/a ", "PASS: TestSuite/z ")
			s.write("m.txt", "tool")
			s.run(0, "-test.failfast -test.v", "!PAUSE TestSuite/m", "PASS: TestSuite/a ", "PASS: TestSuite/z ")
		})
	}
}
