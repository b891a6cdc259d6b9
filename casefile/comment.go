package casefile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/literal"
)

const (
	searchedLines = 50
	firstKey      = `(\w+(\[\])*[ \t]+)?(\w+|"\w+")[ \t]*=`
)

// What follows the #{ tells a header from a Vim fold or a Clojure set.
var (
	ledStart = regexp.MustCompile(`^[ \t]*([/#;%-]+)[ \t]*#\{[ \t]*(\r?$|# |` + firstKey + `)`)
	// In a language whose comments start with #, the #{ may be its own leader.
	bareStart = regexp.MustCompile(`^[ \t]*#\{[\s#]*` + firstKey)
)

// commentHeader finds a header in the line comments of another language.
func commentHeader(src []byte) (*literal.Value, error) {
	rest := bytes.TrimPrefix(src, []byte(literal.BOM))
	for skipped := 0; skipped < searchedLines && len(rest) > 0; skipped++ {
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		if bytes.Contains(line, []byte("#{")) {
			if m := ledStart.FindSubmatch(line); m != nil {
				return parseComment(rest, string(m[1]), skipped)
			}
			if bareStart.Match(rest) {
				return parseComment(rest, "#", skipped)
			}
		}
		rest = after
	}
	return nil, nil //nolint:nilnil // no header is no fault
}

// parseComment parses the comment that starts src, with its leaders cut off,
// and moves every position back to where it is in the file.
func parseComment(src []byte, leader string, skipped int) (*literal.Value, error) {
	var text strings.Builder
	var margins []int32
	for line := range bytes.Lines(src) {
		body, led := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte(leader))
		if margins == nil {
			before, _, _ := bytes.Cut(line, []byte("#{"))
			body = line[len(before):]
		} else if !led {
			break
		}
		body = bytes.TrimLeft(body, " \t")
		margins = append(margins, int32(utf8.RuneCount(line[:len(line)-len(body)])))
		if text.Write(body); text.Len() > literal.MaxSource {
			return nil, literal.Pos{Line: int32(skipped + 1), Col: 1}.Errorf(
				"the header's comment is larger than the limit of %d MiB", literal.MaxSource>>20)
		}
	}
	move := func(p *literal.Pos) {
		if int(p.Line) <= len(margins) {
			p.Col += margins[p.Line-1]
		}
		p.Line += int32(skipped)
	}
	header, err := literal.NewScanner(text.String()).Header()
	var e *literal.Error
	if errors.As(err, &e) {
		move(&e.Pos)
		if strings.Contains(e.Msg, "never closed") {
			e.Msg += ", and start each line of the header with `" + leader + "`"
		}
		return nil, e
	}
	moveAll(header, move)
	return header, nil
}

func moveAll(v *literal.Value, move func(*literal.Pos)) {
	move(&v.Pos)
	for i := range v.Fields {
		move(&v.Fields[i].Pos)
		moveAll(&v.Fields[i].Value, move)
	}
}
