package verdict

import "strings"

const holdMark = "HOLD: "

// HoldLine returns the line, without its end, by which a report tells of a hold.
func HoldLine(cause string) string { return holdMark + strings.ReplaceAll(cause, "\n", " ") }

// CutHoldLine returns the cause on a line that HoldLine wrote, or a program in its form.
func CutHoldLine(line string) (cause string, ok bool) {
	cause, ok = strings.CutPrefix(line, holdMark)
	return strings.TrimSpace(cause), ok
}
