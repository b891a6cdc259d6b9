package main

import "unicode/utf8"

const (
	bell, cancel, substitute, esc, del = 0x07, 0x18, 0x1a, 0x1b, 0x7f

	// longestSequence bounds what is kept of one sequence. Only titles and images are longer.
	longestSequence = 256
)

// A scanner is where the output has got to, so that it may be cut anywhere. The
// library's own parser ends a window title at the byte 0x9c, even inside a character.
type scanner struct {
	state state
	seen  []byte // of the character or the sequence, without its introducer
}

type state uint8

const (
	inText    state = iota
	inEscape        // after ESC
	inControl       // after ESC [
	inCommand       // after ESC ]
	inString        // in one that is for another kind of terminal
)

// write shows a program's output.
func (t *terminal) write(output []byte) {
	for len(output) > 0 {
		n := 0
		for t.state == inText && len(t.seen) == 0 && n < len(output) && isPlain(output[n]) {
			n++
		}
		if n > 0 {
			t.printPlain(output[:n])
		} else {
			t.scan(output[0])
		}
		output = output[max(n, 1):]
	}
}

func isPlain(b byte) bool { return b >= ' ' && b < del }

func (t *terminal) scan(b byte) {
	if t.state == inText && len(t.seen) > 0 && utf8.RuneStart(b) { // a character was cut short
		t.enter(inText)
		t.print(utf8.RuneError)
	}
	isString := t.state == inCommand || t.state == inString
	switch {
	case t.state == inCommand && (b == bell || b == esc):
		t.command(string(t.seen))
		t.enter(inText)
		t.scan(b)
	case b == esc:
		t.enter(inEscape)
	case b == cancel || b == substitute:
		t.enter(inText)
	case isString:
		t.keep(b)
	case b < ' ' || b == del: // it takes effect even inside a sequence
		t.control(b)
	case t.state == inText:
		t.scanCharacter(b)
	case t.state == inEscape:
		t.scanEscape(b)
	case b < '@':
		t.keep(b)
	default:
		t.sequence(string(t.seen), b)
		t.enter(inText)
	}
}

func (t *terminal) scanCharacter(b byte) {
	t.keep(b)
	if !utf8.FullRune(t.seen) {
		return
	}
	r, _ := utf8.DecodeRune(t.seen)
	t.enter(inText)
	t.print(r)
}

func (t *terminal) scanEscape(b byte) {
	if b < '0' {
		t.keep(b)
		return
	}
	switch text := string(t.seen) + string(b); text {
	case "[":
		t.enter(inControl)
	case "]":
		t.enter(inCommand)
	case "P", "X", "^", "_":
		t.enter(inString)
	default:
		t.escape(text)
		t.enter(inText)
	}
}

func (s *scanner) enter(next state) { s.state, s.seen = next, s.seen[:0] }

func (s *scanner) keep(b byte) {
	if len(s.seen) < longestSequence {
		s.seen = append(s.seen, b)
	}
}
