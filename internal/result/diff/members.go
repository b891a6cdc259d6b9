package diff

import (
	"strconv"
	"strings"
)

// A member is one of a JSON object whose value is no object or array.
type member struct {
	name, value string     // without quotes; the name keeps its escapes
	object      *[]*member // all that it stands among
	index       int        // there
}

// maxNeighbours bounds the members on each side that one is compared with, as an object may be a large table.
const maxNeighbours = 32

func (m *member) neighbours() []*member {
	all := *m.object
	return all[max(m.index-maxNeighbours, 0):min(m.index+maxNeighbours+1, len(all))]
}

// A spot is a line, and a member in it as an edit spells that.
type spot struct {
	line int
	text string
}

// members finds the JSON members of a text, which it reads when the first is asked for. A JSON
// decoder would not do: the text may be a transcript, or only a stretch of a document.
type members struct {
	text   string
	bySpot map[spot][]*member // those with a string
}

// take returns the traits of the next member that a line has with that text, if there is one.
func (ms *members) take(line int, text string) Traits {
	if ms.bySpot == nil {
		ms.read()
	}
	at := spot{line, strings.TrimRight(text, "\r\n")}
	found := ms.bySpot[at]
	if len(found) == 0 {
		return ""
	}
	ms.bySpot[at] = found[1:]
	return traitsOf(found[0])
}

func (ms *members) read() {
	ms.bySpot = map[spot][]*member{}
	open := []*[]*member{new([]*member)} // the first is for members whose brace comes before the text
	number := 0
	for line := range strings.Lines(ms.text) {
		number++
		for at := strings.IndexAny(line, `{}"`); at >= 0; at = strings.IndexAny(line, `{}"`) {
			line = line[at:]
			m, end, isText := cutMember(line)
			switch {
			case line[0] == '{':
				open = append(open, new([]*member))
			case line[0] == '}' && len(open) > 1:
				open = open[:len(open)-1]
			case line[0] == '}':
				open[0] = new([]*member)
			case m != nil:
				m.object = open[len(open)-1]
				m.index, *m.object = len(*m.object), append(*m.object, m)
			}
			if isText {
				key := spot{number, (&row{body: line[:end]}).content()}
				ms.bySpot[key] = append(ms.bySpot[key], m)
			}
			line = line[end:]
		}
	}
}

// cutMember returns the member that text starts with, and its length. If there is none, the
// length is that of what is to be passed over.
func cutMember(text string) (m *member, end int, isText bool) {
	nameEnd := quotedLength(text)
	if nameEnd == 0 {
		return nil, 1, false
	}
	rest, isName := strings.CutPrefix(strings.TrimLeft(text[nameEnd:], " \t"), ":")
	if !isName {
		return nil, nameEnd, false
	}
	rest = strings.TrimLeft(rest, " \t")
	m, end = &member{name: text[1 : nameEnd-1]}, len(text)-len(rest)
	if n := quotedLength(rest); n > 0 {
		var err error
		m.value, err = strconv.Unquote(rest[:n])
		if err != nil { // JSON has a few escapes that Go lacks
			m.value = rest[1 : n-1]
		}
		return m, end + n, true
	}
	m.value = rest[:len(rest)-len(strings.TrimLeft(rest, "-.0123456789"))]
	if m.value == "" {
		return nil, nameEnd, false
	}
	return m, end + len(m.value), false
}

// quotedLength returns the length of the string in quotes that text starts with, or 0.
func quotedLength(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return i + 1
		}
		if text[i] == '\\' {
			i++
		}
	}
	return 0
}
