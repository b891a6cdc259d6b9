package interp

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// A text never changes. A long one may be a part of a buffer, which lets a loop
// append to it, count it and slice it without going over all of it each time.
type text struct {
	object
	start uint32 // where s starts in buf.data
	s     string
	buf   *buffer
}

// A buffer is the bytes of one or more long texts. It only ever grows at its end.
type buffer struct {
	object
	data  string
	room  *strings.Builder // data with spare capacity after it, if + made the buffer
	marks []int            // the offset of every stride-th character, as far as any was needed

	// The last prefix that was counted, as a loop asks for the same one again and again.
	countedTo, counted int
}

const (
	longText = 256 // bytes from which a buffer pays
	stride   = 64  // characters from one mark to the next
)

// constantText returns a literal of the program. All cases read it at once, so
// its marks cannot be left until they are needed.
func constantText(s string) *text {
	t := &text{object: object{shared}, s: s}
	if len(s) >= longText {
		t.buf = &buffer{object: object{shared}, data: s}
		t.buf.measure(len(s))
	}
	return t
}

func (t *text) end() int { return int(t.start) + len(t.s) }

func (b *buffer) size() int64 {
	capacity := len(b.data)
	if b.room != nil {
		capacity = b.room.Cap()
	}
	return int64(capacity) + int64(len(b.marks))*wordSize
}

// measure counts data[:offset], and adds the marks in it. They keep away from the end
// of the data, where a character may yet be completed by what is appended.
func (b *buffer) measure(offset int) {
	if b.marks == nil {
		b.marks = []int{0}
	}
	limit := min(offset, len(b.data)-utf8.UTFMax)
	for last := b.marks[len(b.marks)-1]; last+stride <= limit; {
		last += skip(b.data[last:], stride)
		if last <= limit {
			b.marks = append(b.marks, last)
		}
	}
	b.countedTo, b.counted = offset, b.count(offset)
}

// markBefore returns the number of the last mark at or before an offset.
func (b *buffer) markBefore(offset int) int {
	i, exact := slices.BinarySearch(b.marks, offset)
	if exact {
		return i
	}
	return i - 1
}

// count returns how many characters data[:offset] has.
func (b *buffer) count(offset int) int {
	if offset == b.countedTo {
		return b.counted
	}
	i := b.markBefore(offset)
	return i*stride + utf8.RuneCountInString(b.data[b.marks[i]:offset])
}

// locate returns the offset of character n of data[:end].
func (b *buffer) locate(n, end int) int {
	i := min(n/stride, b.markBefore(end))
	from, rest := b.marks[i], n-i*stride
	oneByteEach := i+1 < len(b.marks) && b.marks[i+1]-from == stride
	if oneByteEach {
		return from + rest
	}
	return from + skip(b.data[from:end], rest)
}

// skip returns how many bytes the first n characters of s have.
func skip(s string, n int) int {
	for i := range s {
		if n == 0 {
			return i
		}
		n--
	}
	return len(s)
}

// characters returns how many t has, and how many come before it in its buffer.
func (m *machine) characters(t *text) (n, before int, err error) {
	if len(t.s) < longText {
		return utf8.RuneCountInString(t.s), 0, nil
	}
	if t.buf == nil {
		t.buf = &buffer{data: t.s}
	}
	b := t.buf
	if b.seen != shared && b.countedTo != t.end() {
		known := len(b.marks)
		b.measure(t.end())
		err = m.spendEach(len(b.marks)-known, wordSize)
	}
	before = b.count(int(t.start))
	return b.count(t.end()) - before, before, err
}

func (m *machine) sliceText(t *text, args []value) (value, error) {
	n, before, err := m.characters(t)
	if err != nil {
		return value{}, err
	}
	from, to, err := span(args, n, "text", "character")
	if err != nil {
		return value{}, err
	}
	if len(t.s) < longText {
		rest := t.s[skip(t.s, from):]
		return m.newText(strings.Clone(rest[:skip(rest, to-from)]))
	}
	b := t.buf
	start, end := b.locate(before+from, t.end()), t.end()
	if to-from < stride {
		end = start + skip(b.data[start:end], to-from)
	} else if to < n {
		end = b.locate(before+to, end)
	}
	part := b.data[start:end]
	// A small part is copied, so that it does not keep the rest alive. A loop that
	// takes one character off at a time then copies only once for each quarter.
	isMost := len(part) >= longText && len(part) >= len(b.data)-len(b.data)/4
	if !isMost || int64(start) > math.MaxUint32 {
		return m.newText(strings.Clone(part))
	}
	return value{ref: &text{s: part, buf: b, start: uint32(start)}}, m.spend(textSize)
}

