package ending

import (
	"bytes"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// The statuses by which others tell of a crash.
const (
	exitGoPanic     = 2
	exitRustPanic   = 101
	exitCannotRun   = 126 // a shell's
	exitNotFound    = 127 // likewise
	exitSignalsFrom = 128 // likewise, plus the signal's number
)

// A sign is a status, with or without a text on stderr, that shows a crash or a
// program that did not start.
type sign struct {
	class  Class
	proof  proof
	how    string // what a message says; %d or %X stands for the status
	status func(exit int) bool

	// text is looked for first, since most output has no sign and a pattern is slower.
	// A pattern spells the start of a line as \n, also of the first.
	text    string
	pattern func() *regexp.Regexp
	atEnd   bool // nothing may follow the match
}

const (
	races     = "the race detector reported a data race"
	panics    = "the program panics"
	sanitizer = "a sanitizer reports an error in the program"
	python    = "the program dies of an uncaught Python exception"

	goPanicMessage = `panic: .*\n(\t.*\n|\[signal .*\n)*\r?`
	goTraceHead    = `\ngoroutine \d+ [^\n]*\[`
	rustPanic      = `thread '.*'( \(\d+\))? panicked at `
	sanitizerError = `==\d+==ERROR: \w+Sanitizer`

	// An exception's traceback starts at the frame that caught it, and else at one of these.
	pythonUncaught = `Traceback \(most recent call last\):\r?\n(  \| )?  File ".*", line \d+, ` +
		`in (<module>|_run_module_as_main|_bootstrap)`
	pythonLastFrame = `\n  File ".*", line \d+.*\n(  .*\n)*\S.*\n`
	// The main file's has no traceback, so no indented line comes before it.
	pythonSyntaxError = `\n(\S.*|\r)?\n  File ".*", line \d+\r?\n(    .*\n)*(Syntax|Indentation|Tab)Error: `
)

// signs is the table of all signs. The first that fits decides, so the hints come last.
var signs = slices.Concat(
	[]sign{
		report(byReport, races, always, "WARNING: DATA RACE", `={18}\r?\nWARNING: DATA RACE\r?\n`),
		// go run and shell wrappers exit with a status of their own.
		report(byReport, panics, failure, "panic: ", goPanicMessage+goTraceHead),
		// A fatal error, such as a deadlock, has only the trace.
		report(byReport, panics, is(exitGoPanic), "\ngoroutine ", goTraceHead),
		// Under GOTRACEBACK=none there is only the message. Unlike the same word in a
		// usage text, it starts a line and is the last thing written.
		report(byReport, panics, is(exitGoPanic), "\npanic: ", `\n`+goPanicMessage+`\z`).last(),
		report(byReport, panics, is(exitRustPanic), " panicked at ", rustPanic),
		report(byReport, sanitizer, failure, "Sanitizer", sanitizerError),

		{class: NotStarted, proof: byStatus, status: is(exitCannotRun), how: cannotStart},
		{class: NotStarted, proof: byStatus, status: is(exitNotFound), how: cannotStart},
		{class: Crashed, proof: byStatus, status: isWindowsException, how: windowsException},
	},
	behindShell(byStatus, map[int]string{4: "SIGILL", 6: "SIGABRT", 8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV"}),
	behindShell(byHint, otherFatalSignals()),
	[]sign{
		report(byHint, panics, failure, "\ngoroutine ", `\n\r?`+goTraceHead),
		report(byHint, panics, failure, " panicked at ", rustPanic),

		// Some sanitizers go on after a report, and leave the status as it is.
		report(byHint, sanitizer, always, "Sanitizer", `(ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer`),
		// UndefinedBehaviorSanitizer does not give its name. An interpreter may word its own
		// errors like this, but not for a file in the languages that the sanitizer serves.
		report(byHint, sanitizer, always, ": runtime error: ",
			`(\.(c|cc|cpp|cxx|h|hh|hpp|hxx|m|mm):\d+(:\d+)?|<unknown>): runtime error: `),

		// A program that logs an exception and carries on exits 0.
		// Anything may follow one that is uncaught: more lines of its message, buffered stdout, a wrapper's words.
		report(byHint, python, failure, "Traceback (most recent call last):", pythonUncaught),
		report(byHint, python, failure, `  File "`, pythonSyntaxError),
		report(byHint, python, failure, "SyntaxError: ", `\nSyntaxError: (Non-UTF-8 code|encoding problem)`),
		// A test runner catches exceptions, prints them and goes on. A program that has no more to say gave up.
		report(byHint, python, failure, `  File "`, pythonLastFrame+`\z`).last(),
		// Node and Java print these for no exception that was caught.
		report(byHint, "the program dies of an uncaught Node exception", failure,
			"\nNode.js v", `\n\r?\nNode\.js v\d+\.\d+\.\d+\r?\n`),
		report(byHint, "the program dies of an uncaught Java exception", failure,
			`Exception in thread "`, `Exception in thread ".*" [\w$.]+(:|\r?\n)`),
	},
)

const (
	cannotStart      = "exit=%d is how a shell says that it cannot find or start a program"
	windowsException = "the program crashed with the Windows status 0x%08X"
)

// otherFatalSignals are the rest of those that leave a core dump. The signals that ask a
// program to stop are left out: programs choose such statuses themselves, as git does
// 129 for its usage and many do 130 after Ctrl-C.
func otherFatalSignals() map[int]string {
	bus, sys := 10, 12 // macOS, the BSDs, and Git's shell on Windows
	if runtime.GOOS == "linux" {
		bus, sys = 7, 31
	}
	return map[int]string{3: "SIGQUIT", 5: "SIGTRAP", bus: "SIGBUS", sys: "SIGSYS", 24: "SIGXCPU", 25: "SIGXFSZ"}
}

// IsFaultSignal reports whether a program brings a signal on itself, so that it is a
// crash even in a program that is meant to be stopped by a signal.
func IsFaultSignal(signal int) bool {
	const quit, kill = 3, 9
	return signal != quit && signal != kill && Classify(exitSignalsFrom+signal, "").Class == Crashed
}

func behindShell(p proof, signals map[int]string) (rows []sign) {
	for number, name := range signals {
		how := "exit=%d is how a shell says that a program died by " + name
		rows = append(rows, sign{class: Crashed, proof: p, status: is(exitSignalsFrom + number), how: how})
	}
	return rows
}

func report(p proof, how string, status func(int) bool, text, pattern string) sign {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return sign{class: Crashed, proof: p, how: how, status: status, text: text, pattern: compile}
}

func (s sign) last() sign {
	s.atEnd = true
	return s
}

func always(int) bool              { return true }
func failure(exit int) bool        { return exit != 0 }
func is(status int) func(int) bool { return func(exit int) bool { return exit == status } }

// isWindowsException reports whether a status has the severity of an error, and the
// system's own facility. A 32-bit int has it as a negative number.
func isWindowsException(exit int) bool { return uint32(exit)&0xFFFF_0000 == 0xC000_0000 }

func (s *sign) isIn(stderr []byte) bool {
	return s.text != "" && bytes.Contains(stderr, []byte(s.text)) && s.pattern().Match(stderr)
}

// isNamedIn reports whether a text has the words of a sign of this ending.
func (e Ending) isNamedIn(text string) bool {
	return slices.ContainsFunc(signs, func(s sign) bool {
		return s.how == e.How && s.text != "" && strings.Contains(text, strings.TrimSpace(s.text))
	})
}

// A Watcher reads a program's stderr as it is written, so that nothing which a wrapper,
// a redirection or a scrub does to the output afterwards can hide what it shows. The
// zero Watcher is ready for use, by one goroutine at a time.
type Watcher struct {
	tail []byte // the end of what was written, since a sign may span several writes
	seen uint64 // a bit for each of signs
}

// tailSize is more than any sign is long, but for a panic with a very long message.
const tailSize = 4 << 10

// controlSequence matches those by which a program colours its report for a terminal, as Python does.
var controlSequence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[ -?]*[@-~]`) })

// Write never fails.
func (w *Watcher) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if w.tail == nil {
		w.tail = []byte("\n.\n") // to a pattern, the first line is like one after any other
	}
	w.tail = append(w.tail, p...)
	if bytes.IndexByte(w.tail, '\x1b') >= 0 {
		w.tail = controlSequence().ReplaceAllLiteral(w.tail, nil)
	}
	for i := range signs {
		bit := uint64(1) << i
		if signs[i].atEnd {
			w.seen &^= bit
		}
		if w.seen&bit == 0 && signs[i].isIn(w.tail) {
			w.seen |= bit
		}
	}
	w.tail = append(w.tail[:0], w.tail[max(len(w.tail)-tailSize, 0):]...)
	return len(p), nil
}

// Ending returns the ending of the program, which has exited with that status.
func (w *Watcher) Ending(exit int) Ending {
	for i := range signs {
		s := &signs[i]
		wroteIt := s.text == "" || w.seen&(1<<i) != 0
		if !wroteIt || !s.status(exit) {
			continue
		}
		end := Ending{Class: s.class, Status: exit, How: s.how, proof: s.proof, race: s.how == races}
		end.onStderr = s.text != ""
		if !end.onStderr {
			end.How = fmt.Sprintf(s.how, uint32(exit))
		}
		return end
	}
	return Ending{Status: exit}
}
