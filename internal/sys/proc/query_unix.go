//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// fixedAnswers are those of a terminal that keeps no screen, by the query without its
// ESC. It is a VT220 with colours, white on black, whose cursor is at the top left.
var fixedAnswers = map[string]string{
	"[5n": "[0n", "[6n": "[1;1R", "[?6n": "[?1;1R",
	"[c": "[?62;1;6;22c", "[0c": "[?62;1;6;22c",
	"[>c": "[>1;10;0c", "[>0c": "[>1;10;0c",
	"[=c": "P!|00000000\x1b\\", "[=0c": "P!|00000000\x1b\\",
	"]10;?": "]10;rgb:ffff/ffff/ffff", "]11;?": "]11;rgb:0000/0000/0000", "]12;?": "]12;rgb:ffff/ffff/ffff",
}

var (
	query = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(\[(?:[56]n|\?6n|[>=]?0?c))|\x1b(\](?:1[012]|4;(\d{1,3}));\?)(\a|\x1b\\)`)
	})
	// queryStart matches an end of the output that may be the start of a query.
	queryStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(\[[?>=]?[056]?|\][\d;]{0,6}(\?\x1b?)?)?\z`)
	})
)

// longestQuery is the length of one for a colour of the palette.
const longestQuery = len("\x1b]4;255;?\x1b\\")

// queries takes the queries out of a program's output, wherever that is cut.
type queries struct {
	late []byte // what may be the start of one, and is not yet passed on
}

// answer returns output without its queries, and the answers to them.
func (q *queries) answer(output []byte) (text, answers []byte) {
	text, q.late = slices.Concat(q.late, output), nil
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text, nil
	}
	text = query().ReplaceAllFunc(text, func(asked []byte) []byte {
		answers = append(answers, answerTo(query().FindStringSubmatch(string(asked)))...)
		return nil
	})
	start := queryStart().Find(text[max(len(text)-longestQuery, 0):])
	q.late = bytes.Clone(start)
	return text[:len(text)-len(start)], answers
}

// answerTo takes the groups of query. A colour's answer ends as its query does.
func answerTo(groups []string) string {
	sequence, colour, index, end := groups[1], groups[2], groups[3], groups[4]
	if index == "" {
		return "\x1b" + fixedAnswers[sequence+colour] + end
	}
	n, _ := strconv.Atoi(index) // it is digits
	r, g, b := palette(min(n, 255))
	return fmt.Sprintf("\x1b]4;%d;rgb:%04x/%04x/%04x%s", n, r*0x101, g*0x101, b*0x101, end)
}

// palette returns one of the usual 256 colours: 16 named ones, a cube of 6 levels, and 24 greys.
func palette(n int) (r, g, b int) {
	switch {
	case n == 7:
		return 0xc0, 0xc0, 0xc0
	case n == 8:
		return 0x80, 0x80, 0x80
	case n < 16:
		level := 0x80 + n/8*0x7f
		return n & 1 * level, n >> 1 & 1 * level, n >> 2 & 1 * level
	case n < 232:
		levels, i := [6]int{0, 0x5f, 0x87, 0xaf, 0xd7, 0xff}, n-16
		return levels[i/36], levels[i/6%6], levels[i%6]
	}
	grey := 8 + (n-232)*10
	return grey, grey, grey
}
