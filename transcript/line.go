package transcript

import (
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

const bom = "\uFEFF"

// trimEnd cuts a stored line's LF or CRLF.
func trimEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

func isMarker(line string) bool {
	return strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --")
}

// needsEscape reports whether an editor, git or the parser could damage a line
// of output, given without its newline.
func needsEscape(line string) bool { return isMarker(line) || escape.Needed(line) }

// encodeName returns a case's or a file's name as a marker spells it.
func encodeName(name string) string {
	if name == "" || name[0] == '"' || name != strings.TrimSpace(name) || needsEscape(name) {
		return strconv.Quote(name)
	}
	return name
}

func decodeName(stored string) (string, error) {
	if strings.HasPrefix(stored, `"`) {
		return strconv.Unquote(stored)
	}
	return stored, nil
}
