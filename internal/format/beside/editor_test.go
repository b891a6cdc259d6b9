package beside_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format/beside"
)

// block returns the block of a case that printed one line.
func block(name, line string) string { return "-- case " + name + " --\n" + stored + line + "\n" }

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestWriteChangesOnlyItsOwnBlock(t *testing.T) {
	a, b, c, gone := block("a", "1"), block("b", "2"), block("c", "3"), block("gone", "4")
	byHand := block("a", `\ "1\n"`)
	s := newSuite(t, tree{"x.tri": `#{ cases = [{ name = "a" }, { name = "b" }, { name = "c" }] }`})
	setB := change.Edit{Part: "b", New: b, Sources: []change.Source{{Path: s.Abs("x.tri")}}}
	for name, c := range map[string]struct {
		before string
		edit   change.Edit
		after  string
	}{
		"the first":                {"\uFEFF\n", setB, b},
		"in the header's order":    {gone + c + a, setB, a + b + c + gone},
		"without a header, last":   {c + a, change.Edit{Part: "b", New: b}, c + a + b},
		"others keep their bytes":  {byHand + block("b", "old"), setB, byHand + b},
		"CRLF":                     {crlf(a + c), setB, crlf(a + b + c)},
		"no last newline":          {strings.TrimSuffix(a, "\n"), setB, a + b},
		"CRLF and no last newline": {strings.TrimSuffix(crlf(a), "\n"), setB, crlf(a + b)},
		"a removal":                {a + b, change.Edit{Part: "a", Delete: true}, b},
		"the last removal":         {a, change.Edit{Part: "a", Delete: true}, ""},
	} {
		after, err := beside.Editor{}.Write("x.expected", []byte(c.before), []change.Edit{c.edit})
		assert.NilError(t, err, name)
		assert.Equal(t, string(after), c.after, name)
		assert.Equal(t, after == nil, c.after == "", name)
	}
}

func TestWriteRefuses(t *testing.T) {
	a, b := block("a", "1"), block("b", "2")
	for _, c := range []struct{ before, text, want string }{
		{"notes\n", a, "will not overwrite a transcript that does not parse"},
		{stored, a, "named cases beside an unnamed one"},
		{"", "notes\n", "the change:1"},
		{"", b, `not one block of the case "a"`},
		{"", a + b, `not one block of the case "a"`},
		{"", crlf(a), `not one block of the case "a"`},
	} {
		_, err := beside.Editor{}.Write("x.expected", []byte(c.before), []change.Edit{{Part: "a", New: c.text}})
		assert.ErrorContains(t, err, c.want)
	}
}

func TestPartsAreTheSameHoweverTheFileIsSaved(t *testing.T) {
	a, b := block("a", "1"), block("b", "2")
	for _, content := range []string{a + b, crlf(a + b), "\uFEFF" + a + b, strings.TrimSuffix(a+b, "\n")} {
		parts, err := beside.Editor{}.Parts("x.expected", []byte(content))
		assert.NilError(t, err)
		assert.DeepEqual(t, parts, map[string]change.Part{"a": {Text: a, Line: 1}, "b": {Text: b, Line: 5}})
	}
}
