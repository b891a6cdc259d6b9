package ending

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// sample returns what a real program wrote to stderr as it crashed, or what a test runner printed.
func sample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	assert.NilError(t, err)
	return string(data)
}

var reports = []struct {
	sample string
	exit   int
	proof  proof
	how    string // "" if it is no crash
}{
	{"go-race", 66, byReport, "data race"},
	{"go-race", 0, byReport, "data race"},
	{"go-panic", 2, byReport, "panics"},
	{"go-panic", 1, byReport, "panics"},
	{"go-panic", 0, byHint, ""},
	{"go-no-trace", 2, byReport, "panics"},
	{"go-no-trace", 1, byHint, ""},
	{"go-deadlock", 2, byReport, "panics"},
	{"go-deadlock", 1, byHint, "panics"},
	{"rust", 101, byReport, "panics"},
	{"rust", 1, byHint, "panics"},
	{"rust", 0, byHint, ""},
	{"asan", 1, byReport, "sanitizer"},
	{"asan", 0, byHint, "sanitizer"},
	{"lsan", 23, byReport, "sanitizer"},
	{"tsan", 66, byHint, "sanitizer"},
	{"ubsan", 1, byHint, "sanitizer"},
	{"ubsan", 0, byHint, "sanitizer"},
	{"python", 1, byHint, "Python"},
	{"python", 0, byHint, ""},
	{"python-group", 1, byHint, "Python"},
	{"python-lines", 1, byHint, "Python"},
	{"python-module", 1, byHint, "Python"},
	{"python-syntax", 1, byHint, "Python"},
	{"python-indentation", 1, byHint, "Python"},
	{"python-encoding", 1, byHint, "Python"},
	{"python-gives-up", 1, byHint, "Python"},
	{"python-goes-on", 1, byHint, ""},
	{"unittest", 1, byHint, ""},
	{"unittest-import", 1, byHint, ""},
	{"doctest", 1, byHint, ""},
	{"pytest", 1, byHint, ""},
	{"node-test", 1, byHint, ""},
	{"node", 1, byHint, "Node"},
	{"node", 0, byHint, ""},
	{"node-string", 1, byHint, "Node"},
	{"java", 1, byHint, "Java"},
	{"java", 0, byHint, ""},
}

func TestReports(t *testing.T) {
	t.Parallel()
	for _, r := range reports {
		text := sample(t, r.sample)
		end := Classify(r.exit, text)
		name := fmt.Sprintf("%s with status %d gave %+v", r.sample, r.exit, end)
		assert.Check(t, (end.Class == Crashed) == (r.how != "") && strings.Contains(end.How, r.how), name)
		assert.Check(t, end.proof == r.proof && end.Status == r.exit, name)

		assert.Check(t, Classify(r.exit, strings.Repeat("noise\n", tailSize)+text) == end, "after other output: %s", name)
		assert.Check(t, Classify(r.exit, strings.ReplaceAll(text, "\n", "\r\n")).Class == end.Class, "with CRLF: %s", name)
		for _, size := range []int{1, 7} {
			var w Watcher
			for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
				fmt.Fprint(&w, rest[:min(size, len(rest))])
			}
			assert.Check(t, w.Ending(r.exit) == end, "in writes of %d bytes: %s", size, name)
		}
	}
}

func TestAReportIsNotForgotten(t *testing.T) {
	t.Parallel()
	var w Watcher
	fmt.Fprint(&w, sample(t, "go-race"))
	for range 3 {
		fmt.Fprint(&w, strings.Repeat("noise\n", tailSize))
	}
	assert.Assert(t, w.Ending(0).Raced())
}

func TestAWrappersLastWordsHideNoException(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"python", "python-group", "python-module", "python-syntax", "node", "java"} {
		end := Classify(2, sample(t, name)+"make: *** [Makefile:2: all] Error 1\n")
		assert.Check(t, end.Class == Crashed, name)
	}
}

