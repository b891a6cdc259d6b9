// Package secret decides what a secret is, and keeps it out of text.
//
//   - [Names] says which names credentials have, and finds their values in any text.
//   - A [Replacer] finds known values however a program has encoded them: as they are, with
//     the escapes of URLs, JSON, Go, HTML or a shell, in hex or UTF-16, and inside Base64.
//   - A [Mask] takes the secrets of a case out of what people read.
//   - A stand-in takes the place of a secret in what a program reads.
package secret

import (
	"encoding/hex"
	"strings"
)

// minEncoded is the length below which a value is not looked for in hex and
// Base64, where ordinary words and numbers would decode to it by chance.
const minEncoded = 4

// A Replacer replaces values. The zero value has none. It is safe for concurrent use
// while nothing is added.
type Replacer struct {
	plain   matcher
	decoded matcher // the values that are looked for inside Base64

	shortest, longest int // of those
}

// NewReplacer takes values and their replacements in turn, as Add does.
func NewReplacer(pairs ...string) *Replacer {
	r := new(Replacer)
	for i := 0; i < len(pairs); i += 2 {
		r.Add(pairs[i], pairs[i+1])
	}
	return r
}

// Add has a value replaced wherever it stands. Where two values start at one place the
// longer wins, and then the earlier. An empty value is ignored.
func (r *Replacer) Add(value, with string) { r.add(value, rule{with: with}) }

// AddWord is Add for a value that was only guessed to be a secret. Unless it is too long
// and random to be there by chance, it is left alone inside a longer word.
func (r *Replacer) AddWord(value, with string) {
	const unmistakable = 16
	r.add(value, rule{with: with, asWord: len(value) < unmistakable || !LooksRandom(value)})
}

func (r *Replacer) add(value string, how rule) {
	if value == "" {
		return
	}
	r.plain.add(value, how)
	if len(value) < minEncoded {
		return
	}
	r.decoded.add(value, how)
	r.noteLength(len(value))
	for _, spell := range []func(string) string{wide, inHex, inUpperHex} {
		r.plain.add(spell(value), rule{with: spell(how.with)})
	}
}

// minFragment is the shortest piece of a secret that is taken to give some of it away.
const minFragment = 8

// addFragments has every piece of value replaced that has minFragment bytes or more, and
// goes past its first so many.
func (r *Replacer) addFragments(value, with string, harmless int) {
	for i := 0; i+minFragment <= len(value); i++ {
		how := rule{with: with, least: max(minFragment, harmless-i+1)}
		r.plain.add(value[i:], how)
		r.decoded.add(value[i:], how)
		r.noteLength(minFragment)
	}
	for _, spelled := range []string{inHex(value), inUpperHex(value)} {
		for i := 0; i+2*minFragment <= len(spelled); i += 2 {
			r.plain.add(spelled[i:], rule{with: with, least: 2 * minFragment})
		}
	}
}

func (r *Replacer) noteLength(n int) {
	if r.shortest == 0 || n < r.shortest {
		r.shortest = n
	}
	r.longest = max(r.longest, n)
}

// wide spells ASCII in UTF-16. Without the outer zero, it fits both byte orders.
func wide(text string) string       { return strings.Join(strings.Split(text, ""), "\x00") }
func inHex(text string) string      { return hex.EncodeToString([]byte(text)) }
func inUpperHex(text string) string { return strings.ToUpper(inHex(text)) }

// Replace returns text without the values. Base64 that contains one is encoded again
// in the standard form, so the result does not depend on what the value was.
func (r *Replacer) Replace(text string) string { return r.replace(text, false) }

// ReplaceInStyle is Replace for text that a program will read: Base64 keeps its
// alphabet, padding and escapes, as far as they can be seen.
func (r *Replacer) ReplaceInStyle(text string) string { return r.replace(text, true) }

// ReplaceWrittenOut is Replace without the search inside Base64.
func (r *Replacer) ReplaceWrittenOut(text string) string {
	text, _ = r.plain.replace(text)
	return text
}

func (r *Replacer) replace(text string, inStyle bool) string {
	text, _ = r.plain.replace(text)
	if r.shortest > 0 {
		text, _ = r.replaceEncoded(text, inStyle, maxLayers)
	}
	return text
}
