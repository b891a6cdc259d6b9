//go:build unix

package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	terminalColumns, terminalRows = 80, 24
	// terminalType tells a program what the terminal can do, unless Env does.
	terminalType = "TERM=xterm"

	// typingInterval is the time between two looks at whether a program is ready for input.
	typingInterval = 2 * time.Millisecond
	// typingPatience is how long an answer waits for a program that is never idle.
	typingPatience = 2 * time.Second

	// lineEnds are the keys that a program reacts to at once: both kinds of Enter,
	// Ctrl-C, Ctrl-D and Ctrl-\.
	lineEnds = "\n\r\x03\x04\x1c"
)

// keySignals are the signals that the terminal sends for a key.
var keySignals = map[byte]os.Signal{0x03: unix.SIGINT, 0x1c: unix.SIGQUIT}

// CheckTerminal returns an error that wraps [ErrNoTerminal] if no program can be given a terminal here.
func CheckTerminal() error {
	keyboard, device, err := openTerminal()
	if err == nil {
		closeFd(keyboard)
		_ = device.Close()
	}
	return err
}

// openPty is a variable so that a test can take the pseudo-terminals away.
var openPty = pty.Open

// openTerminal returns the two sides of a new pseudo-terminal: ours, which does not
// block, and the program's.
func openTerminal() (ours int, device *os.File, err error) {
	file, device, err := openPty()
	if errors.Is(err, pty.ErrUnsupported) || errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) {
		return closed, nil, fmt.Errorf("%w: %w", ErrNoTerminal, err)
	} else if err != nil {
		return closed, nil, fmt.Errorf("opening a pseudo-terminal: %w", err)
	}
	defer func() { _ = file.Close() }()
	// A plain descriptor joins the pipes in one poll.
	ours, err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		window := &pty.Winsize{Cols: terminalColumns, Rows: terminalRows}
		err = errors.Join(pty.Setsize(device, window), unix.SetNonblock(ours, true))
	}
	if err != nil {
		closeFd(ours)
		_ = device.Close()
		return closed, nil, fmt.Errorf("setting up a pseudo-terminal: %w", err)
	}
	return ours, device, nil
}

// A terminal is the open pseudo-terminal of one program. It receives the screen's
// text as a writer, and types the dialogue's answers.
type terminal struct {
	screen   io.Writer
	dialogue *Dialogue
	keyboard int
	// device stays open while the program runs: without any open end the terminal
	// would read as finished, and a program can open /dev/tty at any time.
	device *os.File

	lateCR bool // the last text ended in a CR, which is not yet passed on

	lines        []string  // still to be typed
	waitingSince time.Time // of the first of them
	idle         time.Duration
}

// addTerminal opens the program's terminal, whose output joins its pipes.
func (c *child) addTerminal(spec *Terminal) error {
	ours, device, err := openTerminal()
	if err != nil {
		return err
	}
	t := &terminal{screen: spec.Screen, dialogue: spec.Dialogue, keyboard: ours, device: device}
	if t.screen == nil {
		t.screen = io.Discard
	}
	c.terminal = t
	c.fds, c.writers = append(c.fds, readable(ours)), append(c.writers, t)
	return nil
}

// Write passes what the program has written on to the screen and the dialogue.
func (t *terminal) Write(data []byte) (int, error) {
	text := data
	if t.lateCR {
		text = append([]byte{'\r'}, data...)
	}
	// Whether a last CR belongs to a CRLF is known only with the next byte.
	text, t.lateCR = bytes.CutSuffix(text, []byte("\r"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	t.see(text)
	if _, err := t.screen.Write(text); err != nil {
		return 0, err
	}
	return len(data), nil
}

// flush passes on a CR that turned out to be the last byte.
func (t *terminal) flush() error {
	if !t.lateCR {
		return nil
	}
	t.lateCR = false
	t.see([]byte("\r"))
	_, err := io.WriteString(t.screen, "\r")
	return err
}

// see queues the answers that text makes due. They are typed line by line, or the
// echo of one line would race with the program's reply to the line before.
func (t *terminal) see(text []byte) {
	if t.dialogue == nil {
		return
	}
	if len(t.lines) == 0 {
		t.waitAnew()
	}
	for _, answer := range t.dialogue.see(text) {
		for answer != "" {
			length := strings.IndexAny(answer, lineEnds) + 1
			if length == 0 {
				length = len(answer)
			}
			t.lines, answer = append(t.lines, answer[:length]), answer[length:]
		}
	}
}

func (t *terminal) waitAnew() { t.waitingSince, t.idle = time.Now(), 0 }

// converse passes output on and types the answers until the program has ended.
//
// A line is typed only once the program does nothing. Right after its prompt it
// may still be turning the echo off, discarding early input or setting a handler.
func (c *child) converse(out *output) {
	t := c.terminal
	t.see(nil) // an empty text is expected of any program
	for !c.hasEnded() {
		if len(t.lines) == 0 {
			c.pump(c.fds, forever, out)
			continue
		}
		if _, active := c.pump(c.fds, typingInterval, out); active || c.guard.busy() {
			t.idle = 0
		} else {
			t.idle += typingInterval
		}
		ready := t.idle >= typingIdle || time.Since(t.waitingSince) > typingPatience
		if ready && !c.hasEnded() {
			t.typeLine(c.guard)
		}
	}
	t.closeDevice()
}

// typeLine types as much of the next line as the terminal takes.
func (t *terminal) typeLine(g *guard) {
	line := t.lines[0]
	n, _ := unix.Write(t.keyboard, []byte(line)) // it is tried again
	if n < len(line) {
		t.lines[0] = line[max(n, 0):]
		return
	}
	if sig, ok := keySignals[line[n-1]]; ok {
		g.noteSent(sig)
	}
	// Linux hands input over in the background, and a poll waits for that. Until
	// then the program would still look idle.
	poll([]unix.PollFd{readable(int(t.device.Fd()))}, 0)
	t.lines = t.lines[1:]
	t.waitAnew()
}

func (t *terminal) closeDevice() { _ = t.device.Close() } // a second time does no harm
