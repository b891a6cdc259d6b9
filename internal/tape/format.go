package tape

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"
)

// Ext ends the name of every tape.
const Ext = ".tape"

// Mode is that of a new tape, which may contain secrets.
const Mode = 0o600

// The versions of the format. A new tape has the last.
const (
	Version1 = 1
	Version2 = 2 // adds HTTP exchanges, and the causes of errors
	Version3 = 3 // adds the headers and the order of requests, compressed bodies, and more stand-ins
)

// A Start is the first line of a tape, and says what was run.
type Start struct {
	Version int    `json:"tape"`              // the recorder makes 0 the latest
	Program Text   `json:"program,omitempty"` // a slash path: absolute, or from the tape's directory
	Args    []Text `json:"args,omitempty"`    // as the program got them
	Case    *Case  `json:"case,omitempty"`    // if a test recorded it

	// HTTP, if set, makes this an HTTP tape. Its case is judged by its transcript
	// alone, so the tape has no states and no result.
	HTTP []Server `json:"http,omitempty"`

	Secrets []Variable `json:"secrets,omitempty"`
	Issued  []string   `json:"issued,omitempty"` // the stand-ins that an HTTP tape hands to the program
}

// A Variable is a secret of the recorded case, and the value that a replay gives it where it is not set.
type Variable struct {
	Name    string `json:"name"`
	StandIn Text   `json:"standIn"`
}

// A Case is the case of a suite that a tape was recorded from.
type Case struct {
	Name Text   `json:"name"`
	Args []Text `json:"args,omitempty"` // as its header has them, which the suite may have changed
}

// A Read is one question to the world, and its answer. The answer is Values,
// unless the read ended in a hold or a fault.
type Read struct {
	Name   string  `json:"read"`
	At     Text    `json:"at"` // FILE:LINE:COL; it is never compared, so that code may move
	Args   []Value `json:"args,omitempty"`
	Values []Value `json:"answer,omitempty"`
	Hold   *Text   `json:"hold,omitempty"`
	Fault  *Fault  `json:"fault,omitempty"`
	State  string  `json:"state,omitempty"` // the digest of the store and the output when it was asked
}

// A Fault is how a bound function failed to answer.
type Fault struct {
	Code  string `json:"code"`
	Cause Text   `json:"cause"`
}

// An End is how a run ended.
type End struct {
	Exit  int    `json:"exit"`
	Fault Text   `json:"fault,omitempty"` // without its place
	Hold  *Text  `json:"hold,omitempty"`  // if set, Exit means nothing
	State string `json:"state"`
}

// An entry is any line but the first and those of a body.
type entry struct {
	*Read
	Request  *requestLine  `json:"request,omitempty"`
	Response *responseLine `json:"response,omitempty"`
	End      *ending       `json:"end,omitempty"`
}

// An ending counts the records, so that a lost line is not blamed on the program.
type ending struct {
	Reads    int `json:"reads"`
	Requests int `json:"requests,omitempty"`
	*End
}

// A Value is a value of the language. Its Type says how to read the rest.
type Value struct {
	Name   Text    `json:"name,omitempty"` // if it is a field of a chest
	Type   string  `json:"type"`
	Text   Text    `json:"value,omitempty"`
	Items  []Value `json:"items,omitempty"`
	Causes []Cause `json:"causes,omitempty"` // of an error from Go
}

// A Cause is a Go error that another one is, or wraps.
type Cause struct {
	Type    string `json:"type"`
	Message Text   `json:"message"`
}

// Text is any bytes. A JSON string can contain only UTF-8, so others are written
// as {"base64": "..."}.
type Text string

type binary struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if !utf8.ValidString(string(t)) {
		return json.Marshal(binary{[]byte(t)})
	}
	return encode(string(t))
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	isString := data[0] == '"'
	if isString && !bytes.Contains(data, []byte(`\`)) { // most strings, which are thus scanned only once
		*t = Text(data[1 : len(data)-1])
		return nil
	}
	if isString {
		return json.Unmarshal(data, (*string)(t))
	}
	var b binary
	if decode(data, &b) != nil || b.Base64 == nil {
		return errors.New(`text must be a string or {"base64": "..."}`)
	}
	*t = Text(b.Base64)
	return nil
}
