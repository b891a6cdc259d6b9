package script

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The files in testdata never change: they are what users have stored.
func TestStoredSample(t *testing.T) {
	script, expected := sample(t, "v1.txtar"), sample(t, "v1.expected")
	s := newSandbox(t, "v1.txtar", script, "v1.expected", expected,
		"crlf.txtar", "\uFEFF"+strings.ReplaceAll(script, "\n", "\r\n"), "crlf.expected", "\uFEFF"+strings.ReplaceAll(expected, "\n", "\r\n"))
	s.run(0, "output")
	s.write("new.txtar", script)
	s.run(1, "output ON=elsewhere", "testdata/new.expected: the transcript is missing", "update: ", "!TestSuite/v1")
	s.run(0, "output ON=elsewhere -update")
	s.has("new.expected", strings.Replace(expected, "\n$WORK\n", "\n<$WORK>\n", 1))
	s.has("new.txtar", script)
}

func TestTranscriptCatchesWhatTheScriptDoesNot(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool out=first\n! tool $VALUE exit=1")
	s.run(0, "output -update")
	s.run(1, "output VALUE=exit=2", "testdata/x.expected:6: ", "testdata/x.txt:2: ! tool $VALUE exit=1", "-exit=1\n", "+exit=2\n", "!PASS")
	s.run(1, "output VALUE=err=stray", "+stray\n")

	s.run(1, "statuses", "-first")
	s.run(0, "statuses -update")
	s.has("x.expected", "-- case tool out=first --\nexit=0\n-- case ! tool $VALUE exit=1 --\nexit=1\n")
	s.run(0, "statuses VALUE=err=stray")
	s.run(1, "statuses VALUE=exit=2", "+exit=2\n")
}

func TestPassedOverCommandsKeepTheirRecords(t *testing.T) {
	const script = "tool &\n[a] tool exit=0\n[b] stop\n[c] skip\ntool out=$VALUE\nwait\n"
	s := newSandbox(t, "x.txt", script)
	s.run(0, "output -update ON=a VALUE=old")
	recorded := s.read("x.expected")
	s.run(0, "output VALUE=old")
	s.run(0, "output VALUE=new ON=b")
	s.write("x.txt", "tool err=added\n"+strings.Replace(script, "[c] skip\n", "", 1))
	s.run(1, "output ON=b", "has no block for")
	s.run(0, "output -update VALUE=new ON=b")
	s.has("x.expected", "-- case tool err=added --\nexit=0\nadded\n"+recorded)
}

func TestWhatRanBeforeASkipIsCompared(t *testing.T) {
	const kept = "-- case tool out=later --\nexit=5\n"
	s := newSandbox(t, "x.txt", "tool out=$VALUE\n[!exec:no-such-program] skip\ntool out=later", "x.expected", "-- case tool out=$VALUE --\nexit=0\n-- stdout --\nold\n"+kept)
	s.run(0, "output VALUE=old -test.v", "SKIP: TestSuite/x")
	s.run(1, "output VALUE=new -test.v", "+new", "TestSuite/x gate.verdict fail")
	s.run(0, "output VALUE=new -test.v -update", "SKIP: TestSuite/x", "TestSuite/x gate.verdict hold")
	s.has("x.expected", "-- case tool out=$VALUE --\nexit=0\n-- stdout --\nnew\n"+kept)
}

func TestSkipHidesNoFailureFromATranscript(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool\ntool exit=1\nskip")
	s.run(1, "continue statuses -update", "FAIL: testdata/x.txt:2: ")
	s.has("x.expected", absent)
}

func TestProgramsPathIsNotRecorded(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	s := newSandbox(t, "x.txt", "exec sh -c 'echo $0'")
	s.run(0, "output -update")
	s.has("x.expected", "-- case exec sh -c 'echo $0' --\nexit=0\n-- stdout --\nsh\n")
}

func TestKilledJob(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals")
	}
	s := newSandbox(t, "x.txt", "! tool hang &\nkill\nwait\ntool hang &")
	s.run(0, "statuses -update")
	s.has("x.expected", "-- case ! tool hang & --\nexit=137\n")

	// A stored transcript may have the signal as a negative status.
	const stored = "-- case ! tool hang & --\nexit=-9\n"
	s.write("x.expected", stored)
	s.run(0, "statuses")
	s.write("x.txt", s.read("x.txt")+"\ntool")
	s.run(0, "statuses -update")
	s.has("x.expected", stored+"-- case tool --\nexit=0\n")
	s.write("x.expected", strings.Replace(s.read("x.expected"), "-9", "-2", 1))
	s.run(1, "statuses", "+exit=137")
}

