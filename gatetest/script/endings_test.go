package script

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
)

const (
	pythonWords = `'err=Traceback (most recent call last):' 'err=  File "x", line 1, in <module>'`
	uncaught    = "the program dies of an uncaught "
)

func TestNegationIsNotSatisfiedByBreakage(t *testing.T) {
	type row struct{ script, failure, kind string }
	scripts := map[string]row{
		"panic":       {"! exec tool panic", ":1: tool: the program panics", "crash"},
		"bare":        {"tool\n! tool panic", ":2: tool: the program panics", "fault"},
		"missing":     {"! exec no-such-program", ":1: no-such-program: the program does not exist", "fault"},
		"missingPath": {"! exec ./no/such", ":1: ./no/such: the program does not exist", "fault"},
		"jobPanic":    {"! exec tool panic &\nwait", ":2: tool (line 1): the program panics", "crash"},
		"namedPanic":  {"! exec tool panic &a&\nwait a", ":2: tool (line 1): the program panics", "fault"},
		"jobMissing":  {"! exec no-such-program &", ":1: no-such-program: the program does not exist", "fault"},
		"variable":    {"env RUN=exec\n! $RUN tool panic", ":2: tool: the program panics", "crash"},
		"wrapped126":  {"! tool exit=126", ":1: tool: exit=126", "fault"},
		"wrapped127":  {"! tool exit=127", ":1: tool: exit=127", "fault"},
		"wrapped139":  {"! tool exit=139", ":1: tool: exit=139", "crash"},
		"wrapped133":  {"! tool exit=133", ":1: tool: exit=133", "fault"},
		"python":      {"! tool " + pythonWords + " exit=1\nstderr .", ":1: tool: " + uncaught + "Python", "fault"},
		"syntax":      {`! tool 'err=  File "x", line 1' 'err=SyntaxError: x' exit=1`, ":1: tool: " + uncaught, "crash"},
		"jobPython":   {"! tool " + pythonWords + " exit=1 &\nwait", ":2: tool (line 1): " + uncaught, "crash"},
		"node":        {"! tool err=x err= 'err=Node.js v22.1.0' exit=1", ":1: tool: " + uncaught + "Node", "crash"},
		"java":        {`! tool 'err=Exception in thread "main" x.Y' exit=1`, ":1: tool: " + uncaught + "Java", "fault"},
		"sanitizer":   {"tool 'err=x.c:3:5: runtime error: overflow'", ":1: tool: a sanitizer reports", "crash"},
	}
	if runtime.GOOS == "windows" {
		violation := uint32(0xC0000005)
		scripts["exception"] = row{"! tool exit=" + strconv.Itoa(int(violation)), ":1: tool: ", "crash"}
	} else {
		scripts["signal"] = row{"! exec tool die", ":1: tool: ", "crash"}
		scripts["noProgram"] = row{"! exec ./text\n-- text --\n", ":1: ./text: the program cannot be started", "fault"}
	}
	s := newSandbox(t)
	var causes []string
	for name, c := range scripts {
		s.write(name+".txt", c.script)
		causes = append(causes, "FAIL: testdata/"+name+".txt"+c.failure)
	}
	s.run(0, "testscript")
	s.run(1, "", causes...)
	s.run(1, "-update statuses", "!recorded in")
	for name, c := range scripts {
		s.has(name+".expected", absent)
		s.write(name+".txt", "# #{ kind = "+strconv.Quote(c.kind)+" }\n"+c.script)
	}
	s.run(0, "")
	s.run(0, "-update statuses")
	s.has("missing.expected", "-- case ! exec no-such-program --\nexit=127\n")
	s.run(0, "-update output -test.run=/^panic$")
	s.has("panic.expected", "-- case ! exec tool panic --\nexit=2\npanic: boom\n")
}

func TestAKindIsAPromise(t *testing.T) {
	s := newSandbox(t, "fault.txt", "# #{ kind = \"fault\" }\ntool", "crash.txt", "# #{ kind = \"crash\" }\n! tool exit=1")
	s.run(1, "", "fault.txt:1:6: nothing failed", "crash.txt:1:6: nothing crashed")
	if runtime.GOOS != "windows" {
		s.write("fault.txt", "# #{ kind = \"fault\" }\n! tool die")
		s.run(1, "-test.run=/fault", `declare kind = "crash"`)
	}
}

