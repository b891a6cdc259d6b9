//go:build unix

package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/transcript"
)

// asInBash are commands with the results that bash gives too.
var asInBash = []struct{ command, want string }{
	{"echo a | tr a b; echo e >&2; exit 3", "b\n!e\n[3]"},
	{"false | true", "[1]"},
	{"x=1; echo a | read x; echo $x", "1\n"},
	{"mkdir d; touch f; echo a | cd d; ls", "d\nf\n"},
	{"cat; read x || echo none", "none\n"},
	{"echo a >f; echo b >>f; cat <f; echo c >|f; cat f", "a\nb\nc\n"},
	{"echo a >/dev/stderr; sh -c 'echo b' >/dev/stderr", "!a\nb\n"},
	{"{ echo a >/dev/stderr; } 2>&1 | tr a b", "b\n"},
	{"echo a | cat </dev/stdin", "a\n"},
	{"{ echo a >/dev/stdout; } >/dev/null; { echo b; echo c >&1; } >f; cat f", "b\nc\n"},
	{"x=$(sh -c 'echo o; echo e >&2' 2>&1 | sort); echo $x", "e o\n"},
	{"x=$(exit 4); echo $?", "4\n"},
	{"cat <<'E'\na\\\\b \\$x $y\nE", "a\\\\b \\$x $y\n"},
	{"y=1; cat <<E\na\\\\b \\$x $y\nE", "a\\b $x 1\n"},
	{"y=1; cat <<-E\n\n\ta $y\tb\n\tE", "\na 1\tb\n"},
	{"cat <<E\nE", ""},
	{"cat <<<word", "word\n"},
	{"diff <(echo a) <(echo a) && echo <(true) >/dev/null", ""},
	{`echo -ne 'a\tb\n'; echo -e 'x\0101\cy'; echo 'p\n' -n`, "a\tb\nxAp\\n -n\n"},
	{`printf '%s-%03d\n' a 1 b 2; printf '%.2f %5s %x 100%%\n' 1.5 a 255; printf 'a\0b' | wc -c | tr -d ' '`, "a-001\nb-002\n1.50     a ff 100%\n3\n"},
	{`printf -- '-%s\n' a; printf '%d\n' 0x10`, "-a\n16\n"},
	{`[ "" -eq 0 ] 2>/dev/null`, "[2]"},
	{`[ 1 -lt 2 ] && test -eq = -eq`, ""},
	{"printf '1\\n2\\n' | while read n; do [ $n = 1 ]; done", "[1]"},
	{"for ((i=0; i<3; i++)); do echo $i; false; done", "0\n1\n2\n[1]"},
	{"i=0; while true; do i=$((i+1)); [ $i = 2 ] && break; false; done", ""},
	{"f() { while true; do return 5; done; }; f", "[5]"},
	{"export A=1; B=2; C=3 sh -c 'echo $A$B$C'; unset A; sh -c 'echo $A$C'", "13\n\n"},
	{"f() { local HOME=x; sh -c 'echo $HOME'; }; unset HOME; sh -c 'echo ${HOME-none}'", "none\n"},
	{`eval 'x=1; echo a | read x; while false; do :; done'; echo $x`, "1\n"},
	{"cat >s <<'E'\nf() { cat <<'F' | tr a b\n\\\\a\nF\n}\nv=$1\nE\n. ./s one; f; echo $v", "\\\\b\none\n"},
	{"set -eu; false; echo late", "[1]"},
	{"command echo a; builtin printf b", "a\nb"},
	{`mkdir b; printf '#!/bin/sh\necho $0\n' >b/s; chmod +x b/s; ./b/s; PATH=b s; cd b; ../b/s`, "./b/s\nb/s\n../b/s\n"},
	{"(exec sh -c 'exit 9')", "[9]"},
	{"touch b a; echo * {1..3} ${u:-d} $((7/2))", "a b 1 2 3 d 3\n"},
}

func TestResults(t *testing.T) {
	t.Parallel()
	for _, test := range asInBash {
		run, err := start(t.Context(), t, nil).try(test.command)
		assert.Check(t, err == nil && spell(run) == test.want, "%s\ngave %q, %v; want %q", test.command, spell(run), err, test.want)
	}
}