func TestOrphans(t *testing.T) {
	const block = "-- case tool --\nexit=0\n"
	s := newSandbox(t,
		"line.txt", "tool", "line.expected", block+"-- case tool gone --\nexit=0\n",
		"unwaited.txt", "tool &\ntool", "unwaited.expected", block+"-- case tool & --\nexit=0\n",
		"variable.txt", "env RUN=say\n$RUN", "variable.expected", "-- case $RUN --\nexit=0\n",
		"off.txt", "# #{ record = \"none\" }\ntool", "off.expected", block,
		"gone.expected", block, "foreign.expected", "not ours\n")
	s.run(1, "statuses", "line.expected:3: orphan", "unwaited.expected:3: orphan", "variable.expected:1: orphan", "off.expected:1: orphan", "gone.expected: orphan")
	s.run(1, "statuses -update", "gone.expected: orphan")
	s.has("line.expected", block)
	s.has("off.expected", absent)
	s.has("gone.expected", block)
	s.run(1, "statuses -gate.prune", "foreign.expected: orphan")
	s.has("gone.expected", absent)
	s.has("foreign.expected", "not ours\n")
	s.run(1, "-update", "line.expected: orphan: nothing checks", "!foreign")
	s.has("line.expected", block)
}

func TestOrphanWithoutTranscripts(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool", "x.expected", "not ours\n")
	s.run(0, "")
	s.write("gone.expected", "-- case tool --\nexit=0\n")
	s.run(1, "", "gone.expected: orphan")
}

func TestScriptThatChecksNothingIsASkip(t *testing.T) {
	s := newSandbox(t, "alone.txt", "[a] tool", "setup.txt", "env X=1\nmkdir d\n[a] exists d", "stops.txt", "[!a] stop\ntool")
	s.run(0, "-test.v", "SKIP: TestSuite/alone", "SKIP: TestSuite/setup", "SKIP: TestSuite/stops", "!--- PASS")
	s.run(0, "-test.v ON=a", "!SKIP")
}

func TestSectionThatIsReadIsNotRewritten(t *testing.T) {
	scripts := map[string]string{
		"stdin": "stdin in\ntool\ncmp stdout in\n", "named": "tool file=in\ncmp stdout in\n",
		"copied": "cp in other\ntool\ncmp stdout in\n", "later": "tool\ncmp stdout in\nstdin in\ntool cat\n",
	}
	if runtime.GOOS == "linux" {
		scripts["unnamed"] = "exec sh -c 'cat i* >/dev/null'\ncmp stdout in\n"
	}
	const section = "-- in --\nwritten by hand\n"
	s := newSandbox(t)
	var causes []string
	for name, script := range scripts {
		s.write(name+".txt", script+section)
		causes = append(causes, "--- FAIL: TestSuite/"+name)
	}
	s.run(1, "-update", append(causes, "the section in is an input")...)
	for name, script := range scripts {
		s.has(name+".txt", script+section)
	}
}

func TestTwoScriptsCannotShareATranscript(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool", "x.txtar", "tool exit=0")
	s.run(0, "")
	s.run(1, "statuses -update", "has the same transcript")
	s.has("x.expected", absent)
}

func TestUpdateRecordsNoBreakage(t *testing.T) {
	const conflict = "<<<<<<< ours\n"
	s := newSandbox(t, "varies.txt", "tool pid\ncmp stdout want\n-- want --\n", "fails.txt", "tool\ntool exit=1", "own.txt", "tool\nerrorf",
		"merge.txt", "tool", "merge.expected", conflict,
		"erased.txt", "# #{ scrub = [{ pattern = \"(?s).*\", with = \"\" }] }\ntool out=text")
	s.run(1, "output -update", "second run", "own error", "merge.expected:1: ", "removed all")
	for _, name := range []string{"varies", "fails", "own"} {
		s.has(name+".expected", absent)
	}
	s.has("merge.expected", conflict)
}