func TestAStoredStatusKeepsPassing(t *testing.T) {
	s := newSandbox(t, "x.txt", "! tool exit=127", "x.expected", "-- case ! tool exit=127 --\nexit=127\n")
	s.run(0, "statuses")
	s.write("x.txt", "! tool exit=127\ntool")
	s.run(1, "statuses -update", "an update does not record this")
}

func TestAStoredStatusExcusesNoReportOnStderr(t *testing.T) {
	const traceback = "err=Traceback (most recent call last):\n  File \"x\", line 1, in <module>"
	for name, c := range map[string]struct{ suite, script string }{
		"foreground": {"statuses", "! tool $DO exit=1"},
		"background": {"statuses", "! tool $DO exit=1 &\nwait"},
		"no wait":    {"output", "! tool touch=pid $DO exit=1 &\ntool outlive=pid"},
		"unrecorded": {"", "! tool touch=pid $DO exit=1 &\ntool outlive=pid"},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(c.script, "outlive") && runtime.GOOS == "windows" {
				t.Skip("outlive needs signals")
			}
			script := func(keys, does string) string {
				return "# #{ " + keys + "env = { DO = " + strconv.Quote(does) + " } }\n" + c.script
			}
			s := newSandbox(t, "x.txt", script("", "err=refused"))
			s.run(0, c.suite+" -update")
			s.write("x.txt", script("", traceback))
			s.run(1, c.suite, "uncaught Python exception", `declare kind = "crash"`)
			s.write("x.txt", script(`kind = "crash", `, traceback))
			s.run(0, c.suite)
		})
	}
}

func TestJobsThatNoWaitTakes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals")
	}
	const outlive = "\ntool outlive=pid\n"
	s := newSandbox(t,
		"crashes.txt", "! tool touch=pid panic &"+outlive,
		"segv.txt", "! exec sh -c 'printf $$ >pid; kill -SEGV $$' &"+outlive,
		"dies.txt", "! tool touch=pid die &"+outlive,
		"fails.txt", "tool touch=pid err=why exit=3 &"+outlive,
		"stops.txt", "tool touch=pid exit=3 &"+outlive+"stop",
		"own.txt", "tool touch=pid exit=3 &"+outlive+"say later",
		"word.txt", "tool touch=pid exit=3 &"+outlive+"tool out=skill",
		"waited.txt", "! tool touch=pid die &"+outlive+"say later\nwait",
		"other.txt", "tool touch=pid exit=3 &a&\ntool hang &b&\nkill b"+outlive,

		"succeeds.txt", "tool touch=pid &"+outlive,
		"expected.txt", "! tool touch=pid exit=3 &"+outlive,
		"server.txt", "tool hang &",
		"grumbles.txt", "exec sh -c 'trap \"exit 1\" INT; : >up; while :; do sleep 0.01; done' &\ntool await=up",
		"outside.txt", "tool touch=pid hang &\ntool await=pid\nexec sh -c 'kill -9 $(cat pid)'"+outlive,
		"killed.txt", "tool touch=pid hang &a&\ntool await=pid\nkill a"+outlive)
	s.run(0, "testscript")
	results := []string{"fails.txt:1: the background command tool: exit=3", "why"}
	for _, name := range []string{"crashes", "segv", "dies", "fails", "stops", "own", "word", "waited", "other"} {
		results = append(results, "FAIL: TestSuite/"+name+" ")
	}
	for _, name := range []string{"succeeds", "expected", "server", "grumbles", "outside", "killed"} {
		results = append(results, "PASS: TestSuite/"+name+" ")
	}
	s.run(1, "-test.v", results...)
}

func TestAWaitJudgesAJobThatMayHaveBeenStopped(t *testing.T) {
	const job = "\nsay later\ntool touch=go\nwait"
	s := newSandbox(t,
		"fault.txt", "# #{ kind = \"fault\" }\n! tool await=go exit=3 &"+job,
		"python.txt", "! tool await=go "+pythonWords+" exit=1 &"+job)
	s.run(1, "output -update -test.v", "PASS: TestSuite/fault ", "uncaught Python exception")
	s.has("python.expected", absent)
}

func TestATracebackThatIsNoCrash(t *testing.T) {
	s := newSandbox(t,
		"logged.txt", "tool "+pythonWords,
		"printed.txt", "! tool "+strings.ReplaceAll(pythonWords, "err=", "out=")+" exit=1",
		"caught.txt", "! tool "+strings.ReplaceAll(pythonWords, "<module>", "test")+" err=KeyError err=FAILED exit=1",
		"interrupted.txt", "! tool await=go "+pythonWords+" exit=130 &\nsay later\ntool touch=go\nwait")
	s.run(0, "")
}
