package screen

import (
	"regexp"
	"testing"

	"gotest.tools/v3/assert"
)

func TestKeysHaveTheCodesOfXterm(t *testing.T) {
	for name, code := range map[string]string{
		"Enter": "\r", "Space": " ", "Backspace": "\x7f", "q": "q", "-": "-", "é": "é", "F": "F",
		"Up": "\x1b[A", "End": "\x1b[F", "F1": "\x1bOP", "F5": "\x1b[15~", "F12": "\x1b[24~", "PageDown": "\x1b[6~",
		"Ctrl-C": "\x03", "Ctrl-c": "\x03", "Ctrl-Space": "\x00", `Ctrl-\`: "\x1c", "Shift-a": "A", "Shift-Tab": "\x1b[Z",
		"Alt--": "\x1b-", "Alt-Enter": "\x1b\r", "Ctrl-Alt-a": "\x1b\x01",
		"Ctrl-Shift-Left": "\x1b[1;6D", "Alt-Delete": "\x1b[3;3~", "Shift-F1": "\x1b[1;2P",
	} {
		key, err := ParseKey(name)
		assert.NilError(t, err)
		assert.Equal(t, key.code, code, name)
	}
}

func TestWhatIsNoKeyIsRefused(t *testing.T) {
	for _, name := range []string{"", "enter", "F13", "Ctrl-", "Ctrl-Enter", "Shift-Enter", "Ctrl-1", "Shift-1", "Meta-x", "\xff"} {
		_, err := ParseKey(name)
		assert.Check(t, err != nil, "%q", name)
	}
	_, err := Spell("a\x1bb")
	assert.ErrorContains(t, err, "which is no text")
}

func TestParseSize(t *testing.T) {
	size, err := ParseSize("40x6")
	assert.NilError(t, err)
	assert.Equal(t, size, Size{Columns: 40, Rows: 6})
	for _, text := range []string{"", "40", "40x", "1x6", "40x0", "40x6x2", "1001x6", "40x99999999999999999999"} {
		_, err := ParseSize(text)
		assert.ErrorContains(t, err, "from 2x1 to 1000x1000", text)
	}
}

func TestTextAndMatchesOfAFrame(t *testing.T) {
	f := &Frame{Lines: []string{"        ", "Name:   ", "        "}}
	assert.Equal(t, f.Text(), "\nName:\n")
	for _, pattern := range []string{`Name:$`, `Name: $`, `Name:  `} {
		assert.Check(t, f.find(regexp.MustCompile(pattern)) != nil, pattern)
	}
	assert.Equal(t, f.find(regexp.MustCompile(`N(.*)`))[1], "ame:")
}
