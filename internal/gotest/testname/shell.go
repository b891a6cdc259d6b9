package testname

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./=:,+@-]+$`)

// Command returns a command line that gives these words when it is pasted into
// a shell: a POSIX one, or on Windows PowerShell.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = QuotePOSIX(word)
		// PowerShell cuts a flag such as -test.v at its dot.
		dottedFlag := strings.HasPrefix(word, "-") && strings.Contains(word, ".")
		if runtime.GOOS == "windows" && (dottedFlag || !plainWord.MatchString(word)) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// QuotePOSIX returns words as a POSIX shell must be given them.
func QuotePOSIX(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
