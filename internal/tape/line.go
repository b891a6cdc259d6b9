package tape

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"unicode/utf8"
)

// The limits of one line, which bound the memory and the stack that reading it
// takes. The recorder keeps them too, so what it writes can be read.
const (
	maxLine  = 64 << 20
	maxItems = 1_000_000
	maxDepth = 200
	// A value opens an object and an array. Around the outermost are the record and
	// its list, and the innermost is an object that may contain base64.
	maxBrackets = 2*maxDepth + 4
)

var (
	errTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	errTooMany = fmt.Errorf("the line has more values than the limit of %d", maxItems)
	errTooDeep = fmt.Errorf("a value is nested deeper than the limit of %d", maxDepth)
)

// checkLimits takes no memory, and accepts any bytes.
func checkLimits(line []byte) error {
	if len(line) > maxLine {
		return errTooLong
	}
	var inList [maxBrackets + 1]bool
	depth, items, quoted := 0, 0, false
	for i := 0; i < len(line); i++ {
		c := line[i]
		if quoted {
			if c == '\\' {
				i++ // an escaped quote does not end the string
			}
			quoted = c != '"'
			continue
		}
		switch c {
		case '"':
			quoted = true
		case '[', '{':
			depth++
			if depth > maxBrackets {
				return errTooDeep
			}
			inList[depth] = c == '['
			fallthrough // a list has one item more than it has commas
		case ',':
			if inList[depth] {
				items++
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	if items > maxItems {
		return errTooMany
	}
	return nil
}

// encode returns v as one line, with its newline. It takes any, as encoding/json does.
func encode(v any) ([]byte, error) {
	var line bytes.Buffer
	to := json.NewEncoder(&line)
	// People read tapes in diffs, and no browser does.
	to.SetEscapeHTML(false)
	err := to.Encode(v)
	return line.Bytes(), err
}

// decode fills v from a line that must contain nothing else.
func decode(line []byte, v any) error {
	// encoding/json would replace the bad bytes, and two texts would become equal.
	if !utf8.Valid(line) {
		return errors.New("it is not UTF-8")
	}
	from := json.NewDecoder(bytes.NewReader(line))
	// A misspelled field would otherwise be a silent change of what the tape says.
	from.DisallowUnknownFields()
	var wrong *json.UnmarshalTypeError
	switch err := from.Decode(v); {
	case errors.As(err, &wrong):
		return fmt.Errorf("found a JSON %s where %q cannot have one", wrong.Value, clip(wrong.Field))
	case err != nil:
		return errors.New(clip(strings.TrimPrefix(err.Error(), "json: ")))
	case len(bytes.TrimSpace(line[from.InputOffset():])) > 0:
		return errors.New("text follows the record")
	}
	return nil
}

// lines reads a tape as the recorder wrote it, however it was saved since:
// without a BOM, CRs or empty lines.
type lines struct {
	from   *bufio.Reader
	digest hash.Hash // of what has been read

	text   []byte // the current line, without its end
	number int
	whole  bool // the recorder has finished it
}

func newLines(from io.Reader) *lines {
	l := &lines{from: bufio.NewReaderSize(from, 64<<10), digest: sha256.New()}
	const bom = "\uFEFF"
	if start, _ := l.from.Peek(len(bom)); string(start) == bom { // an error comes again with the first line
		_, _ = l.from.Discard(len(bom))
	}
	return l
}

// next moves to the next line, or returns io.EOF.
func (l *lines) next() error {
	for {
		l.number++
		if err := l.fill(); err != nil {
			return err
		}
		if len(bytes.TrimSpace(l.text)) > 0 {
			break
		}
	}
	// Without its CR, so that the digest is that of the tape as it was recorded.
	l.digest.Write(l.text)
	if l.whole {
		l.digest.Write([]byte{'\n'})
	}
	return checkLimits(l.text)
}

func (l *lines) fill() error {
	l.text = l.text[:0]
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(l.text) > maxLine+len("\r") { // here too, or a file with no line end would be read whole
			return errTooLong
		}
		var part []byte
		part, err = l.from.ReadSlice('\n')
		l.text = append(l.text, part...)
	}
	if errors.Is(err, io.EOF) && len(l.text) > 0 {
		err = nil
	}
	l.text, l.whole = bytes.CutSuffix(l.text, []byte("\n"))
	l.text = bytes.TrimSuffix(l.text, []byte("\r"))
	// Nothing can follow the end record, so only an editor has taken its newline.
	l.whole = l.whole || bytes.HasPrefix(l.text, []byte(`{"end":`)) && json.Valid(l.text)
	return err
}
