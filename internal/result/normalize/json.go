package normalize

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// canonicalJSON rewrites each JSON object or array that fills whole lines of text,
// with sorted keys and on one line. If indent is set and the text is nothing but one
// value, that is indented instead. Other lines stay as they are.
func canonicalJSON(text string, indent bool) string {
	var out bytes.Buffer
	for rest := text; rest != ""; {
		raw, size := leadingValue(rest)
		switch {
		case raw == nil:
			out.WriteString(rest[:size])
		case indent && strings.TrimSpace(text[:len(text)-len(rest)]) == "" && strings.TrimSpace(rest[size:]) == "":
			out.Reset()
			_ = json.Indent(&out, parseJSON(&raw).appendTo(nil), "", "  ") // the decoder has checked it
			return out.String() + "\n"
		default:
			out.Write(append(parseJSON(&raw).appendTo(nil), '\n'))
			indent = false
		}
		rest = rest[size:]
	}
	return out.String()
}

// leadingValue returns the JSON value that starts text and ends at a line's end, or
// nil, and the size of the lines that it read.
func leadingValue(text string) (raw json.RawMessage, size int) {
	lineEnd := func(offset int) int {
		if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
			return offset + i + 1
		}
		return len(text)
	}
	if start := strings.TrimLeft(text, " \t"); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return nil, lineEnd(0)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	// What a failed attempt has read is not tried again, which keeps the time linear.
	var syntax *json.SyntaxError
	if err := decoder.Decode(&raw); errors.As(err, &syntax) {
		return nil, lineEnd(max(int(syntax.Offset)-1, 0))
	} else if err != nil {
		return nil, len(text)
	}
	end := int(decoder.InputOffset())
	if strings.TrimSpace(text[end:lineEnd(end)]) != "" {
		raw = nil
	}
	return raw, lineEnd(end)
}

// A node is a JSON value. A map would not do: it drops a repeated key, and so hides it.
type node struct {
	key      []byte // in an object
	text     []byte // a scalar, or the opening bracket
	children []node
}

// parseJSON reads the value that starts *src, which is known to be valid, and cuts it off.
func parseJSON(src *json.RawMessage) node {
	skip := func() { *src = bytes.TrimLeft(*src, " \t\r\n,:") }
	skip()
	first := (*src)[0]
	size := 1
	switch first {
	case '{', '[':
	case '"':
		for ; (*src)[size] != '"'; size++ {
			if (*src)[size] == '\\' {
				size++
			}
		}
		size++
	default: // a number keeps its digits, so that no precision is lost
		size = bytes.IndexAny(*src, " \t\r\n,]}")
	}
	n := node{text: (*src)[:size]}
	*src = (*src)[size:]
	if first == '"' {
		n.text = canonicalString(n.text)
	}
	if first != '{' && first != '[' {
		return n
	}
	for skip(); (*src)[0] != '}' && (*src)[0] != ']'; skip() {
		var key []byte
		if first == '{' {
			key = parseJSON(src).text
		}
		child := parseJSON(src)
		child.key = key
		n.children = append(n.children, child)
	}
	*src = (*src)[1:]
	if first == '{' {
		slices.SortStableFunc(n.children, func(a, b node) int { return bytes.Compare(a.key[:len(a.key)-1], b.key[:len(b.key)-1]) })
	}
	return n
}

// canonicalString gives a quoted string the one spelling that has the fewest escapes.
func canonicalString(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted
	}
	var text string
	_ = json.Unmarshal(quoted, &text)
	if strings.ContainsRune(text, utf8.RuneError) { // decoding may have put it in place of a broken character
		return quoted
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return bytes.TrimSpace(b.Bytes())
}

func (n node) appendTo(b []byte) []byte {
	b = append(b, n.text...)
	for i, child := range n.children {
		if i > 0 {
			b = append(b, ',')
		}
		if child.key != nil {
			b = append(append(b, child.key...), ':')
		}
		b = child.appendTo(b)
	}
	switch n.text[0] {
	case '{':
		return append(b, '}')
	case '[':
		return append(b, ']')
	}
	return b
}
