package main

import (
	"fmt"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/mattn/go-runewidth"
)

// A terminal is the library's emulator behind the corrections that it needs. It does
// the wrapping itself, since the library loses a wide character at the right margin.
type terminal struct {
	scanner
	modes
	vt      *vt.Emulator
	replies []byte

	full    bool // the last column has been written, so the next character wraps
	joining bool // the last character was a zero-width joiner
	last    rune // what was printed last, for a repeat
}

// The zero modes are those of a terminal that has been reset.
type modes struct {
	insert, noWrap, hiddenCursor, applicationKeys bool

	lineDrawing [2]bool // for each of the character sets G0 and G1
	shift       int     // which of them is in use
}

func newTerminal(columns, rows int) *terminal {
	t := &terminal{vt: vt.NewEmulator(columns, rows)}
	t.vt.SetScrollbackSize(1)
	// The library blocks on a query until its reply is read.
	go func() {
		buf := make([]byte, 256)
		for {
			n, err := t.vt.Read(buf)
			if err != nil {
				return
			}
			if n > 0 {
				t.replies = append(t.replies, buf[:n]...)
			}
		}
	}()
	t.send(wrapOff)
	return t
}

const wrapOff = "\x1b[?7l"

func (t *terminal) send(text string) { _, _ = t.vt.WriteString(text) } // it fails only once closed

func (t *terminal) takeReplies() []byte {
	_, _ = t.vt.InputPipe().Write(nil) // it returns once the reader has come back for more
	replies := t.replies
	t.replies = nil
	return replies
}

func (t *terminal) moveTo(x, y int) { t.send(fmt.Sprintf("\x1b[%d;%dH", y+1, x+1)) }

// resize cuts lines that no longer fit, and scrolls if the cursor's row would be lost.
func (t *terminal) resize(columns, rows int) {
	at := t.vt.CursorPosition()
	if lost := at.Y + 1 - rows; lost > 0 {
		t.send(fmt.Sprintf("\x1b[r\x1b[%dS", lost))
		t.moveTo(at.X, rows-1)
	}
	wider := columns > t.vt.Width()
	t.vt.Resize(columns, rows)
	if t.full && wider {
		t.send("\x1b[C")
		t.full = false
	}
}

// printPlain prints ASCII, as much of a row at a time as fits.
func (t *terminal) printPlain(text []byte) {
	for len(text) > 0 {
		x := t.makeRoom(1)
		n := min(len(text), t.vt.Width()-x)
		if t.insert {
			t.shiftRow(n)
		}
		_, _ = t.vt.Write(text[:n])
		t.full, t.joining, t.last = x+n == t.vt.Width(), false, rune(text[n-1])
		text = text[n:]
	}
}

// makeRoom wraps if that many columns do not fit, and returns the cursor's column.
func (t *terminal) makeRoom(columns int) (x int) {
	x = t.vt.CursorPosition().X
	if fits := !t.full && x+columns <= t.vt.Width(); fits || t.noWrap {
		return x
	}
	t.send("\r\x1bD")
	return t.vt.CursorPosition().X
}

const (
	softHyphen = '\u00ad'
	joiner     = '\u200d'
)

// widths does not depend on the locale.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// print prints one character, whose width is its own as for wcwidth. Where the
// output is cut therefore makes no difference.
func (t *terminal) print(r rune) {
	if r < del {
		t.printPlain([]byte{byte(r)})
		return
	}
	if unicode.IsControl(r) {
		return
	}
	isMark := unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) && r != softHyphen
	if isMark || t.joining {
		t.attach(r)
		t.joining = r == joiner
		return
	}
	width := max(widths.RuneWidth(r), 1)
	x := t.makeRoom(width)
	if x+width > t.vt.Width() {
		return
	}
	if t.insert {
		t.shiftRow(width)
	}
	// Blanks move the cursor and take the present style, which the library does not tell.
	y := t.vt.CursorPosition().Y
	t.send(strings.Repeat(" ", width))
	t.vt.SetCell(x, y, &uv.Cell{Content: string(r), Width: width, Style: t.vt.CellAt(x, y).Style})
	t.full, t.last = x+width == t.vt.Width(), r
}

// longestCell bounds the bytes of a character with its marks.
const longestCell = 64

// attach adds a mark to the character before the cursor.
func (t *terminal) attach(mark rune) {
	at := t.vt.CursorPosition()
	if !t.full {
		at.X--
	}
	for x := at.X; x >= 0; x-- {
		cell := *t.vt.CellAt(x, at.Y)
		if cell.Width == 0 { // the second half of a wide one
			continue
		}
		if len(cell.Content) < longestCell {
			cell.Content += string(mark)
			t.vt.SetCell(x, at.Y, &cell)
		}
		return
	}
}

// shiftRow moves the cells from the cursor on to the right, or to the left if by is
// negative. The library would blank the wide characters among them.
func (t *terminal) shiftRow(by int) {
	at := t.vt.CursorPosition()
	var cells []uv.Cell
	for x := at.X; x < t.vt.Width(); x++ {
		cells = append(cells, *t.vt.CellAt(x, at.Y))
	}
	t.send("\x1b[K")
	for i, cell := range cells {
		x := at.X + i + by
		if cell.Width > 0 && x >= at.X && x+cell.Width <= t.vt.Width() {
			t.vt.SetCell(x, at.Y, &cell)
		}
	}
}