func TestWhatOnlyLooksLikeACrash(t *testing.T) {
	t.Parallel()
	for _, stderr := range []string{
		"",
		"bad value for -on-panic: want exit or retry\n",
		"usage: tool MODE\n  panic: stop at once\n",
		"modes:\npanic: stop at once\nretry: try again\n",
		"fatal error: no input\n",
		"the worker panicked at noon\n",
		"sum.lox:3:7: runtime error: division by zero\n",
		"-asan: build with AddressSanitizer\n",
		"Node.js v18.0.0 or later is needed\n",
		"see the Traceback (most recent call last): in the log\n",
		`Exception in thread "main" means a bug` + "\n",
	} {
		for _, exit := range []int{0, 1, exitGoPanic, exitRustPanic} {
			var w Watcher
			for line := range strings.Lines(stderr) {
				fmt.Fprint(&w, line)
			}
			assert.Check(t, w.Ending(exit) == Ending{Status: exit}, "%q with status %d", stderr, exit)
		}
	}
}

func TestStatuses(t *testing.T) {
	t.Parallel()
	accessViolation := uint32(0xC000_0005)
	for exit, want := range map[int]Ending{
		126:                  {Class: NotStarted, proof: byStatus, How: "exit=126 is how a shell says that it cannot"},
		127:                  {Class: NotStarted, proof: byStatus, How: "exit=127 is how a shell says that it cannot"},
		134:                  {Class: Crashed, proof: byStatus, How: "died by SIGABRT"},
		137:                  {Class: Crashed, proof: byStatus, How: "died by SIGKILL"},
		139:                  {Class: Crashed, proof: byStatus, How: "exit=139 is how a shell says that a program died by SIGSEGV"},
		133:                  {Class: Crashed, proof: byHint, How: "died by SIGTRAP"},
		int(accessViolation): {Class: Crashed, proof: byStatus, How: "0xC0000005"},
		-1073741819:          {Class: Crashed, proof: byStatus, How: "0xC0000005"},
		-1:                   {}, 1: {}, 2: {}, 101: {}, 125: {}, 128: {}, 129: {}, 130: {}, 141: {}, 143: {}, 255: {},
	} {
		end := Classify(exit, "")
		assert.Check(t, end.Class == want.Class && end.proof == want.proof && end.Status == exit, "%d gave %+v", exit, end)
		assert.Check(t, strings.Contains(end.How, want.How), "%d gave %+v", exit, end)
	}
	assert.Assert(t, len(signs) <= 64, "a Watcher has one bit for each sign")
}

// The system's own shell says which status goes with which signal.
func TestSignals(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs sh and signals")
	}
	run := func(command string) Ending {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -c 0; "+command)
		cmd.Dir = t.TempDir()
		assert.Assert(t, errors.As(cmd.Run(), new(*exec.ExitError)), command)
		return OfProcess(cmd.ProcessState, "")
	}
	for name := range strings.FieldsSeq("ILL TRAP ABRT BUS FPE KILL SEGV SYS XCPU XFSZ TERM") {
		direct, wrapped := run("kill -"+name+" $$"), run("sh -c 'kill -"+name+" $$'; exit $?")
		assert.Check(t, direct.Class == Crashed && direct.proof == byWitness, "%s gave %+v", name, direct)
		assert.Check(t, direct.Status == wrapped.Status && direct.Signal == wrapped.Status-128, "%s gave %+v", name, direct)
		assert.Check(t, strings.HasSuffix(wrapped.How, "SIG"+name) == (name != "TERM"), "%s gave %+v", name, wrapped)
		assert.Check(t, IsFaultSignal(direct.Signal) == (name != "TERM" && name != "KILL"), name)
	}
}