// concat is x + y. If x ends where its buffer does, y goes into the room behind it.
func (m *machine) concat(x *text, y string) (value, error) {
	b := x.buf
	atEnd := b != nil && b.room != nil && x.end() == len(b.data)
	if atEnd && len(y) <= b.room.Cap()-b.room.Len() {
		b.room.WriteString(y)
		b.data = b.room.String()
		return value{ref: &text{s: b.data[x.start:], buf: b, start: x.start}}, m.spend(textSize)
	}
	size := int64(len(x.s)) + int64(len(y))
	if err := m.reserve(textSize + size); err != nil {
		return value{}, err
	}
	if size < longText {
		return value{ref: &text{s: x.s + y}}, nil
	}
	// Only a text that + has made before gets room to grow, and never so much that
	// the room itself would cross the ceiling.
	if atEnd {
		spare := min(size/4, m.allowance/4, math.MaxInt-size)
		m.allowance -= spare
		size += spare
	}
	b = &buffer{room: new(strings.Builder)}
	b.room.Grow(int(size))
	b.room.WriteString(x.s)
	b.room.WriteString(y)
	b.data = b.room.String()
	return value{ref: &text{s: b.data, buf: b}}, nil
}

// textMethod returns the zero value for a method that text does not have.
func (m *machine) textMethod(op check.Op, t *text, args []value) (value, error) {
	switch s := t.s; op {
	case check.Count:
		n, _, err := m.characters(t)
		return whole(n), err
	case check.Slice:
		return m.sliceText(t, args)
	case check.Contains:
		found, err := m.contains(value{ref: t}, args[0])
		return truth(found), err
	case check.StartsWith:
		return truth(strings.HasPrefix(s, args[0].text())), m.work(len(args[0].text()) / 64)
	case check.EndsWith:
		return truth(strings.HasSuffix(s, args[0].text())), m.work(len(args[0].text()) / 64)
	default:
		if err := m.work(len(s) / 64); err != nil {
			return value{}, err
		}
		return m.transform(op, s, args)
	}
}

// transform runs the methods that make something new from all of s.
func (m *machine) transform(op check.Op, s string, args []value) (value, error) {
	switch op {
	case check.Trim:
		return m.newText(strings.Clone(strings.TrimSpace(s)))
	case check.Upper:
		return m.newText(strings.ToUpper(s))
	case check.Lower:
		return m.newText(strings.ToLower(s))
	case check.Split:
		return m.split(s, args[0].text())
	case check.Replace:
		return m.replace(s, args[0].text(), args[1].text())
	case check.ToBytes:
		return m.toBytes(s)
	default:
		return value{}, nil
	}
}

func (m *machine) split(s, separator string) (value, error) {
	a, err := m.newArray(check.Text.Type(), strings.Count(s, separator)+1)
	if err != nil {
		return value{}, err
	}
	for part := range strings.SplitSeq(s, separator) {
		v, err := m.newText(strings.Clone(part))
		if err != nil {
			return value{}, err
		}
		a.items = append(a.items, v)
	}
	return value{ref: a}, nil
}

func (m *machine) replace(s, old, with string) (value, error) {
	// The result is paid for before it is made, as it can be the square of the operands.
	n := strings.Count(s, old)
	if err := m.reserve(textSize + int64(len(s)-n*len(old)) + product(n, len(with))); err != nil {
		return value{}, err
	}
	return value{ref: &text{s: strings.ReplaceAll(s, old, with)}}, nil
}

func (m *machine) toBytes(s string) (value, error) {
	a, err := m.newArray(check.U8.Type(), len(s))
	if err != nil {
		return value{}, err
	}
	for _, b := range []byte(s) {
		a.words = append(a.words, uint64(b))
	}
	return value{ref: a}, nil
}

func (m *machine) toText(list value) (value, error) {
	if _, err := m.read(list, check.U8.Type().Array()); err != nil { // a field may be any array
		return value{}, err
	}
	words := list.array().words
	var s strings.Builder
	s.Grow(len(words))
	for _, w := range words {
		s.WriteByte(byte(w))
	}
	return m.newText(s.String())
}

// span reads the operands of slice, on something that is n parts long.
func span(args []value, n int, what, part string) (from, to int, err error) {
	from, first := position(args[0], n+1)
	to, second := position(args[1], n+1)
	if first && second && from > to {
		err = faultf(diag.Bounds, "slice(%d, %d) ends before it starts", from, to)
	} else if !first || !second {
		err = faultf(diag.Bounds, "slice(%s, %s) is outside %s of %s", show(args[0]), show(args[1]), what, diag.Counted(n, part))
	}
	return from, to, err
}