func TestBashAgrees(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	for _, test := range asInBash {
		var stdout, stderr strings.Builder
		bash := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", test.command)
		bash.Dir, bash.Stdout, bash.Stderr = t.TempDir(), &stdout, &stderr
		_ = bash.Run() // the status says it
		got := spell(transcript.Run{Stdout: stdout.String(), Stderr: stderr.String(), Exit: bash.ProcessState.ExitCode()})
		assert.Check(t, got == test.want, "%s\ngave %q; want %q", test.command, got, test.want)
	}
}

func TestStateLastsAcrossCommands(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, nil)
	f.want("mkdir d && cd d; x=1; f() { echo f$x; }; (exit 4)", "[4]")
	f.want("echo $?; f; basename $PWD", "4\nf1\nd\n")
	f.want("exit 2; echo late", "[2]")
	f.want("cat <missing", "!open missing: no such file or directory\n[1]")
	f.mode.Merge = true
	f.want("sh -c 'echo 1; echo 2 >&2; echo 3'; echo 4 >&2", "1\n2\n3\n4\n")
}

func TestAReaderThatLeavesEarly(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, map[string]func(context.Context, *FuncCall) (int, error){
		"flood": func(_ context.Context, call *FuncCall) (int, error) {
			for {
				if _, err := io.WriteString(call.Stdout, "y\n"); err != nil {
					return 1, err
				}
			}
		},
	})
	f.want("yes | head -1", "y\n")
	f.want("yes | cat | head -1", "y\n")
	f.want("flood | head -1", "y\n")
	f.want("head -1 <(yes)", "y\n")
	f.want("while true; do echo y; done | head -1", "y\n")
	f.want("{ yes; exit 7; } | head -1", "y\n[7]")
	f.want("sh -c 'yes; exit 7' | head -1", "y\n[7]")
	// The reader is gone before the writer starts, yet the writer's failure counts.
	f.want("mkfifo gone; { cat gone; sh -c 'echo a; echo b; exit 7'; } | { : >gone; }", "[7]")
	f.want("{ cat gone; echo a; echo b; exit 7; } | { : >gone; }", "[7]")
}

func TestRed(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"no-such-program || true":         `the program "no-such-program" is not found on PATH`,
		"x=$(no-such-program); true":      "is not found",
		"cat <(no-such-program)":          "is not found",
		"touch f; ./f":                    "cannot start ./f: permission denied",
		"sh -c 'kill -SEGV $$' | cat":     "sh died by signal SIGSEGV",
		"! sh -c 'kill -PIPE $$'":         "sh died by signal SIGPIPE",
		"boom | cat":                      "boom: the program panics",
		"boom 2>&1 | head -1":             "the program panics",
		"boom 2>/dev/null; true":          "its stderr, which the command redirects:\npanic: boom",
		"boom 2>/dev/null || true":        "the program panics",
		"boom >log 2>&1; true":            "the program panics",
		"echo old >log; boom 2>>log":      "the program panics",
		"echo $(boom 2>&1)":               "the program panics",
		"true <(boom)":                    "the program panics",
		"yes":                             "larger than the limit of 1 MiB",
		"x=$(yes)":                        "larger than the limit of 1 MiB",
		"echo $((1/0))":                   "division by zero",
		"echo @(a|b)":                     "shopt -s extglob",
		"echo 'a":                         "continue it on a line that starts with `> `",
		"echo a 3>f":                      "does not support the redirection `3>f`",
		"cat <>f":                         "the redirection `<>f`",
		"echo a >&-":                      "the redirection `>&-`",
		"echo a >/dev/tty":                "this use of /dev/tty",
		"exec >log":                       "`exec` without arguments",
		"kill $$":                         "`$$`",
		"kill 0":                          "not the case's",
		"true | true; echo $PIPESTATUS":   "`$PIPESTATUS`",
		"trap 'echo bye' EXIT":            "`trap`",
		"command umask 077 2>/dev/null":   "`umask`",
		"eval 'jobs' || true":             "`jobs`",
		"eval 'true &'":                   "`&` inside another command",
		"(sleep 1 &)":                     "`&` inside another command",
		"set -n":                          "`set -n`",
		"set -euo posix":                  "the option `posix`",
		"shopt -s lastpipe":               "the option `lastpipe`",
		"read -s x":                       "`read -s`",
		"shift -1 | cat":                  "`shift -1`",
		"echo ${x@U} | cat":               "`${x@U}`",
		"declare -i n":                    "`declare -i`",
		"time true":                       "`time`",
		"case a in a) :;& b) :;; esac":    "`;&`",
		"trap() { :; }":                   "a function named `trap`",
		"f() { f; }; f":                   "nested more than 1000 deep",
		"x='a[x]'; echo $((x))":           "has no end",
		"x=a; while :; do x=$x$x; done":   "larger than the limit",
		"mkdir d; cd d; mv ../d ../e; ls": "moved or removed",
		"echo 'set -x' >s; . ./s":         "./s:1: set: the shell of console cases does not support `set -x`",
		"x=trap; $x":                      "`trap`",
	} {
		f := start(t.Context(), t, nil)
		_, err := f.try(command)
		assert.Check(t, err != nil && strings.Contains(err.Error(), want), "%s gave %v, want %s", command, err, want)
	}
}