func TestHeaderChoosesWhatIsRecorded(t *testing.T) {
	s := newSandbox(t, "x.txt", "# #{ record = \"output\", scrub = [{ pattern = \"[0-9]+\", with = \"N\" }] }\ntool pid\nstdout 'pid \\d'",
		"y.txt", "# #{ record = \"statuses\" }\ntool pid", "z.txt", "tool pid")
	s.run(0, "-update")
	s.has("x.expected", "-- case tool pid --\nexit=0\n-- stdout --\npid N\n")
	s.has("y.expected", "-- case tool pid --\nexit=0\n")
	s.has("z.expected", absent)
}

func TestUpdateRewritesSections(t *testing.T) {
	const script = "tool out=new\r\ncmp stdout want\r\nunquote quoted\ntool 'out=-- x --'\ncmp stdout quoted\nmkdir sub\ncd sub\ntool\ncmp stdout ../empty\n" +
		"--  want --\r\nold\n-- other --\r\nkept\r\n-- empty --\ngone\n-- quoted --"
	updated := strings.NewReplacer("old\n", "new\n", "gone\n", "").Replace(script) + "\n>-- x --\n"
	s := newSandbox(t, "x.txtar", script)
	s.run(1, "", "FAIL: testdata/x.txtar:2: stdout and want differ", "update: ")
	s.has("x.txtar", script)
	for _, line := range []string{"-update", "UpdateScripts", "statuses GATE_UPDATE=1"} {
		s.write("x.txtar", script)
		s.run(0, line)
		s.has("x.txtar", updated)
	}
	s.run(0, "testscript")
	s.run(0, "statuses")
}

func TestInputSectionIsNotRewritten(t *testing.T) {
	// The tool no longer turns the input into what is wanted, and the cmp has the input second.
	const script = "stdin in\ntool cat out=extra\ncp stdout in\ncmp want in\n-- in --\nraw\n-- want --\nformatted\n"
	s := newSandbox(t, "x.txt", script)
	s.run(1, "-update", "FAIL: testdata/x.txt:4: want and in differ", "!second run")
	s.has("x.txt", script)
}

func TestRefusedSections(t *testing.T) {
	scripts := map[string][2]string{
		"two":      {"tool out=a\ncmp stdout want\ntool out=b\ncmp stdout want\n", "two.txt:2: this cmp and the one on line 4 want different content in want"},
		"content":  {"tool out=old\ncmp stdout want\ntool out=b\ncmp stdout want\n", "content.txt:4: this cmp and the one on line 2"},
		"newline":  {"tool part=a\ncmp stdout want\n", "FAIL: testdata/newline.txt:2: stdout and want differ"},
		"marker":   {"tool 'out=-- x --'\ncmp stdout want\n", "FAIL: testdata/marker.txt:2: "},
		"dashes":   {"tool 'out=-- --'\ncmp stdout want\n", "FAIL: testdata/dashes.txt:2: "},
		"varies":   {"tool pid\ncmp stdout want\n", "FAIL: testdata/varies.txt:2: "},
		"later":    {"tool out=a\ncmp stdout want\ntool exit=1\n", "FAIL: testdata/later.txt:3: "},
		"outside":  {"tool out=a\ncp want copy\ncmp stdout copy\n", "FAIL: testdata/outside.txt:3: "},
		"expanded": {"tool out=a\ncmpenv stdout want\n", "FAIL: testdata/expanded.txt:2: "},
	}
	const section = "-- want --\nold\n"
	s := newSandbox(t)
	causes := []string{"!update: "}
	for name, c := range scripts {
		s.write(name+".txt", c[0]+section)
		causes = append(causes, c[1])
	}
	s.run(1, "statuses -update", causes...)
	for name, c := range scripts {
		s.has(name+".txt", c[0]+section)
		s.has(name+".expected", absent)
	}
}

func TestOutputThatTxtarCannotReadIsQuoted(t *testing.T) {
	const script = "unquote want\ntool 'out=-- --'\ncmp stdout want\n-- want --\n"
	s := newSandbox(t, "x.txt", script+">old\n")
	s.run(1, "", "+-- --", "!panic")
	s.run(0, "-update")
	s.has("x.txt", script+">-- --\n")
}

func TestUpdateScriptsLeavesTheTranscript(t *testing.T) {
	const script = "tool out=new\ncmp stdout want\n-- want --\n"
	s := newSandbox(t, "x.txt", script+"old\n")
	s.run(1, "UpdateScripts output", "the transcript is missing")
	s.has("x.txt", script+"new\n")
	s.has("x.expected", absent)
}
