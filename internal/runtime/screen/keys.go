package screen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Key is one stroke, as the codes that xterm sends for it.
type Key struct {
	code string
	// application is its code for a program that has asked for the other arrow keys, or "".
	application string
}

const esc = "\x1b"

// The bits of the modifiers, as xterm numbers them.
const (
	shift = 1 << iota
	alt
	ctrl
)

var (
	modifiers = map[string]int{"Shift": shift, "Alt": alt, "Ctrl": ctrl}
	// characters are the named keys that send one character.
	characters = map[string]string{"Enter": "\r", "Tab": "\t", "Esc": esc, "Space": " ", "Backspace": "\x7f"}
	// lettered are those whose sequence ends in a letter, and numbered those with a number and a tilde.
	lettered = map[string]string{
		"Up": "A", "Down": "B", "Right": "C", "Left": "D", "Home": "H", "End": "F",
		"F1": "P", "F2": "Q", "F3": "R", "F4": "S",
	}
	numbered = map[string]int{
		"Insert": 2, "Delete": 3, "PageUp": 5, "PageDown": 6,
		"F5": 15, "F6": 17, "F7": 18, "F8": 19, "F9": 20, "F10": 21, "F11": 23, "F12": 24,
	}
)

// ParseKey reads the name of a key, such as Enter, q or Ctrl-C.
func ParseKey(name string) (Key, error) {
	held, base := 0, name
	for {
		modifier, rest, _ := strings.Cut(base, "-")
		if modifiers[modifier] == 0 || rest == "" {
			break
		}
		held, base = held|modifiers[modifier], rest
	}
	if key, ok := sequenceKey(base, held); ok {
		return key, nil
	}
	code := characters[base]
	if utf8.ValidString(base) && utf8.RuneCountInString(base) == 1 {
		code = base
	}
	if code == "" {
		return Key{}, fmt.Errorf("found %q, want one character or a key: Enter, Tab, Esc, Space, Backspace, Delete, "+
			"Insert, Up, Down, Left, Right, Home, End, PageUp, PageDown or F1 to F12, "+
			"after any of Ctrl-, Alt- and Shift-; for text, use `term type`", name)
	}
	code, ok := modified(code, held&^alt)
	if !ok {
		return Key{}, fmt.Errorf("a terminal has no code of its own for %s", name)
	}
	if held&alt != 0 {
		code = esc + code
	}
	return Key{code: code}, nil
}

func sequenceKey(base string, held int) (Key, bool) {
	letter, number := lettered[base], numbered[base]
	switch isFunction := strings.HasPrefix(base, "F"); {
	case number != 0 && held == 0:
		return Key{code: fmt.Sprintf("%s[%d~", esc, number)}, true
	case number != 0:
		return Key{code: fmt.Sprintf("%s[%d;%d~", esc, number, held+1)}, true
	case letter == "":
		return Key{}, false
	case held != 0:
		return Key{code: fmt.Sprintf("%s[1;%d%s", esc, held+1, letter)}, true
	case isFunction:
		return Key{code: esc + "O" + letter}, true
	}
	return Key{code: esc + "[" + letter, application: esc + "O" + letter}, true
}

// modified returns the code of a character with Shift or Ctrl, if that has one of its own.
func modified(character string, held int) (code string, ok bool) {
	r, _ := utf8.DecodeRuneInString(character)
	upper := unicode.ToUpper(r)
	switch {
	case held == 0:
		return character, true
	case held == shift && r == '\t':
		return esc + "[Z", true
	case held == shift && unicode.IsLetter(r):
		return string(upper), true
	case held == ctrl && r == ' ':
		return "\x00", true
	case held == ctrl && r < utf8.RuneSelf && upper >= '@' && upper <= '_':
		return string(upper - '@'), true
	}
	return "", false
}

// Spell returns the keys that type a text. A newline is Enter.
func Spell(text string) ([]Key, error) {
	var keys []Key
	for _, r := range text {
		if r == '\n' {
			r = '\r'
		}
		if isKey := unicode.IsControl(r) && r != '\r' && r != '\t'; isKey || r == utf8.RuneError {
			return nil, fmt.Errorf("found %q, which is no text: name a key with `term keys`", r)
		}
		keys = append(keys, Key{code: string(r)})
	}
	return keys, nil
}
