package tape

import (
	"strconv"
	"strings"
)

// An Edit changes a text. The nil Edit changes nothing, and costs nothing.
type Edit func(string) string

// Apply returns the changed text.
func (e Edit) Apply(text string) string {
	if e == nil {
		return text
	}
	return e(text)
}

// Edited returns a copy of r in which edit has been applied to all that a program or
// the world wrote. That is how a secret is kept off a tape, and put back in a replay.
func (r *Read) Edited(edit Edit) *Read {
	if edit == nil {
		return r
	}
	edited := *r
	edited.Args, edited.Values = editValues(r.Args, edit), editValues(r.Values, edit)
	if r.Hold != nil {
		hold := Text(edit(string(*r.Hold)))
		edited.Hold = &hold
	}
	if r.Fault != nil {
		edited.Fault = &Fault{r.Fault.Code, Text(edit(string(r.Fault.Cause)))}
	}
	return &edited
}

func editValues(values []Value, edit Edit) (edited []Value) {
	for _, v := range values {
		switch v.Type {
		case "text", "error":
			v.Text = Text(edit(string(v.Text)))
		case "u8[]":
			v.Text = editBytes(v.Text, edit)
		}
		causes := v.Causes
		v.Name, v.Items, v.Causes = Text(edit(string(v.Name))), editValues(v.Items, edit), nil
		for _, cause := range causes {
			v.Causes = append(v.Causes, Cause{cause.Type, Text(edit(string(cause.Message)))})
		}
		edited = append(edited, v)
	}
	return edited
}

// editBytes edits a Go []byte, which a tape spells in decimal.
func editBytes(decimal Text, edit Edit) Text {
	var data []byte
	for word := range strings.FieldsSeq(string(decimal)) {
		b, err := strconv.ParseUint(word, 10, 8)
		if err != nil { // the reader of the value reports it
			return decimal
		}
		data = append(data, byte(b))
	}
	var words []string
	for _, b := range []byte(edit(string(data))) {
		words = append(words, strconv.Itoa(int(b)))
	}
	return Text(strings.Join(words, " "))
}
