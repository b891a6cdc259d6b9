package verdict

import (
	"regexp"
	"strconv"
	"strings"
)

const holdMark = "HOLD: "

// HoldLine returns the line, without its end, by which a report tells of a hold.
func HoldLine(cause string) string { return holdMark + strings.ReplaceAll(cause, "\n", " ") }

// CutHoldLine returns the cause on a line that HoldLine wrote, or a program in its form.
func CutHoldLine(line string) (cause string, ok bool) {
	cause, ok = strings.CutPrefix(line, holdMark)
	return strings.TrimSpace(cause), ok
}

// laterMark finds the mark behind what a test tool puts first, such as a file and
// a line, but not at the end of a word like THRESHOLD.
var laterMark = regexp.MustCompile(`(?:^|[^A-Z_])(` + holdMark + `.*)`)

// HoldCause returns the cause on the last line of a log that has one, or "".
func HoldCause(log string) (cause string) {
	for _, match := range laterMark.FindAllStringSubmatch(log, -1) {
		cause, _ = CutHoldLine(match[1])
	}
	return cause
}

const suiteLineEnd = ": in the suite that starts here:"

// SuiteLine returns the line that starts the report of a case under go test, with the
// place in a Go file that runs its suite. VS Code shows nothing that comes before such a place.
func SuiteLine(file string, line int) string { return file + ":" + strconv.Itoa(line) + suiteLineEnd }

// IsSuiteLine reports whether SuiteLine made a line, which then says nothing of the case itself.
func IsSuiteLine(line string) bool { return strings.HasSuffix(line, suiteLineEnd) }