func TestAStreamThatIsAFileIsNotOpenedByItsName(t *testing.T) {
	t.Parallel()
	for command, name := range map[string]string{
		"{ echo a; echo b >/dev/stdout; } >f":        "/dev/stdout",
		"{ echo a >>/dev/stderr; } 2>f || true":      "/dev/stderr",
		"sh -c 'echo a' >f 2>/dev/fd/1":              "/dev/fd/1",
		"echo a >f; { read x; cat </dev/stdin; } <f": "/dev/stdin",
	} {
		_, err := start(t.Context(), t, nil).try(command)
		assert.Check(t, err != nil && strings.Contains(err.Error(), name+" where that stream is a file"), "%s: %v", command, err)
	}
}

// What the text shows is refused by Parse, so before any command of the case runs.
func TestRefusedBeforeItRuns(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"trap : EXIT", "command builtin umask 077", "set -ex", "set -o posix", "shopt -s lastpipe", "read -t 1 $x", "exec >log",
		"printf %q $x", "[ ! -N f ]", "[[ -N f ]]", "echo $((1/0))", "echo $((n + 08))", "cat </proc/self/environ", "echo ~ada",
		"eval 'echo $$'", `eval "eval 'set -x'"`, "echo ${x@Q}", "echo ${!x*}", "declare -n r=x", "SECONDS=0", "f() { alias; }",
		"echo $(true 3>f)", "echo ${x:-$0}", "echo {1..$n}", "echo {1..999999999}", "echo `echo \\a`",
	} {
		_, err := Parse("true\n" + command)
		var refused *SyntaxError
		assert.Assert(t, errors.As(err, &refused), command)
		assert.Check(t, refused.Line == 2 && strings.Contains(refused.Msg, "does not support"), "%s: %+v", command, *refused)
	}
}

func TestNothingRunsAfterAFailure(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, nil)
	run, err := f.try("echo seen; boom 2>/dev/null; touch late")
	assert.ErrorContains(t, err, "the program panics")
	assert.Equal(t, run.Stdout, "seen\n")
	_, err = f.try("touch late")
	assert.ErrorContains(t, err, "the program panics")
	assert.Equal(t, len(must(os.ReadDir(f.cfg.Dir))), 0)
}

func TestFunc(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, map[string]func(context.Context, *FuncCall) (int, error){
		"show": func(_ context.Context, call *FuncCall) (int, error) {
			input, err := io.ReadAll(call.Stdin)
			fmt.Fprintf(call.Stdout, "%q %q %s %v\n", call.Args, input, call.Env[0], strings.HasSuffix(call.Dir, "/d"))
			return 0, err
		},
		"wide":   func(context.Context, *FuncCall) (int, error) { return 256, nil },
		"broken": func(context.Context, *FuncCall) (int, error) { return 0, errors.New("no result") },
	})
	f.want("mkdir d; cd d; echo in | A=1 show 'a b' | cat", `["a b"] "in\n" A=1 true`+"\n")
	f.want("wide", "[256]")
	f.want("wide | cat", "[256]")
	f.want("wide || echo failed", "failed\n")
	_, err := f.try("broken || true")
	assert.Error(t, err, "broken: no result")
}
