package secret

import (
	"encoding/base64"
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"unsafe"
)

const (
	maxLayers = 2  // of Base64 inside Base64, as in a configuration file that is itself sent encoded
	minWrap   = 60 // characters on a line of wrapped Base64; a shorter line ends it
	sliceSize = 64 << 10
)

// A run is a stretch of text that may be Base64, in either alphabet.
type run struct {
	digits []byte // in the standard alphabet, without padding
	end    int

	padded, urlAlphabet, percentEscaped bool
}

var (
	isStandardDigit = setOf(letters + digits + "+/")
	mayBeInRun      = setOf(letters + digits + "+/-_=%\\&#;\r\n")
)

// scan reads the run that starts at text[at], reusing the memory of the last. It stops
// before the digit of that number, if there is one.
func (r *run) scan(text string, at, stop int) {
	*r = run{digits: r.digits[:0], end: at}
	lineStart := 0
	for at < len(text) {
		c, size := character(text[at:])
		line := len(r.digits) - lineStart
		wraps := line >= minWrap && line%4 == 0 || line == 0 && lineStart > 0 // the second is the LF of a CRLF
		switch {
		case c == '=' && len(r.digits) > 0:
			r.padded = true
		case r.padded:
			return
		case (c == '\n' || c == '\r') && wraps:
			lineStart = len(r.digits)
			at += size
			continue // the run ends before this line end, unless digits follow
		case digit(c) == 0:
			return
		case len(r.digits) == stop:
			r.end = at
			return
		default:
			r.urlAlphabet = r.urlAlphabet || digit(c) != c
			r.digits = append(r.digits, digit(c))
			size += r.takePlain(text[at+size:], stop)
		}
		r.percentEscaped = r.percentEscaped || text[at] == '%'
		at += size
		r.end = at
	}
}

// takePlain adds the digits at the start of text that need no translation, which most
// do, and returns their number.
func (r *run) takePlain(text string, stop int) (n int) {
	text = text[:min(len(text), stop-len(r.digits))]
	for n < len(text) && isStandardDigit[text[n]] {
		n++
	}
	if size := len(r.digits) + n; size > cap(r.digits) && size > sliceSize { // once, and not many times over
		r.digits = slices.Grow(r.digits, len(text))
	}
	r.digits = append(r.digits, text[:n]...)
	return n
}

// nextRun returns the first offset from at where a run of n digits may start, or len(text).
// It looks at the far end first, so it passes over most bytes of other text.
func nextRun(text string, at, n int) int {
	for at+n <= len(text) {
		i := at + n - 1
		for i >= at && mayBeInRun[text[i]] {
			i--
		}
		if i < at {
			return at
		}
		at = i + 1
	}
	return len(text)
}

// character returns the byte at the start of text, which may be escaped, and its size.
func character(text string) (c byte, size int) {
	if text[0] == '%' || text[0] == '\\' || text[0] == '&' {
		if meaning, size := unescape(text); len(meaning) == 1 {
			return meaning[0], size
		}
	}
	return text[0], 1
}

// digit returns c in the standard alphabet, or 0 if it is in neither.
func digit(c byte) byte {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
		return c
	case c == '-':
		return '+'
	case c == '_':
		return '/'
	}
	return 0
}

// replaceEncoded replaces the values inside Base64, up to a number of layers deep.
// It also returns the offset of the first change, or -1.
func (r *Replacer) replaceEncoded(text string, inStyle bool, layers int) (_ string, first int) {
	var out strings.Builder
	var current run
	first, done := -1, 0
	shortest := base64.RawStdEncoding.EncodedLen(r.shortest)
	for at := nextRun(text, 0, shortest); at < len(text); at = nextRun(text, at, shortest) {
		runStart := at
		current.scan(text, at, len(text))
		if len(current.digits) == 0 {
			_, size := character(text[at:]) // whole, or the n of \n would start the next run
			at += size
			continue
		}
		at = current.end
		if r.isLongAndClean(current.digits, layers) {
			continue
		}
		from, decoded := r.replaceInRun(current.digits, inStyle, layers)
		if from < 0 {
			continue
		}
		var before run
		before.scan(text, runStart, from)
		start := before.end
		if first < 0 {
			first = start
		}
		out.WriteString(text[done:start])
		if inStyle {
			out.WriteString(current.encode(decoded, len(current.digits)-from, text[at:]))
		} else {
			out.WriteString(base64.StdEncoding.EncodeToString([]byte(decoded)))
		}
		done = at
	}
	if first < 0 {
		return text, first
	}
	out.WriteString(text[done:])
	return out.String(), first
}

