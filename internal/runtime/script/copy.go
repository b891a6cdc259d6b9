package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/format/script"
)

// testscript shows no exit status, and its built-in commands cannot be replaced.
// So it runs a copy of the script, in which a line such as
//
//	[linux] ! exec tool $WORK &
//
// has become three:
//
//	[linux] trigate:before 7 ! exec tool $WORK &
//	[trigate:original] ! exec tool $WORK &
//	trigate:after
//
// The first shows us the expanded words, if the conditions are met. We then either
// run the command, or let the condition of the second be true so that testscript
// does. The third lets us see what came of that. The log is put right afterwards.
const (
	beforeCommand     = "trigate:before"
	originalCondition = "trigate:original"
	afterCommand      = "trigate:after"
	endCommand        = "trigate:end" // the copy's last line
)

// A scriptCopy is what testscript runs.
type scriptCopy struct {
	text    []byte
	numbers []int // for each of its lines, the number of the script's own
}

// copyOf returns the copy of a script.
func copyOf(s *script.Source) scriptCopy {
	var r scriptCopy
	add := func(number int, parts ...string) {
		for _, part := range parts {
			r.text = append(r.text, part...)
		}
		r.text, r.numbers = append(r.text, '\n'), append(r.numbers, number)
	}
	for _, l := range s.Lines {
		if l.Command == "" {
			add(l.Number, l.Text)
			continue
		}
		add(l.Number, l.Text[:l.Offset], beforeCommand, " ", strconv.Itoa(l.Number), " ", l.Text[l.Offset:])
		add(l.Number, "[", originalCondition, "] ", l.Text[l.Offset:])
		add(l.Number, afterCommand)
	}
	add(len(s.Lines), endCommand)
	r.text = append(r.text, s.Sections()...)
	return r
}

var addedText = regexp.MustCompile(beforeCommand + ` \d+ |> \[` + originalCondition + `\] .*\n` +
	`|> (` + afterCommand + `|` + endCommand + `)\n`)

// restore returns a log of the copy at copyPath as it would be for the script at path.
func (r *scriptCopy) restore(log, copyPath, path string) string {
	parts := strings.Split(addedText.ReplaceAllLiteralString(log, ""), copyPath+":")
	for i, part := range parts[1:] {
		digits, rest, _ := strings.Cut(part, ":")
		if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= len(r.numbers) {
			parts[i+1] = fmt.Sprintf("%d:%s", r.numbers[n-1], rest)
		}
	}
	return strings.Join(parts, path+":")
}
