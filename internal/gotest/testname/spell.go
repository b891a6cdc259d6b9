// Package testname spells and selects test names the way go test does, and
// writes the commands that rerun one.
package testname

import (
	"strconv"
	"strings"
	"unicode"
)

// Spell returns name as go test prints and matches it: white space becomes _,
// and what cannot be printed is escaped.
func Spell(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return name
	}
	var b strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			b.WriteByte('_')
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
