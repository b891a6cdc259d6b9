package secret

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
)

// shortestPiece is how many bytes of a value in a row give it away.
const shortestPiece = 8

// MaskScreen returns the rows of a terminal without the values, which a Replacer would
// miss there: a screen wraps a value, cuts it at an edge and scrolls its start away. So
// each piece of it is replaced, also one that goes on in the next row, past blanks and
// the lines of a frame. It takes values and their replacements in turn.
func MaskScreen(text string, pairs ...string) string {
	if len(pairs) == 0 {
		return text
	}
	with := make([]string, len(text)) // for each byte that is part of a value
	for i := 0; i+1 < len(pairs); i += 2 {
		for _, spelling := range screenSpellings(pairs[i]) {
			markPieces(with, text, spelling, pairs[i+1], isLayout)
			markPieces(with, text, spelling, pairs[i+1], func(r rune) bool { return r == '\n' })
		}
	}
	var out strings.Builder
	last := ""
	for i, r := range text {
		if with[i] == "" || r == '\n' {
			out.WriteRune(r)
			last = ""
		} else if with[i] != last {
			out.WriteString(with[i])
			last = with[i]
		}
	}
	return out.String()
}

// screenSpellings returns a value, and what hex and Base64 make of it wherever it stands.
func screenSpellings(value string) []string {
	spellings := []string{value}
	if len(value) < shortestPiece || IsStandIn("", value) {
		return spellings
	}
	inHex := hex.EncodeToString([]byte(value))
	spellings = append(spellings, inHex, strings.ToUpper(inHex))
	for skip := range 3 {
		groups := []byte(value[skip : skip+(len(value)-skip)/3*3])
		spellings = append(spellings, base64.StdEncoding.EncodeToString(groups), base64.URLEncoding.EncodeToString(groups))
	}
	return spellings
}

// isLayout reports whether a program may have put a character between two parts of a text.
func isLayout(r rune) bool {
	const firstOfBoxes, lastOfBlocks = '\u2500', '\u259f'
	return unicode.IsSpace(r) || r == '|' || r >= firstOfBoxes && r <= lastOfBlocks
}

// markPieces marks the bytes of text that are a piece of value, if both lose the characters to skip.
func markPieces(with []string, text, value, replacement string, skip func(rune) bool) {
	tight, _ := without(value, skip)
	length := min(len(tight), shortestPiece)
	if IsStandIn("", value) { // it is no secret, and its parts are ordinary words
		length = len(tight)
	}
	if length < minEncoded {
		return
	}
	pieces := map[string]bool{}
	for i := 0; i+length <= len(tight); i++ {
		pieces[tight[i:i+length]] = true
	}
	shown, at := without(text, skip)
	for i := 0; i+length <= len(shown); i++ {
		if !pieces[shown[i:i+length]] {
			continue
		}
		for _, start := range at[i : i+length] {
			with[start] = replacement
		}
	}
}

// without returns text without some characters, and for each byte that is left where its character starts.
func without(text string, skip func(rune) bool) (rest string, at []int) {
	var kept strings.Builder
	for i, r := range text {
		if skip(r) {
			continue
		}
		n, _ := kept.WriteRune(r)
		for range n {
			at = append(at, i)
		}
	}
	return kept.String(), at
}
