package script

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

// A rewritten script is the copy that testscript runs.
type rewritten struct {
	text    []byte
	numbers []int // for each of its lines, the number of the script's own
}

func (s *source) rewrite() rewritten {
	var r rewritten
	add := func(number int, parts ...string) {
		for _, part := range parts {
			r.text = append(r.text, part...)
		}
		r.text, r.numbers = append(r.text, '\n'), append(r.numbers, number)
	}
	for _, l := range s.lines {
		if l.name == "" && !slices.Contains([]string{"cmp", "skip", "stop", "wait"}, l.command) {
			add(l.number, l.text)
			continue
		}
		add(l.number, l.text[:l.offset], beforeCommand, " ", strconv.Itoa(l.number), " ", l.text[l.offset:])
		add(l.number, "[", originalCondition, "] ", l.text[l.offset:])
		add(l.number, afterCommand)
	}
	add(len(s.lines), endCommand)
	// The comment is one byte longer than the text if its last newline was missing.
	r.text = append(r.text, s.body[min(len(s.archive.Comment), len(s.body)):]...)
	return r
}

var addedText = regexp.MustCompile(beforeCommand + ` \d+ |> \[` + originalCondition + `\] .*\n|> (` + afterCommand + `|` + endCommand + `)\n`)

// restore returns a log of the copy at copyPath as it would be for the script at path.
func (r *rewritten) restore(log, copyPath, path string) string {
	parts := strings.Split(addedText.ReplaceAllLiteralString(log, ""), copyPath+":")
	for i, part := range parts[1:] {
		digits, rest, _ := strings.Cut(part, ":")
		if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= len(r.numbers) {
			parts[i+1] = fmt.Sprintf("%d:%s", r.numbers[n-1], rest)
		}
	}
	return strings.Join(parts, path+":")
}
