//go:build unix

package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	terminalColumns, terminalRows = 80, 24
	// terminalType tells a program what the terminal can do, unless Env does.
	terminalType = "TERM=xterm"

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
	ended  bool // the program has, so nothing more is typed

	seat    *Seat       // nil if the caller has none
	showing atomic.Bool // some output is on its way to the seat

	queries queries
	replies []byte // to queries, and still to be typed
	echo    []byte // of the replies, and still to be taken out of the output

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
	t := &terminal{screen: spec.Screen, dialogue: spec.Dialogue, seat: spec.Seat, keyboard: ours, device: device}
	if t.screen == nil {
		t.screen = io.Discard
	}
	c.terminal = t
	c.fds, c.writers = append(c.fds, readable(ours)), append(c.writers, t)
	if t.seat != nil {
		return t.resize(t.seat.columns, t.seat.rows)
	}
	return nil
}

// Write answers the queries in what the program has written, and passes the rest on.
func (t *terminal) Write(data []byte) (n int, err error) {
	t.showing.Store(true)
	defer t.showing.Store(false)
	text := t.withoutEcho(data)
	var replies []byte
	if t.seat != nil {
		replies, err = t.seat.show(text)
	} else {
		text, replies = t.queries.answer(text)
	}
	if err != nil {
		return 0, err
	}
	if len(t.replies) < mostReplies {
		t.replies = append(t.replies, replies...)
	}
	t.reply()
	return len(data), t.pass(text)
}

// mostReplies bounds what is kept for a program that asks and never reads.
const mostReplies = 64 << 10

// reply types as much of the replies as the terminal takes.
func (t *terminal) reply() {
	if len(t.replies) == 0 || t.ended {
		return
	}
	modes, err := unix.IoctlGetTermios(t.keyboard, getTermios)
	n, _ := unix.Write(t.keyboard, t.replies) // it is tried again
	typed := t.replies[:max(n, 0)]
	t.replies = t.replies[len(typed):]
	if echoes := err == nil && modes.Lflag&unix.ECHO != 0; echoes && len(t.echo) < mostReplies {
		t.echo = append(t.echo, strings.NewReplacer("\x1b", "^[", "\a", "^G").Replace(string(typed))...)
	}
}

// withoutEcho removes the echo of the replies. Whether there is one depends on whether a
// program that asks first has turned the echo off in time.
func (t *terminal) withoutEcho(data []byte) []byte {
	for len(t.echo) > 0 {
		// Each reply starts with an ESC, and may come by itself.
		first := t.echo
		if next := bytes.Index(first[1:], []byte("^[")); next >= 0 {
			first = first[:next+1]
		}
		before, after, found := bytes.Cut(data, first)
		if !found {
			break
		}
		data, t.echo = slices.Concat(before, after), t.echo[len(first):]
	}
	return data
}

// pass gives text to the screen and the dialogue.
func (t *terminal) pass(text []byte) error {
	if t.lateCR {
		text = append([]byte{'\r'}, text...)
	}
	// Whether a last CR belongs to a CRLF is known only with the next byte.
	text, t.lateCR = bytes.CutSuffix(text, []byte("\r"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	t.see(text)
	_, err := t.screen.Write(text)
	return err
}

// flush passes on a CR, or the start of a query, that turned out to be the end.
func (t *terminal) flush() error {
	rest := t.queries.late
	if t.lateCR {
		rest = append([]byte{'\r'}, rest...)
	}
	if len(rest) == 0 {
		return nil
	}
	t.lateCR, t.queries.late = false, nil
	t.see(rest)
	_, err := t.screen.Write(rest)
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
	defer t.closeDevice()
	if t.seat != nil {
		defer t.seat.take(seated{t, c.guard})()
	}
	for !c.hasEnded() {
		if len(t.replies) > 0 {
			t.reply()
			c.pump(c.fds, typingInterval, out)
			continue
		}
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
	t.ended = true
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
	t.hasInput()
	t.lines = t.lines[1:]
	t.waitAnew()
}

func (t *terminal) closeDevice() { _ = t.device.Close() } // a second time does no harm

// hasInput reports whether the program has something to read. Linux hands input over in
// the background, and a poll waits for that. Until then the program would still look idle.
func (t *terminal) hasInput() bool { return poll([]unix.PollFd{readable(int(t.device.Fd()))}, 0) > 0 }

func (t *terminal) resize(columns, rows int) error {
	return pty.Setsize(t.device, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
}
