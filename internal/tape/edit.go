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

// WithAnswer returns a copy of r in which edit has been applied to each text of the answer.
// It gets the name of the text's field too, if that has one.
func (r *Read) WithAnswer(edit func(field, text string) string) *Read {
	edited := *r
	edited.Values = editFields(r.Values, edit)
	return &edited
}

func editValues(values []Value, edit Edit) []Value {
	return editFields(values, func(_, text string) string { return edit(text) })
}

func editFields(values []Value, edit func(field, text string) string) (edited []Value) {
	for _, v := range values {
		own := func(text string) string { return edit(string(v.Name), text) }
		switch v.Type {
		case "text", "error":
			v.Text = Text(own(string(v.Text)))
		case "u8[]":
			v.Text = editBytes(v.Text, own)
		}
		causes := v.Causes
		v.Name, v.Items, v.Causes = Text(edit("", string(v.Name))), editFields(v.Items, edit), nil
		for _, cause := range causes {
			v.Causes = append(v.Causes, Cause{cause.Type, Text(edit("", string(cause.Message)))})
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
