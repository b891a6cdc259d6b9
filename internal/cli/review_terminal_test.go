//go:build linux

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/cli/terminal"
)

// A reviewer sits at a pseudo-terminal on which tri review runs.
type reviewer struct {
	t        *testing.T
	cmd      *exec.Cmd
	pty, tty *os.File
	before   unix.Termios
	unread   string
}

func startReviewer(t *testing.T, r *reviewed, env ...string) *reviewer {
	t.Helper()
	master, tty, err := pty.Open()
	assert.NilError(t, err)
	t.Cleanup(func() { assert.Check(t, master.Close() == nil && tty.Close() == nil) })
	assert.NilError(t, pty.Setsize(master, &pty.Winsize{Rows: 24, Cols: 80}))
	v := &reviewer{t: t, cmd: r.tri("review"), pty: master, tty: tty}
	v.before = v.modes()
	v.cmd.Env = append(append(v.cmd.Env, "TERM=xterm", "NO_COLOR="), env...)
	v.cmd.Stdin, v.cmd.Stdout, v.cmd.Stderr = tty, tty, tty
	v.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	assert.NilError(t, v.cmd.Start())
	return v
}

func (v *reviewer) modes() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(v.tty.Fd()), unix.TCGETS)
	assert.NilError(v.t, err)
	return *modes
}

// await returns what the terminal has received up to and with text.
func (v *reviewer) await(text string) string {
	v.t.Helper()
	// Only so that a prompt which never comes fails the test with what was seen.
	giveUp := time.AfterFunc(2*time.Minute, func() { _, _ = v.tty.WriteString("(gave up)") })
	defer giveUp.Stop()
	for buf := make([]byte, 4096); !strings.Contains(v.unread, text); {
		n, err := v.pty.Read(buf)
		v.unread += string(buf[:n])
		assert.Assert(v.t, err == nil && !strings.Contains(v.unread, "(gave up)"), "no %q in:\n%s", text, v.unread)
	}
	seen, rest, _ := strings.Cut(v.unread, text)
	v.unread = rest
	return seen + text
}

// answer waits for a prompt, types keys, and returns what led to the prompt.
func (v *reviewer) answer(keys string) string {
	v.t.Helper()
	seen := v.await("uit ")
	_, err := v.pty.WriteString(keys)
	assert.NilError(v.t, err)
	return seen
}

func (v *reviewer) wantExit(status int) {
	v.t.Helper()
	_ = v.cmd.Wait() // the status is checked
	assert.Equal(v.t, v.cmd.ProcessState.ExitCode(), status)
	assert.Equal(v.t, v.modes(), v.before, "the terminal is restored")
}

func TestOneKeyAcceptsAGroup(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 5)
	r.run("fail: 6", "test")
	v := startReviewer(t, r)
	seen := v.answer("xa") // a key that means nothing is passed over
	assert.Assert(t, strings.Contains(seen, "\x1b[31;7mold\x1b[0m") && strings.Contains(seen, "\x1b[32;7mnew\x1b[0m"), "%q", seen)
	assert.Assert(t, strings.Contains(v.answer("s"), "numbers swapped"))
	v.await("accepted 5 changes, rejected 0")
	v.wantExit(1)
	r.run("pass: 5, fail: 1 (odd.tri)", "test")
}

func TestLookingAtEachCase(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 3)
	r.write("c0/変数変数変数変数変数変数変数変数変数変数変数変数.tri", `print("a " + a.m.word() + " word")`)
	r.write("c0/変数変数変数変数変数変数変数変数変数変数変数変数.expected", "exit=0\n-- stdout --\na old word\n")
	r.run("fail: 5", "test")
	v := startReviewer(t, r, "NO_COLOR=1")
	var seen strings.Builder
	for _, key := range "larsaq" {
		seen.WriteString(v.answer(string(key)))
	}
	v.await("accepted 2 changes, rejected 1")
	v.wantExit(1)
	assert.Assert(t, !strings.Contains(seen.String(), "\x1b") && strings.Contains(seen.String(), "変数変数"), "%q", &seen)
	for line := range strings.SplitSeq(seen.String(), "\r\n") {
		assert.Assert(t, terminal.Width(line) <= 80, line)
	}
	r.run("2 changes pending", "review")
}

func TestAHeadingCountsThePlacesAndPartsNoWord(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 0)
	const was, now = "seventeen eighteen nineteen twenty-one", "twentytwo twentythree twentyfour thirty"
	r.write("odd.tri", "#{ steps = [{ args = [\"a\"] }, { args = [\"b\"] }] }\nprint(\""+was+"\")")
	assert.NilError(t, os.Remove(filepath.Join(r.dir, "odd.expected")))
	r.run("odd.tri", "test", "--update")
	r.write("odd.tri", "#{ steps = [{ args = [\"a\"] }, { args = [\"b\"] }] }\nprint(\""+now+"\")")
	r.run("fail: 1", "test")
	v := startReviewer(t, r, "NO_COLOR=1")
	seen := v.answer("q")
	assert.Assert(t, strings.Contains(seen, "group 1 of 1: 1 case, in 2 places"), seen)
	assert.Assert(t, strings.Contains(seen, "twentyfour \r\nthirty"), seen)
	v.wantExit(1)
}

func TestTheTerminalIsRestoredAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 2)
	r.run("fail: 3", "test")
	v := startReviewer(t, r)
	v.await("uit ")
	assert.Assert(t, v.modes() != v.before, "keys are read one by one")
	_, err := v.pty.WriteString("\x03")
	assert.NilError(t, err)
	v.wantExit(130)

	v = startReviewer(t, r)
	v.await("uit ")
	assert.NilError(t, v.cmd.Process.Signal(syscall.SIGTERM))
	v.wantExit(143)
	r.run("3 changes pending", "review")
}

func TestALongDiffOpensAtItsRarestEditAndScrolls(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 0)
	var program, expected strings.Builder
	for i := range 300 {
		now, was := fmt.Sprint("new ", i), fmt.Sprint("old ", i)
		if i == 250 { // past what a report shows
			now, was = "bogus", "right"
		}
		fmt.Fprintf(&program, "print(%q)\n", now)
		fmt.Fprintln(&expected, was)
	}
	r.write("odd.tri", program.String())
	r.write("odd.expected", "exit=0\n-- stdout --\n"+expected.String())
	r.run("fail: 1", "test")
	v := startReviewer(t, r, "NO_COLOR=1")
	for _, c := range []struct{ shows, key string }{
		{"+bogus", "g"}, {"rows 1-", "\x1b[B"}, {"rows 2-", "\x1b[F"}, {"+new 299", "q"},
	} {
		seen := v.answer(c.key)
		view := seen[strings.LastIndex(seen, "── group"):]
		assert.Assert(t, strings.Contains(view, c.shows) && strings.Contains(view, `"right" -> "bogus", "old"`), view)
		assert.Equal(t, strings.Count(view, "\n"), 23)
	}
	v.wantExit(1)
}