// isLongAndClean searches a long run in slices that overlap, so that it is never decoded
// whole unless it contains a value.
func (r *Replacer) isLongAndClean(digits []byte, layers int) bool {
	const mostDigitsForAByte = 16 // with an escape, in two layers
	overlap := mostDigitsForAByte * r.longest
	step := max(sliceSize, 4*overlap)
	if len(digits) <= step {
		return false
	}
	var data []byte
	for at := 0; at < len(digits); at += step {
		slice := digits[at:min(at+step+overlap, len(digits))]
		// Zeros fill the last group, and give dropDigit its last word.
		whole := len(slice) / 4 * 4
		rest := string(slice[whole:]) + strings.Repeat("A", 28-len(slice)%4)
		data, _ = base64.RawStdEncoding.AppendDecode(data[:0], slice[:whole]) // scan lets only digits in
		data, _ = base64.RawStdEncoding.AppendDecode(data, []byte(rest))
		for range 4 {
			// Nothing keeps the text, and a copy would take a third of the time.
			if _, first := r.replaceData(unsafe.String(&data[0], len(data)), false, layers); first >= 0 {
				return false
			}
			dropDigit(data)
		}
	}
	return true
}

// dropDigit makes decoded bytes what they would be without their first digit, which is
// much faster than to decode them again. They must end in 16 zeros.
func dropDigit(data []byte) {
	for ; len(data) > 8; data = data[8:] {
		binary.BigEndian.PutUint64(data, binary.BigEndian.Uint64(data)<<6|uint64(data[8]>>2))
	}
}

// replaceInRun returns the digit from which a run changes, or -1, and the new bytes
// from there on. A run may start with something else, such as a path, so each of
// the four alignments is tried, and all before the first value stays as it is.
func (r *Replacer) replaceInRun(digits []byte, inStyle bool, layers int) (from int, decoded string) {
	shortest := base64.RawStdEncoding.EncodedLen(r.shortest)
	from = -1
	for skip := 0; skip < 4 && len(digits)-skip >= shortest; skip++ {
		replaced, first := r.replaceDecoded(digits[skip:], inStyle, layers)
		if first < 0 {
			continue
		}
		group := first / 3
		start := skip + group*4
		if from >= 0 {
			// Two encodings are joined, and nothing shows where one ends. Keeping either
			// whole would keep the other's value, so the run is cut off.
			return min(from, start), ""
		}
		from, decoded = start, replaced[group*3:]
	}
	return from, decoded
}

// replaceDecoded returns the bytes of some digits without the values, and the offset
// of the first change, or -1.
func (r *Replacer) replaceDecoded(digits []byte, inStyle bool, layers int) (_ string, first int) {
	if len(digits)%4 == 1 { // one digit is less than a byte
		digits = digits[:len(digits)-1]
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // scan lets only digits in
	return r.replaceData(string(data), inStyle, layers)
}

func (r *Replacer) replaceData(data string, inStyle bool, layers int) (_ string, first int) {
	replaced, first := r.decoded.replace(data)
	if layers == 1 {
		return replaced, first
	}
	replaced, inner := r.replaceEncoded(replaced, inStyle, layers-1)
	if first < 0 || 0 <= inner && inner < first {
		first = inner
	}
	return replaced, first
}

// encode writes data as the last n digits of r were written. after is the text that follows r.
func (r *run) encode(data string, n int, after string) string {
	encoding := base64.StdEncoding
	likeJWT := r.urlAlphabet || strings.HasPrefix(after, ".") && !r.padded
	if likeJWT {
		encoding = base64.URLEncoding
	}
	// With a multiple of four digits there was no padding to see.
	if !r.padded && (likeJWT || n%4 != 0) {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	encoded := encoding.EncodeToString([]byte(data))
	if r.percentEscaped {
		return url.QueryEscape(encoded)
	}
	return encoded
}
