//go:build linux || darwin

package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs spec on a terminal, and returns what that showed.
func onTerminal(t *testing.T, spec Spec, dialogue *Dialogue) (exit int, screen string, err error) {
	t.Helper()
	var shown bytes.Buffer
	spec.Terminal, spec.Pinned = &Terminal{Screen: &shown, Dialogue: dialogue}, true
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	exit, err = Run(ctx, spec)
	return exit, shown.String(), err
}

func dialogue(texts ...string) *Dialogue {
	var exchanges []Exchange
	for i := 0; i < len(texts); i += 2 {
		exchanges = append(exchanges, Exchange{texts[i], texts[i+1]})
	}
	return NewDialogue(exchanges)
}

func TestTerminal(t *testing.T) {
	type texts = []string
	for name, c := range map[string]struct {
		script   string
		dialogue texts
		exit     int
		screen   string
	}{
		"size and type":   {`test -t 0 -a -t 1 -a -t 2 && stty size; echo $TERM >&2; exit 3`, nil, 3, "24 80\nxterm\n"},
		"only CRLF is LF": {`printf 'a\rb\r\nc\n\r'`, nil, 0, "a\rb\r\nc\n\r"},
		"answers in order": {`printf 'Name: '; read a; printf 'Name: '; read b; echo $b $a`,
			texts{"Name: ", "Ada\n", "Name: ", "Bob\n"}, 0, "Name: Ada\nName: Bob\nBob Ada\n"},
		"echo goes off after the prompt": {`printf 'Password: '; stty -echo; read p; echo; echo ${#p}`,
			texts{"Password: ", "secret\n"}, 0, "Password: \n6\n"},
		"line by line":      {`cat`, texts{"", "a\nb\n\x04"}, 0, "a\na\nb\nb\n"},
		"text across lines": {`echo a; sleep 0.01; printf b; read x`, texts{"a\nb", "\n"}, 0, "a\nb\n"},
		"only /dev/tty": {`exec </dev/null >/dev/null 2>&1; sleep 0.01; printf '? ' >/dev/tty; read n </dev/tty; exit $n`,
			texts{"? ", "5\n"}, 5, "? 5\n"},
		"Ctrl-C kills":     {`echo ready; exec sleep 200`, texts{"ready\n", "\x03"}, 130, "ready\n^C"},
		"Ctrl-C is caught": {`echo ready; trap 'echo bye; exit 9' INT; read x`, texts{"ready", "\x03"}, 9, "ready\n^Cbye\n"},
	} {
		// The result must not depend on who is scheduled first.
		for i := range 10 {
			t.Run(name+"/"+strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				d := dialogue(c.dialogue...)
				exit, screen, err := onTerminal(t, shell(c.script), d)
				if err = errors.Join(err, d.Unfinished()); exit != c.exit || screen != c.screen || err != nil {
					t.Errorf("got %d, %q, %v; want %d, %q", exit, screen, err, c.exit, c.screen)
				}
			})
		}
	}
}

