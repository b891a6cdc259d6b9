package e2e

import (
	"net/url"
	"strings"
)

// A row is one case, which is written out for each way in and must fare the same in all.
type row struct {
	name      string // of its files
	keys      string // the file's header; SERVER stands for the test's own server
	caseKeys  string // if set, the header of the file's one named case
	does      string // the program's words, for testdata/conformance/act
	tri       string // the program in .tri, where its words do not translate
	stored    bool   // what the program gives is stored beforehand, as by an earlier release
	wantedOut string // if set, this stdout is stored beforehand

	want    string // the verdict of an update and of the run after it: pass, fail, hold, skip or unselected
	says    string // what the update's report contains
	records string // whole lines that the expectation then contains
	status  int    // likewise, the status, if it is not 0

	refused reasons // where the header is refused, with words of the message
	cannot  reasons // where there is no such case, and why
	differs reasons // where a stored result fails, with words of the message
	marks   reasons // where a first recording keeps the status alone, with words of the mark that it stores
}

// reasons has a reason for the name of a way in, or of its family.
type reasons map[string]string

func stderr(text string) string { return "err=" + url.QueryEscape(text) + " " }

const (
	noUse     = "this suite's runtime has no use for it"
	noWorkDir = "the embedded runtime has no work directory"
	noCrash   = "a .tri program cannot crash"
	byLines   = "the lines of a script say"
	bySection = "a script has its files in sections"
	byCommand = "in a console case, each command has its own"
	noTape    = "without `http`, only the embedded runtime replays tapes"
	notOurs   = "testscript starts the processes"

	fault = `kind = "fault"`
	crash = `kind = "crash"`
)

var (
	python    = stderr("Traceback (most recent call last):\n  File \"x.py\", line 1, in <module>\nKeyError: 1")
	node      = stderr("Error: no\n    at main (x.js:1:1)\n\nNode.js v22.1.0")
	java      = stderr(`Exception in thread "main" java.lang.IllegalStateException: no`)
	rust      = stderr("thread 'main' panicked at src/main.rs:1:1:")
	asan      = stderr("==7==ERROR: AddressSanitizer: heap-use-after-free")
	ubsan     = stderr("x.c:3:5: runtime error: signed integer overflow")
	raceFound = stderr(strings.Repeat("=", 18) + "\nWARNING: DATA RACE\nWrite at 0x00c0")

	noSignal    = reasons{"func": "a signal would end the test binary", "tri": noCrash}
	noTriCrash  = reasons{"tri": noCrash}
	oneStatus   = reasons{"console": byCommand, "script": byLines}
	ownStatuses = reasons{"tri": "there these kinds ask for the statuses 65 and 70, which no program chooses"}
)

var endingRows = []row{
	{name: "exit-0", does: "out=hello", want: "pass", records: "hello"},
	{name: "exit-3", does: "exit=3", want: "pass", status: 3},
	{name: "exit-130", does: "exit=130", want: "pass", status: 130},
	{name: "usage", does: stderr("usage: on a panic: retry") + "exit=2", want: "pass", status: 2},

	// No update records a crash, or a program that did not start.
	{name: "exit-126", does: "exit=126", want: "fail", says: "cannot find or start"},
	{name: "exit-127", does: "exit=127", want: "fail", says: "cannot find or start"},
	{name: "exit-139", does: "exit=139", want: "fail", says: "SIGSEGV"},
	{name: "exit-133", does: "exit=133", want: "fail", says: "SIGTRAP"},
	{name: "panic", does: "panic", want: "fail", says: "panic", cannot: noTriCrash},
	{name: "killed", does: "signal=KILL", want: "fail", says: "kill", cannot: noSignal},
	{name: "segfault", does: "signal=SEGV", want: "fail", says: "segmentation", cannot: noSignal},
	{name: "rust", does: rust + "exit=101", want: "fail", says: "panics"},
	{name: "asan", does: asan + "exit=1", want: "fail", says: "sanitizer"},
	{name: "ubsan", does: ubsan, want: "fail", says: "sanitizer"},
	{name: "race", does: raceFound + "exit=66", want: "fail", says: "race"},
	{name: "python", does: python + "exit=1", want: "fail", says: "Python"},
	{name: "node", does: node + "exit=1", want: "fail", says: "Node"},
	{name: "java", does: java + "exit=1", want: "fail", says: "Java"},

	// A sign that only stops a recording turns nothing red that is stored.
	{name: "stored-python", does: python + "exit=1", stored: true, want: "pass"},
	{name: "stored-ubsan", does: ubsan, stored: true, want: "pass"},
	{name: "stored-133", does: "exit=133", stored: true, want: "pass"},
	{name: "stored-139", does: "exit=139", stored: true, want: "pass",
		// The status of a console command need not be that of the program which crashed.
		differs: reasons{"console": "died by SIGSEGV"}},

	{name: "run-0", keys: `kind = "run"`, does: "out=hello", want: "pass", refused: oneStatus},
	{name: "run-3", keys: `kind = "run"`, does: "exit=3", want: "fail", says: "kind", refused: oneStatus},
	{name: "refuse-0", keys: `kind = "refuse"`, does: "out=hello", want: "fail", says: "kind", refused: oneStatus},
	{name: "refuse-3", keys: `kind = "refuse"`, does: "exit=3", want: "pass", status: 3, refused: oneStatus, cannot: ownStatuses},

	{name: "fault-0", keys: fault, does: "out=hello", want: "fail", says: "kind"},
	{name: "fault-3", keys: fault, does: "exit=3", want: "pass", status: 3, cannot: ownStatuses},
	{name: "fault-70", keys: fault, does: "exit=70", tri: "assert (false)", want: "pass", status: 70},
	{name: "fault-127", keys: fault, does: "exit=127", want: "pass", status: 127, cannot: ownStatuses},
	{name: "fault-139", keys: fault, does: "exit=139", want: "pass", status: 139, cannot: ownStatuses},
	{name: "fault-python", keys: fault, does: python + "exit=1", want: "pass", status: 1, cannot: ownStatuses},
	{name: "fault-killed", keys: fault, does: "signal=KILL", want: "fail", says: "kill", cannot: noSignal},
	{name: "fault-race", keys: fault, does: raceFound + "exit=66", want: "fail", says: "race", cannot: ownStatuses},

	{name: "crash-0", keys: crash, does: "out=hello", want: "fail", says: "kind", refused: noTriCrash},
	{name: "crash-3", keys: crash, does: "exit=3", want: "fail", says: "kind", refused: noTriCrash},
	{name: "crash-127", keys: crash, does: "exit=127", want: "fail", refused: noTriCrash},
	{name: "crash-139", keys: crash, does: "exit=139", want: "pass", status: 139, refused: noTriCrash},
	{name: "crash-panic", keys: crash, does: "panic", want: "pass", status: 2, refused: noTriCrash},
	{name: "crash-killed", keys: crash, does: "signal=KILL", want: "pass", status: 137, cannot: noSignal},
	{name: "crash-asan", keys: crash, does: asan + "exit=1", want: "pass", status: 1, refused: noTriCrash},
	{name: "crash-race", keys: crash, does: raceFound + "exit=66", want: "fail", says: "race", refused: noTriCrash},
}