func TestErrors(t *testing.T) {
	t.Parallel()
	panicked := fmt.Errorf("step 1: %w", &usercode.PanicError{Value: "boom"})
	end, isCrash := OfError(panicked)
	assert.Assert(t, isCrash && end.Status == 2 && end.LastWords == "panic: boom\n", "%+v", end)
	assert.ErrorIs(t, end.Err(), panicked)

	for _, err := range []error{nil, context.DeadlineExceeded, &proc.CeilingError{}, &proc.StartError{}, usercode.ErrRace} {
		_, isCrash := OfError(err)
		assert.Check(t, !isCrash, "%v", err)
	}
}

func TestWhatEachKindAllows(t *testing.T) {
	t.Parallel()
	signal, _ := OfError(&proc.SignalError{Signal: syscall.SIGKILL})
	checks := []Check{
		Unchecked,
		StatusCompared,
		StatusCompared | StatusStored,
		StatusCompared | StatusStored | StderrCompared,
		AllChecked,
	}
	// A word has a letter for each of the checks: Allowed, Unrecordable or Forbidden. It ends
	// in + if the kind is fulfilled. The words are for no kind, run, refuse, fault and crash.
	for _, row := range []struct {
		end  Ending
		want string
	}{
		{Classify(0, ""), "AAAAA+ AAAAA+ AAAAA AAAAA AAAAA"},
		{Classify(1, ""), "AAAAA+ AAAAA AAAAA+ AAAAA+ AAAAA"},
		{Classify(127, ""), "FFUUU+ FFUUU FFUUU+ AAAAA+ FFUUU"},
		{Classify(139, ""), "FFUUU+ FFUUU FFUUU+ AAAAA+ AAAAA+"},
		{OfFunction(139, ""), "FUUUU+ FUUUU FUUUU+ AAAAA+ AAAAA+"},
		{Classify(133, ""), "FUUUU+ FUUUU FUUUU+ AAAAA+ AAAAA+"},
		{Classify(2, sample(t, "go-panic")), "FFFFU+ FFFFU FFFFU+ AAAAA+ AAAAA+"},
		{Classify(1, sample(t, "python")), "FFFUU+ FFFUU FFFUU+ AAAAA+ AAAAA+"},
		{Classify(0, sample(t, "ubsan")), "FFFUU+ FFFUU+ FFFUU AAAAA AAAAA+"},
		{signal, "FFFFF+ FFFFF FFFFF+ FFFFF+ AAAAA+"},
		{Classify(66, sample(t, "go-race")), "FFFFF+ FFFFF FFFFF+ FFFFF+ FFFFF+"},
		{OfFunction(66, sample(t, "go-race")), "UUUUU+ UUUUU UUUUU+ UUUUU+ UUUUU+"},
	} {
		var words []string
		for _, kind := range []casefile.Kind{"", casefile.Run, casefile.Refuse, casefile.Fault, casefile.Crash} {
			word := ""
			for _, check := range checks {
				word += string("AUF"[row.end.Under(kind, check)])
			}
			if row.end.Fulfils(kind) {
				word += "+"
			}
			words = append(words, word)
		}
		got := strings.Join(words, " ")
		assert.Check(t, got == row.want, "%+v gave %s, want %s", row.end, got, row.want)
	}
}

func TestAnErrorNamesTheKindThatWouldAllowIt(t *testing.T) {
	t.Parallel()
	signal, _ := OfError(&proc.SignalError{Signal: syscall.SIGKILL})
	assert.ErrorContains(t, signal.Err(), `kind = "crash"`)
	assert.ErrorContains(t, Classify(139, "").Err(), `kind = "crash"`)
	assert.ErrorContains(t, Classify(127, "").Err(), `kind = "fault"`)
	assert.Equal(t, Classify(66, sample(t, "go-race")).Err(), usercode.ErrRace)
}

func TestWithoutTrace(t *testing.T) {
	t.Parallel()
	assert.Equal(t, WithoutTrace(sample(t, "go-panic")), "panic: two\n\tlines\n")
	assert.Equal(t, WithoutTrace(sample(t, "java")), sample(t, "java"))
}