func TestStreamsThatAreGivenStayOffTheTerminal(t *testing.T) {
	var stdout, stderr bytes.Buffer
	spec := shell(`cat; echo err >&2; printf '? ' >/dev/tty; head -n 1 /dev/tty`)
	spec.Stdin, spec.Stdout, spec.Stderr = strings.NewReader("in\n"), &stdout, &stderr
	_, screen, err := onTerminal(t, spec, dialogue("? ", "typed\n"))
	if got, want := fmt.Sprintf("%q %q %q %v", &stdout, &stderr, screen, err), `"in\ntyped\n" "err\n" "? typed\n" <nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTerminalKeepsAllOutputAndInput(t *testing.T) {
	want := strings.Repeat("y\n", 50_000)
	if _, screen, err := onTerminal(t, shell(`yes | head -n 50000`), nil); screen != want || err != nil {
		t.Errorf("got %d bytes, %v; want %d", len(screen), err, len(want))
	}
	spec := shell(`stty raw -echo; printf '>'; head -c 200000 | wc -c | tr -d ' '`)
	if _, screen, err := onTerminal(t, spec, dialogue(">", strings.Repeat("x", 200_000))); screen != ">200000\n" || err != nil {
		t.Errorf("got %q, %v", screen, err)
	}
}

func TestBoundsApplyOnATerminal(t *testing.T) {
	spec := role("flood")
	spec.OutputLimit = 100_000
	if _, screen, err := onTerminal(t, spec, nil); !errors.As(err, new(*OutputError)) || len(screen) != 100_000 {
		t.Errorf("got %d bytes, %v", len(screen), err)
	}
	_, screen, _ := onTerminal(t, shell(`trap "" HUP; sleep 200 & echo $!`), nil)
	wantGone(t, pids(t, screen))
}

func TestInterruptThatWasNotTypedIsACrash(t *testing.T) {
	if _, _, err := onTerminal(t, shell(`read x; kill -INT $$`), dialogue("", "\n")); !errors.As(err, new(*SignalError)) {
		t.Errorf("got %v, want a SignalError", err)
	}
}

func TestProgramsShareADialogue(t *testing.T) {
	d := dialogue("? ", "1\n", "? ", "2\n", "Password: ", "secret\n")
	for _, want := range []int{1, 2} {
		if exit, _, err := onTerminal(t, shell(`printf '? '; read n; exit $n`), d); exit != want || err != nil {
			t.Errorf("got %d, %v; want %d", exit, err, want)
		}
	}
	if err := d.Unfinished(); fmt.Sprint(err) != `the terminal never showed "Password: ", only "2\n"` {
		t.Errorf("got %v", err)
	}
}

func TestPromptThatNeverComes(t *testing.T) {
	timeout := errors.New("timed out")
	ctx, cancel := context.WithCancelCause(t.Context())
	spec := shell(`printf 'Passphrase: '; read x`)
	spec.Terminal = &Terminal{Dialogue: dialogue("Password: ", "secret\n"), Screen: writerFunc(func(data []byte) (int, error) {
		cancel(timeout)
		return len(data), nil
	})}
	_, err := Run(ctx, spec)
	if !errors.Is(err, timeout) || err.Error() != `timed out: the terminal never showed "Password: ", only "Passphrase: "` {
		t.Errorf("got %v", err)
	}
}

func TestTextComesInAnyPieces(t *testing.T) {
	long := strings.Repeat("long ", seenLimit)
	var screen bytes.Buffer
	d := dialogue("a\nb", "1", long, "2", "never", "3")
	term := &terminal{screen: &screen, dialogue: d}
	for _, b := range []byte("a\r\nb\r\r\n" + long + long) {
		_, _ = term.Write([]byte{b})
	}
	if got := screen.String(); got != "a\nb\r\n"+long+long || strings.Join(term.lines, " ") != "1 2" {
		t.Errorf("got the answers %q and the screen %.20q", term.lines, got)
	}
	var never *PromptError
	if !errors.As(d.Unfinished(), &never) || !never.Cut || len(never.Seen) != seenLimit {
		t.Errorf("got %+v", never)
	}
}

func TestHostWithoutTerminals(t *testing.T) {
	if err := CheckTerminal(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { openPty = pty.Open })
	for cause, absent := range map[error]bool{pty.ErrUnsupported: true, fs.ErrNotExist: true, errors.New("too many open files"): false} {
		openPty = func() (_, _ *os.File, _ error) { return nil, nil, cause }
		_, _, err := onTerminal(t, role("exit"), nil)
		if !errors.Is(err, cause) || errors.Is(err, ErrNoTerminal) != absent || errors.Is(CheckTerminal(), ErrNoTerminal) != absent {
			t.Errorf("after %q: got %v", cause, err)
		}
	}
}