const scrubVaries = `scrub = [{ pattern = "varies", with = "scrubbed" }]`

var (
	noStdin   = reasons{"console": "with < or a pipe", "script": byLines}
	noFiles   = reasons{"tri": noWorkDir, "script": bySection}
	noOutputs = reasons{"tri": noWorkDir, "console": "show files with a command", "script": bySection}
	oneCase   = reasons{"script": "`cases`"}
)

// notInRawFiles has the rows that Suite.Golden refuses, whose files are for one run's streams and status.
var notInRawFiles = map[string]string{
	"cases": "`cases`", "secrets-add-up": "`cases`", "scrub-taken-back": "`cases`",
	"steps": "`steps`", "outputs": "`outputs`", "tree": "`tree`", "dir": "`tree`",
}

// only returns the refusals of a key that one family alone has a use for.
func only(family, reason string) reasons {
	all := reasons{"process": reason, "func": reason, "tri": reason, "console": reason, "script": reason}
	delete(all, family)
	return all
}

// Each of these rows shows its key's effect, so that accepting a key and ignoring it fails.
var keyRows = []row{
	{name: "schema", keys: `schemaVersion = 2`, want: "fail", says: "schemaVersion 2 is newer"},
	{name: "cases", keys: `cases = [{ name = "named" }]`, does: "out=hello", want: "pass", says: "/named",
		refused: reasons{"console": "name the cases by headings", "script": "`cases`"}},
	{name: "split", keys: `split = 2`, does: "out=hello", want: "pass", says: "/heading", refused: only("console", noUse)},
	{name: "steps", keys: `steps = [{}, { env = { A = "second" } }]`, does: "env=A", want: "pass", records: "second",
		refused: oneStatus},
	{name: "args", keys: `args = ["given"]`, does: "out=hello", tri: "text main(text[] argv) { return argv[0] }",
		want: "pass", records: "given", refused: oneStatus},
	{name: "arguments", keys: `arguments = { n = 42 }`, does: "env=N", tri: "void main(u64 n) { print(n) }",
		want: "pass", records: "42", refused: reasons{"TriTestConsole": "nothing in this suite would read them", "script": noUse}},

	{name: "stdin", keys: `stdin = "typed"`, does: "stdin", want: "pass", records: "typed", refused: noStdin},
	{name: "stdinFile", keys: `stdinFile = "data.in"`, does: "stdin", want: "pass", records: "data", refused: noStdin},
	{name: "env", keys: `env = { A = "set" }`, does: "env=A", want: "pass", records: "set"},
	{name: "secrets", keys: `secrets = ["TOKEN"]`, does: "env=TOKEN", want: "pass", records: "<TOKEN>"},
	{name: "secrets-add-up", keys: `secrets = ["TOKEN"]`, caseKeys: `secrets = ["OTHER"]`, does: "env=TOKEN env=OTHER",
		want: "pass", records: "<TOKEN>\n<OTHER>", refused: oneCase},
	{name: "redact", keys: `redact = ["PIN"], env = { PIN = "pn-5d60e8b34f9a" }`, does: "env=PIN", want: "pass", records: "<PIN>"},
	{name: "files", keys: `files = [{ name = "f", content = "spelled" }]`, does: "cat=f", want: "pass", records: "spelled",
		refused: noFiles},
	{name: "inputs", keys: `inputs = ["data.in"]`, does: "cat=data.in", want: "pass", records: "data", refused: noFiles},
	{name: "dir", keys: `dir = "$HOME", tree = ["$HOME/out"]`, does: "write=home", want: "pass", records: "home",
		refused: reasons{"tri": noWorkDir, "console": "use cd", "script": byLines}},
	{name: "terminal", keys: `terminal = []`, does: "tty", want: "pass", records: "terminal: true",
		refused: reasons{"func": noUse, "tri": noUse, "script": notOurs}},
	{name: "tape", keys: `tape = "own.tape"`, tri: "print(random.below(1000000000))", want: "pass", refused: only("tri", noTape)},
	{name: "http", keys: `http = { API = "SERVER" }, tape = "http.tape"`, does: "get=API", want: "pass", records: "pong",
		cannot: reasons{"tri": "the language has no HTTP client"}},
	{name: "replay", keys: `replay = { anyOrder = true }, http = { API = "SERVER" }, tape = "replay.tape"`, does: "get=API",
		want: "pass", records: "pong", cannot: reasons{"tri": "the language has no HTTP client"}},
	{name: "http-variable", keys: `http = { API = "SERVER" }, tape = "variable.tape"`, does: "env=API", want: "pass", records: "<$API>"},
	{name: "tapeDigest", keys: `tapeDigest = "00", tape = "pinned.tape", http = { API = "SERVER" }`, does: "out=hello",
		want: "fail", says: "is not the tape that is pinned"},

	{name: "outputs", keys: `outputs = ["out/*"]`, does: "write=made", want: "pass", records: "made", refused: noOutputs},
	{name: "tree", keys: `tree = ["out"]`, does: "write=made", want: "pass", records: "made", refused: noOutputs},
	{name: "expect", keys: `expect = [{ pattern = "# expect: (.*)" }]`, does: "out=other", want: "fail", says: `this line expects "hello"`,
		refused: reasons{"console": "stands under each command", "script": noUse}},
	{name: "known", keys: `known = "a bug"`, does: "out=wrong", wantedOut: "right", want: "skip", records: "right"},
	{name: "known-fixed", keys: `known = "a bug"`, does: "out=right", wantedOut: "right", want: "fail", says: "remove `known`"},
	{name: "strict_test", keys: `strict = true`, tri: "bool main() { return true }", want: "fail", says: "assert",
		refused: only("tri", noUse)},
	{name: "record", keys: `record = "statuses"`, does: "uuid exit=3", want: "pass", status: 3, refused: only("script", noUse)},

	{name: "scrub", keys: scrubVaries, does: "out=varies", want: "pass", records: "scrubbed"},
	{name: "scrub-taken-back", keys: scrubVaries, caseKeys: `scrub = []`, does: "out=varies", want: "pass", records: "varies",
		refused: oneCase},
	{name: "scrub-proposed", does: "uuid", want: "fail", says: `scrub = ["uuid"]`,
		marks: reasons{"script": "# output varies"},
		tri:   `print(text(10000000 + random.below(89999999)) + "-1234-4234-8234-123456789abc")`},
	{name: "suite-keys", does: "out=varies", want: "pass", records: "scrubbed",
		cannot: reasons{"TriTestTri": "tri test has no Suite", "TriTestConsole": "tri test has no Suite"}},
	{name: "sort", keys: `normalize = ["sort"]`, does: "out=b out=a", want: "pass", records: "a\nb"},
	{name: "merge", keys: `normalize = ["merge"]`, does: "out=first err=second", want: "pass", records: "first\nsecond",
		refused: reasons{"script": "two streams apart"}},

	{name: "only", keys: `only = ["os:plan9"]`, does: "exit=127", want: "skip", says: "only os:plan9"},
	{name: "requires", keys: `requires = ["env:NOT_SET_HERE"]`, does: "exit=127", want: "hold", says: "NOT_SET_HERE"},
	{name: "class", keys: `class = "battery"`, does: "exit=127", want: "unselected"},
	// That its cases take turns needs several, and is a test of the engine's.
	{name: "pool", keys: `pool = "p"`, does: "out=hello", want: "pass", records: "hello"},
	{name: "timeout", keys: `timeout = 100ms`, does: "hang", tri: "while (true) { }", want: "fail", says: "timed out"},
	{name: "memoryCeiling", keys: `memoryCeiling = 32MiB`, does: "grow", tri: "text s = \"x\"\nrepeat (28) { s = s + s }",
		want: "fail", says: "memory", refused: reasons{"func": "has no ceiling", "script": notOurs}},
}
