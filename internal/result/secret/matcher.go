package secret

import "strings"

// A rule says what becomes of a value.
type rule struct {
	with   string
	asWord bool // only where no letter, digit or underscore touches it
	least  int  // if set, any start of the value that is this long counts too
}

// A matcher finds values that are written out, with or without escapes. They are in a
// radix tree, so that neither adding one nor searching takes longer when there are many.
type matcher struct {
	root node
	// starts has, for each two bytes, 1 if the spelling of a value may start with them.
	starts *[1 << 16]uint8
	firsts [256]bool
}

type node struct {
	edge     string // the bytes that lead here
	children []*node
	whole    *rule // of the value that ends here
	fragment *rule // of a value that passes along the edge, and whose start is enough
}

func (n *node) child(c byte) *node {
	for _, child := range n.children {
		if child.edge[0] == c {
			return child
		}
	}
	return nil
}

func (m *matcher) add(value string, how rule) {
	m.noteStart(value)
	n := &m.root
	for value != "" {
		next := n.child(value[0])
		if next == nil {
			next = &node{edge: value}
			n.children = append(n.children, next)
		}
		shared := 0
		for shared < min(len(value), len(next.edge)) && value[shared] == next.edge[shared] {
			shared++
		}
		if shared < len(next.edge) {
			rest := *next
			rest.edge = next.edge[shared:]
			*next = node{edge: next.edge[:shared], children: []*node{&rest}, fragment: rest.fragment}
		}
		if how.least > 0 && (next.fragment == nil || how.least < next.fragment.least) {
			next.fragment = &how
		}
		n, value = next, value[shared:]
	}
	if how.least == 0 && n.whole == nil {
		n.whole = &how
	}
}

func (m *matcher) noteStart(value string) {
	mark := func(first byte, seconds string) {
		for _, second := range []byte(seconds) {
			m.starts[uint16(first)|uint16(second)<<8] = 1
		}
	}
	markAll := func(first byte) {
		for second := range 256 {
			m.starts[int(first)|second<<8] = 1
		}
	}
	if m.starts == nil {
		m.starts = new([1 << 16]uint8)
		mark('%', digits+"abcdefABCDEF")
		mark('&', "#alqgn")
		mark('\\', `\xu0123U`)
	}
	first := value[0]
	switch {
	case len(value) == 1 || startsEscape[first]:
		markAll(first)
	default:
		mark(first, value[1:2])
	}
	if m.firsts[first] {
		return
	}
	m.firsts[first] = true
	mark(first, escapeStarts)
	if !isAlphanumeric(first) { // it has escapes of its own
		markAll('\\')
	}
	if first == ' ' {
		markAll('+')
	}
}

// replace makes one pass, so that no replacement is replaced again. It also returns
// the offset of the first match, or -1.
func (m *matcher) replace(text string) (_ string, first int) {
	if m.starts == nil {
		return text, -1
	}
	var out strings.Builder
	first, done := -1, 0
	for i := m.next(text, 0); i < len(text); i = m.next(text, max(i+1, done)) {
		s := search{text: text, start: i}
		s.walk(place{node: &m.root}, i)
		if s.found == nil {
			continue
		}
		if first < 0 {
			first = i
			out.Grow(len(text))
		}
		out.WriteString(text[done:i])
		out.WriteString(s.found.with)
		done = s.end
	}
	if first < 0 {
		return text, first
	}
	out.WriteString(text[done:])
	return out.String(), first
}

// next returns the first offset from i at which a value may start. Nearly all the time
// of a search is spent here.
func (m *matcher) next(text string, i int) int {
	starts := m.starts
	at := func(pair string) uint8 { return starts[uint16(pair[0])|uint16(pair[1])<<8] }
	for ; i+9 <= len(text); i += 8 {
		t := text[i : i+9]
		if at(t)|at(t[1:])|at(t[2:])|at(t[3:])|at(t[4:])|at(t[5:])|at(t[6:])|at(t[7:]) != 0 {
			break
		}
	}
	for i+1 < len(text) && at(text[i:]) == 0 {
		i++
	}
	return i
}

// A place is a point in the tree.
type place struct {
	node  *node
	along int // bytes of its edge
	depth int // bytes from the root
}

// after returns the place that these bytes lead to.
func (p place) after(bytes string) (_ place, ok bool) {
	for i := range len(bytes) {
		if p.along == len(p.node.edge) {
			p.node, p.along = p.node.child(bytes[i]), 0
		}
		if p.node == nil || p.node.edge[p.along] != bytes[i] {
			return p, false
		}
		p.along, p.depth = p.along+1, p.depth+1
	}
	return p, true
}

// A search looks for the longest value that is spelled from one offset of a text.
type search struct {
	text       string
	start, end int
	found      *rule
}

// walk follows the text through the tree. Each character may be escaped or not, as
// encoders differ in which ones they escape.
func (s *search) walk(p place, at int) {
	for ok := true; ok && at < len(s.text); at++ {
		if startsEscape[s.text[at]] {
			s.walkEscape(p, at, unescape)
			s.walkEscape(p, at, unescapeTwice)
		}
		p, ok = p.after(s.text[at : at+1])
		if ok {
			s.note(p, at+1)
		}
	}
}

func (s *search) walkEscape(p place, at int, read func(string) (string, int)) {
	meaning, size := read(s.text[at:])
	if size == 0 || meaning == "" && p.depth == 0 {
		return
	}
	p, ok := p.after(meaning)
	if !ok {
		return
	}
	if meaning != "" { // a colour after a value is no part of it
		s.note(p, at+size)
	}
	s.walk(p, at+size)
}

// note takes the match that ends here, if there is one and it is the longest so far.
func (s *search) note(p place, end int) {
	whole, fragment := p.node.whole, p.node.fragment
	isWhole := whole != nil && p.along == len(p.node.edge)
	switch {
	case isWhole && end >= s.end && (!whole.asWord || standsAlone(s.text, s.start, end)):
		s.found, s.end = whole, end
	case fragment != nil && p.depth >= fragment.least && end > s.end:
		s.found, s.end = fragment, end
	}
}

// standsAlone reports whether text[start:end] is no part of a longer word.
func standsAlone(text string, start, end int) bool {
	inWord := func(c byte) bool { return isAlphanumeric(c) || c == '_' }
	if end < len(text) && inWord(text[end]) {
		return false
	}
	return start == 0 || !inWord(text[start-1]) || endsInEscape(text[:start])
}

// endsInEscape reports whether the last letter or digit of text belongs to an escape, as in %3D or \n.
func endsInEscape(text string) bool {
	const longest = len("\x1b[01;38;5;255m")
	for i := max(len(text)-longest, 0); i < len(text); i++ {
		if !startsEscape[text[i]] {
			continue
		}
		_, once := unescape(text[i:])
		_, twice := unescapeTwice(text[i:])
		if i+once == len(text) || i+twice == len(text) {
			return true
		}
	}
	return false
}
