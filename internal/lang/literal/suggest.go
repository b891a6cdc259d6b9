package literal

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that word is most likely a slip for, or "".
func Nearest(word string, known []string) string {
	best, least := "", len(word)/3+2
	for _, k := range known {
		if len(word) > 2*len(k)+2 {
			continue // too far, and costly to measure
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(k)); d < least {
			best, least = k, d
		}
	}
	return best
}

// Hint suggests a known name. One letter is as near to any other, and gets none.
func Hint(word string, known []string) string {
	if near := Nearest(word, known); near != "" && near != word && len(word) > 1 {
		return ": did you mean `" + near + "`?"
	}
	return ""
}
