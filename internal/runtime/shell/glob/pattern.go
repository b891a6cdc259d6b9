// Package glob matches bash's patterns against text and against files. In a pattern a
// backslash quotes the next character. An error names a form that the shell must refuse.
package glob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Options are the shell's options of these names.
type Options struct{ ExtGlob, NoCaseGlob, DotGlob, GlobStar bool }

// A Pattern is a sequence of elements.
type Pattern []element

// An element is one character, a star, or a group such as @(a|b).
type element struct {
	literal string          // the character, if it stands for itself
	accepts func(rune) bool // for any other single character
	star    bool
	group   byte // the character before the parenthesis
	choices []Pattern
}

// Quote returns a pattern that matches only text.
func Quote(text string) string {
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`\*?[]!^-+@()|#%:`, text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}

// Compile reads a pattern.
func Compile(text string, opts Options) (Pattern, error) {
	var p Pattern
	for text != "" {
		next, rest, err := readElement(text, opts)
		if err != nil {
			return nil, err
		}
		if next.group != 0 && slices.ContainsFunc(p, func(e element) bool { return e.star }) {
			return nil, errors.New("a pattern with a group after `*`") // bash misses some of its matches
		}
		p, text = append(p, next), rest
	}
	return p, nil
}

func readElement(text string, opts Options) (_ element, rest string, _ error) {
	switch first := text[0]; {
	case opts.ExtGlob && strings.IndexByte("?*+@!", first) >= 0 && strings.HasPrefix(text[1:], "("):
		return readGroup(text, opts)
	case first == '*':
		return element{star: true}, text[1:], nil
	case first == '?':
		return element{accepts: func(rune) bool { return true }}, text[1:], nil
	case first == '[' && closesSet(text):
		return readSet(text[1:], opts)
	case text == `\`:
		return element{}, "", errors.New("a pattern that ends in a backslash")
	}
	text = strings.TrimPrefix(text, `\`)
	_, size := utf8.DecodeRuneInString(text)
	return element{literal: text[:size]}, text[size:], nil
}

func readGroup(text string, opts Options) (_ element, rest string, _ error) {
	inside, rest, closed := strings.Cut(text[2:], ")")
	if !closed || strings.ContainsAny(inside, `(\`) {
		return element{}, "", fmt.Errorf("the pattern `%s`", text)
	}
	e := element{group: text[0]}
	for choice := range strings.SplitSeq(inside, "|") {
		p, err := Compile(choice, opts)
		if err != nil || choice == "" || strings.Count(choice, "[") != strings.Count(choice, "]") {
			return element{}, "", fmt.Errorf("the pattern `%s`", text)
		}
		e.choices = append(e.choices, p)
	}
	return e, rest, nil
}

// closesSet reports whether the [ at the start of text has its ]. One that comes first is a member.
func closesSet(text string) bool {
	start := 1
	if strings.IndexAny(text[1:], "!^") == 0 {
		start++
	}
	for i := start; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == ']' && i > start {
			return true
		}
	}
	return false
}

var classes = map[string]func(rune) bool{
	"alpha": unicode.IsLetter, "upper": unicode.IsUpper, "lower": unicode.IsLower, "cntrl": unicode.IsControl,
	"digit":  isDigit,
	"alnum":  func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) },
	"xdigit": func(r rune) bool { return strings.ContainsRune("0123456789abcdefABCDEF", r) },
	"space":  func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) },
	"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
	"punct":  func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) },
	"print":  unicode.IsGraphic,
	"graph":  func(r rune) bool { return unicode.IsGraphic(r) && r != ' ' },
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// readSet reads what follows a [.
func readSet(text string, opts Options) (_ element, rest string, _ error) {
	refusal := fmt.Errorf("the pattern `[%s`", text)
	negated := text[0] == '!' || text[0] == '^'
	if negated {
		text = text[1:]
	}
	var members []func(rune) bool
	for len(members) == 0 || !strings.HasPrefix(text, "]") {
		if text == "" || strings.HasPrefix(text, "[=") || strings.HasPrefix(text, "[.") {
			return element{}, "", refusal
		}
		if class, isClass := strings.CutPrefix(text, "[:"); isClass {
			class, text, _ = strings.Cut(class, ":]")
			if classes[class] == nil {
				return element{}, "", refusal
			}
			members = append(members, classes[class])
			continue
		}
		var low, high rune
		low, text = readMember(text)
		high = low
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			if text[1] == '[' {
				return element{}, "", refusal
			}
			high, text = readMember(text[1:])
		}
		low, high = opts.fold(low), opts.fold(high)
		members = append(members, func(r rune) bool { return low <= opts.fold(r) && opts.fold(r) <= high })
	}
	accepts := func(r rune) bool {
		return negated != slices.ContainsFunc(members, func(has func(rune) bool) bool { return has(r) })
	}
	return element{accepts: accepts}, text[1:], nil
}

func readMember(text string) (member rune, rest string) {
	text = strings.TrimPrefix(text, `\`)
	member, size := utf8.DecodeRuneInString(text)
	return member, text[size:]
}

func (o Options) fold(r rune) rune {
	if o.NoCaseGlob {
		return unicode.ToLower(r)
	}
	return r
}

// Literal returns the one text that p matches, if it has no wildcard.
func (p Pattern) Literal() (string, bool) {
	var text strings.Builder
	for _, e := range p {
		if e.literal == "" {
			return "", false
		}
		text.WriteString(e.literal)
	}
	return text.String(), true
}

// Matches reports whether p matches the whole of text.
func (p Pattern) Matches(text string) bool { return slices.Contains(p.Prefixes(text), len(text)) }

// Prefixes returns the lengths of the prefixes of text that p matches, shortest first.
func (p Pattern) Prefixes(text string) []int { return p.advance(text, []int{0}, false) }

// advance returns where in text p can end if it starts at one of some places. Both are in order.
func (p Pattern) advance(text string, places []int, anyCase bool) []int {
	for _, e := range p {
		if len(places) == 0 {
			break
		}
		places = e.advance(text, places, anyCase)
	}
	return places
}

func (e element) advance(text string, places []int, anyCase bool) (ends []int) {
	if e.star {
		return Boundaries(text, places[0])
	}
	for _, at := range places {
		if e.group != 0 {
			ends = append(ends, e.advanceGroup(text, at, anyCase)...)
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		same := text[at:at+size] == e.literal || anyCase && strings.EqualFold(text[at:at+size], e.literal)
		if size > 0 && (same || e.accepts != nil && e.accepts(r)) {
			ends = append(ends, at+size)
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func (e element) advanceGroup(text string, at int, anyCase bool) (ends []int) {
	reached := map[int]bool{}
	for starts := []int{at}; len(starts) > 0; starts = starts[1:] {
		for _, choice := range e.choices {
			for _, end := range choice.advance(text, starts[:1], anyCase) {
				if repeats := e.group == '*' || e.group == '+'; repeats && !reached[end] {
					starts = append(starts, end)
				}
				reached[end] = true
			}
		}
	}
	reached[at] = reached[at] || e.group == '*' || e.group == '?'
	return slices.DeleteFunc(Boundaries(text, at), func(end int) bool { return reached[end] == (e.group == '!') })
}

// Boundaries returns the places from start on at which a character starts or the text ends.
func Boundaries(text string, start int) (places []int) {
	for i := range text[start:] {
		places = append(places, start+i)
	}
	return append(places, len(text))
}

// ReplacesAsInBash reports whether bash finds p's matches in ${name/p/text}. It has rules of its own for
// a group, which can match nothing, and it takes a last star for a wildcard even if it is quoted.
func (p Pattern) ReplacesAsInBash() bool {
	if len(p) > 0 && p[0].star && p[len(p)-1].literal == "*" {
		return false
	}
	return !slices.ContainsFunc(p, func(e element) bool { return e.group != 0 && e.group != '+' && e.group != '@' })
}
