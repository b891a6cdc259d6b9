package secret

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Variable is a secret, and the name by which people know it.
type Variable struct {
	Name, Value string
	Guessed     bool // nobody has declared it
}

// spellings returns the value as programs pass it on. One that was pasted with its
// newline is mostly used without.
func (v Variable) spellings() []string {
	trimmed := strings.TrimSpace(v.Value)
	if trimmed == "" {
		return nil
	}
	lf := strings.ReplaceAll(v.Value, "\r\n", "\n")
	return []string{v.Value, trimmed, lf, strings.ReplaceAll(lf, "\n", "\r\n"), strings.Join(strings.Fields(lf), " ")}
}

// parts returns the pieces of the value that give something away by themselves: its
// lines, the credentials inside it, and its long words.
func (v Variable) parts() (parts []string) {
	value := strings.TrimSpace(v.Value)
	add := func(part string) {
		if part != value && len(part) >= minEncoded && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	addLines := func(text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= minFragment || !Ordinary(line) {
				add(line)
			}
		}
	}
	addLines(value)
	for _, found := range Names(nil).Find(value) {
		add(found.Value)
		addLines(found.Value)
	}
	if id, password, ok := v.pair(); ok {
		add(password)
		if len(id) >= minFragment {
			add(id)
		}
	}
	// In a document or an address, most words are the names of fields and hosts.
	separators, isDocument := " \t\r\n:;,|&=\"'<>@", strings.ContainsAny(value, "{\n") || strings.Contains(value, "://")
	if isDocument {
		separators += `/\?.`
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		isLong := !isDocument && len(word) >= minFragment && !Ordinary(word)
		if !isPath(word) && (isLong || LooksRandom(word)) {
			add(word)
		}
	}
	return parts
}

// pair splits a value of the form ID:SECRET.
func (v Variable) pair() (id, password string, ok bool) {
	value := strings.TrimSpace(v.Value)
	id, password, ok = strings.Cut(value, ":")
	isID := id != "" && consistsOf(id, letters+digits+"_-.@")
	isPassword := len(password) >= minEncoded && !isPath(password) && !strings.Contains(password, "\n")
	return id, password, ok && isID && isPassword
}

// A Mask replaces secrets by their names. The nil Mask has none. It is safe for concurrent use.
type Mask struct {
	output *Replacer
	report func() *Replacer
}

// NewMask returns nil if there is nothing to mask. A guess is not enough to mask an ordinary word.
func NewMask(variables []Variable) *Mask {
	isWord := func(v Variable) bool { return v.Guessed && Ordinary(v.Value) }
	variables = slices.DeleteFunc(slices.Clone(variables), isWord)
	if len(variables) == 0 {
		return nil
	}
	return &Mask{replacerOf(variables, false), sync.OnceValue(func() *Replacer { return replacerOf(variables, true) })}
}

func replacerOf(variables []Variable, anyFragment bool) *Replacer {
	r := new(Replacer)
	for _, v := range variables {
		// Not $NAME, which is also what a shell command prints when it fails to expand the variable.
		label := "<" + v.Name + ">"
		r.plain.add(label, rule{with: label}) // so that masking twice changes nothing
		v.addTo(r, label)
	}
	for _, v := range variables {
		// Another label, so that a program which comes to print all of a secret does not pass.
		label, value := "<part of "+v.Name+">", strings.TrimSpace(v.Value)
		r.plain.add(label, rule{with: label})
		parts := v.parts()
		for _, part := range parts {
			r.AddWord(part, label)
		}
		for _, piece := range append(parts, value) {
			// A piece of a word or of an address would be found where no secret is.
			isOpaque := LooksRandom(piece) && !strings.ContainsAny(piece, " \n") && !strings.Contains(piece, "://")
			switch {
			case strings.Contains(piece, standInPrefix):
				continue
			case anyFragment && !v.Guessed:
				r.addFragments(piece, label, 0)
			case isOpaque && !isPath(piece):
				r.addFragments(piece, label, len(leadingWords.FindString(piece)))
			}
		}
	}
	return r
}

// leadingWords are those that say what a key is for, as in production-key-4f9a27c1.
var leadingWords = regexp.MustCompile(`^([a-z]{1,12}[-_.])+`)

// addTo has the whole value replaced.
func (v Variable) addTo(r *Replacer, with string) {
	for _, spelling := range v.spellings() {
		if v.Guessed {
			r.AddWord(spelling, with)
		} else {
			r.Add(spelling, with)
		}
	}
}

// Output masks text that is compared with a recording. It leaves the ordinary words of a
// secret, or the recording would depend on the day's value.
func (m *Mask) Output(text string) string {
	if m == nil {
		return text
	}
	return m.output.Replace(text)
}

// Report masks text that is only read, and that may have been cut anywhere. It leaves no
// 8 bytes in a row of a declared secret.
func (m *Mask) Report(text string) string {
	if m == nil || text == "" {
		return text
	}
	return m.report().Replace(text)
}

// IsIn reports whether Output would change what a reader has, which may be of any size.
func (m *Mask) IsIn(from io.Reader) (bool, error) {
	const size, overlap = 1 << 20, 64 << 10
	buffer := make([]byte, size)
	for kept := 0; ; kept = copy(buffer, buffer[size-overlap:]) {
		n, err := io.ReadFull(from, buffer[kept:])
		if text := string(buffer[:kept+n]); m.Output(text) != text {
			return true, nil
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// A Writer masks output on its way, whole lines at a time.
type Writer struct {
	mask *Mask
	to   io.Writer
	rest []byte
}

// Writer returns one that writes to w. The caller must flush it.
func (m *Mask) Writer(w io.Writer) *Writer { return &Writer{mask: m, to: w} }

func (w *Writer) Write(p []byte) (int, error) {
	const longestLine = 16 << 20
	lines := bytes.LastIndexByte(p, '\n') + 1
	if lines == 0 && len(w.rest) < longestLine {
		w.rest = append(w.rest, p...)
		return len(p), nil
	}
	w.rest = append(w.rest, p[:lines]...)
	err := w.Flush()
	w.rest = append(w.rest, p[lines:]...)
	return len(p), err
}

// Flush writes the line that has not ended.
func (w *Writer) Flush() error {
	_, err := io.WriteString(w.to, w.mask.Output(string(w.rest)))
	w.rest = w.rest[:0]
	return err
}
