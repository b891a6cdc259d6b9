package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// This file passes controls and sequences on to the library, but for those that it
// lacks or gets wrong. Where terminals differ, the result is that of tmux.

const shiftOut, shiftIn = 0x0e, 0x0f

func (t *terminal) control(b byte) {
	switch b {
	case shiftOut:
		t.useSet(1)
	case shiftIn:
		t.useSet(0)
	case '\b':
		t.sequence("", 'D')
	case '\t':
		t.send("\t")
	case '\r', '\n', '\v', '\f':
		t.send(string(b))
		t.full = false
	}
}

// useSet puts a character set into the library's G0, since it cannot shift to G1.
func (t *terminal) useSet(shift int) {
	t.shift = shift
	if t.lineDrawing[shift] {
		t.send("\x1b(0")
	} else {
		t.send("\x1b(B")
	}
}

// escape takes what followed an ESC.
func (t *terminal) escape(text string) {
	switch text {
	case "(0", "(B", ")0", ")B":
		t.lineDrawing[text[0]-'('] = text[1] == '0'
		t.useSet(t.shift)
	case "E":
		t.control('\r')
		t.escape("D")
	case "D", "M":
		t.send("\x1b" + text)
		t.full = false
	case "8":
		t.send("\x1b8")
		t.afterRestore()
	case "c":
		t.send("\x1b[?1049l\x1bc" + wrapOff)
		t.modes, t.full = modes{}, false
	case "7", "H", "=", ">":
		t.send("\x1b" + text)
	}
}

// afterRestore brings back a cursor that was saved on a larger screen.
func (t *terminal) afterRestore() {
	t.full = false
	if at := t.vt.CursorPosition(); !at.In(t.vt.Bounds()) {
		t.moveTo(at.X, at.Y)
	}
}

var (
	defaultColour = regexp.MustCompile(`^(1[012];[ -~]+|11[012])$`)
	paletteQuery  = regexp.MustCompile(`^4;(\d+);\?$`)
)

// command takes the text of an OSC. Only those about colours have an effect.
func (t *terminal) command(text string) {
	if defaultColour.MatchString(text) {
		t.send("\x1b]" + text + "\a")
	}
	if query := paletteQuery.FindStringSubmatch(text); query != nil {
		index, _ := strconv.Atoi(query[1])
		if colour := t.vt.IndexedColor(index); colour != nil {
			t.reply(fmt.Sprintf("\x1b]4;%d;%s\a", index, ansi.XRGBColor{Color: colour}))
		}
	}
}

func (t *terminal) reply(text string) { _, _ = t.vt.InputPipe().Write([]byte(text)) }

const (
	// counted are the sequences whose parameter is a count or a place, so that 0 means 1.
	counted = "@ABCDEFGILMPSTXZ`abde"
	// moving are those that put the cursor somewhere.
	moving = "ABCDEFGHZ`adefr"
	// largestCount is more than any screen has cells in a row.
	largestCount = 9999
)

// sequence takes the parameters and the last byte of a CSI.
func (t *terminal) sequence(params string, final byte) {
	if final == 'h' || final == 'l' {
		t.setModes(params, final)
		return
	}
	if params == "!" && final == 'p' {
		t.softReset()
		return
	}
	if isPrivate := strings.Trim(params, "0123456789;:") != ""; isPrivate {
		if final < del {
			t.send("\x1b[" + params + string(final))
		}
		return
	}
	first, _, _ := strings.Cut(params, ";")
	n, _ := strconv.Atoi(first) // 0 if it is left out
	if strings.IndexByte(counted, final) >= 0 {
		n = min(max(n, 1), largestCount)
		params = strconv.Itoa(n)
	}
	// After the last column has been written, the cursor counts as being beyond it.
	if t.full && final == 'D' {
		t.full = false
		if n > 1 {
			t.sequence(strconv.Itoa(n-1), 'D')
		}
		return
	}
	t.full = t.full && strings.IndexByte(moving, final) < 0
	editsFromCursor := strings.IndexByte("@PX", final) >= 0 || final == 'K' && n == 0
	if t.full && editsFromCursor {
		return
	}
	t.perform(params, n, final)
}

// perform does what a public CSI says. n is its first parameter.
func (t *terminal) perform(params string, n int, final byte) {
	switch final {
	case '@':
		t.shiftRow(n)
	case 'P':
		t.shiftRow(-n)
	case 'J':
		t.eraseScreen(n)
	case 'b':
		for i := 0; i < n && t.last != 0; i++ {
			t.print(t.last)
		}
	case 'f':
		t.send("\x1b[" + params + "H")
	case 'u':
		t.escape("8")
	case 'n':
		if n == 5 { // the library's reply has a ? too many
			t.reply("\x1b[0n")
			return
		}
		fallthrough
	default:
		if final < del {
			t.send("\x1b[" + params + string(final))
		}
	}
}

// eraseScreen erases below the cursor (0), above it (1) or everything (2). The library
// erases too much for 1, forgets the background for 2, and takes 3, the history, for 2.
func (t *terminal) eraseScreen(part int) {
	if part > 2 {
		return
	}
	at := t.vt.CursorPosition()
	// Erasing a cell is the one way to learn what an erased cell looks like.
	kept := *t.vt.CellAt(at.X, at.Y)
	start := at.X
	if kept.Width == 0 && start > 0 {
		start--
		kept = *t.vt.CellAt(start, at.Y)
	}
	t.send(fmt.Sprintf("\x1b[%dK", part))
	blank := *t.vt.CellAt(at.X, at.Y)
	if part == 0 && t.full {
		t.vt.SetCell(start, at.Y, &kept)
	}
	for y := range t.vt.Height() {
		if erased := y < at.Y && part != 0 || y > at.Y && part != 1; !erased {
			continue
		}
		for x := range t.vt.Width() {
			t.vt.SetCell(x, y, &blank)
		}
	}
}

func (t *terminal) setModes(params string, final byte) {
	list, private := strings.CutPrefix(params, "?")
	for mode := range strings.SplitSeq(list, ";") {
		if private {
			mode = "?" + mode
		}
		t.setMode(mode, final)
	}
}

func (t *terminal) setMode(mode string, final byte) {
	on := final == 'h'
	switch mode {
	case "?7":
		t.noWrap = !on
		return
	case "?47":
		mode = "?1047"
	case "4":
		t.insert = on
	case "?1":
		t.applicationKeys = on
	case "?25":
		t.hiddenCursor = !on
	}
	at := t.vt.CursorPosition()
	t.send("\x1b[" + mode + string(final))
	switch switchesScreen := mode == "?1047" || mode == "?1049"; {
	case mode == "?6":
		t.sequence("", 'H')
	case switchesScreen && on, mode == "?1047":
		t.moveTo(at.X, at.Y) // the library would start at the top
	case switchesScreen, mode == "?1048" && !on:
		t.afterRestore()
	}
}

func (t *terminal) softReset() {
	at := t.vt.CursorPosition()
	t.modes = modes{}
	t.send("\x1b[m\x1b(B\x1b[?6l\x1b[r")
	t.moveTo(at.X, at.Y)
}
