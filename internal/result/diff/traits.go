package diff

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A new JSON member that has another string in each place is seldom arbitrary: the strings follow
// from a member beside them, or look alike. So the one that does not can be told from the others.

// A Trait is something that a string may have in common with others.
type Trait struct {
	Rank Rank
	Text string // completes "most are", as in "Name in lower case"
}

// A Rank says how much a Trait leaves open. The lower it is, the less.
type Rank uint8

// The ranks.
const (
	Derived Rank = iota // another member determines the string
	Ordered             // it starts with the letters of another member
	Related             // it has the letters of another member, or some of them
	Sized               // it has that length and form
	Formed              // it has that form
	Ranks               // their number
)

// Traits is a list of them, spelled so that it can be compared.
type Traits string

// All yields each Trait.
func (t Traits) All() iter.Seq[Trait] {
	return func(yield func(Trait) bool) {
		for line := range strings.Lines(string(t)) {
			if !yield(Trait{Rank(line[0] - '0'), line[1 : len(line)-1]}) {
				return
			}
		}
	}
}

// Has reports whether the list contains a Trait with that text.
func (t Traits) Has(text string) bool {
	for trait := range t.All() {
		if trait.Text == text {
			return true
		}
	}
	return false
}

func (t Traits) with(rank Rank, text string) Traits {
	if t.Has(text) { // an object may have a name twice
		return t
	}
	return t + Traits(fmt.Sprintf("%d%s\n", rank, text))
}

// minSized is the length from which it says something that strings are equally long, as digests are.
const minSized = 8

// traitsOf returns those of a member's string.
func traitsOf(m *member) (all Traits) {
	letters := lettersOf(m.value)
	for _, other := range m.neighbours() {
		if other == m || other.value == "" {
			continue
		}
		if before, after, found := strings.Cut(m.value, other.value); found {
			all = all.with(Derived, wrapped(before, other.name, after))
		}
		if m.value == strings.ToLower(other.value) {
			all = all.with(Derived, other.name+" in lower case")
		}
		if m.value == strings.ToUpper(other.value) {
			all = all.with(Derived, other.name+" in upper case")
		}
		its := lettersOf(other.value)
		if letters == its {
			for _, style := range stylesOf(other.value, m.value) {
				all = all.with(Derived, other.name+" written in "+style)
			}
		}
		isEqual := m.value == other.value // a name such as * has no letters
		leads := its != "" && strings.HasPrefix(letters, its)
		if leads || isEqual {
			all = all.with(Ordered, "led by "+other.name)
		}
		overlaps := letters != "" && its != "" && (strings.Contains(letters, its) || strings.Contains(its, letters))
		if overlaps || isEqual {
			all = all.with(Related, "like "+other.name)
		}
	}
	form := "of the form " + strconv.Quote(formOf(m.value))
	if n := width(m.value); n >= minSized {
		all = all.with(Sized, fmt.Sprintf("%d characters %s", n, form))
	}
	return all.with(Formed, form)
}

// wrapped spells that a text has something before it and after it, or nothing.
func wrapped(before, name, after string) string {
	if before == "" && after == "" {
		return "equal to " + name
	}
	if before != "" {
		name = strconv.Quote(before) + " + " + name
	}
	if after != "" {
		name += " + " + strconv.Quote(after)
	}
	return name
}

// lettersOf returns what all spellings of a name share, such as userId and USER_ID.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// formOf returns text with an x for each word.
func formOf(text string) string {
	var form strings.Builder
	inWord := false
	for _, r := range text {
		switch {
		case !isWordPart(r):
			form.WriteRune(r)
		case !inWord:
			form.WriteByte('x')
		}
		inWord = isWordPart(r)
	}
	return form.String()
}

// respelling returns how the words now follow from those that they replace, or "" if they do not.
func respelling(old, now string) string {
	// 1. That 1 becomes 10 and 2 becomes 20 is no matter of spelling.
	if !strings.ContainsFunc(old, unicode.IsLetter) {
		return ""
	}
	// 2. The old words determine the new ones.
	if now == strings.ToLower(old) {
		return "TEXT in lower case"
	}
	if now == strings.ToUpper(old) {
		return "TEXT in upper case"
	}
	if before, after, found := strings.Cut(now, old); found {
		return wrapped(before, "TEXT", after)
	}
	// 3. Only the style of a name differs, as between userId and user_id.
	if !strings.EqualFold(strings.ReplaceAll(old, "_", ""), strings.ReplaceAll(now, "_", "")) {
		return ""
	}
	if styles := stylesOf(old, now); len(styles) > 0 {
		return "TEXT in " + styles[0]
	}
	return ""
}

// stylesOf names each way of joining the words of old that gives now. Underscores around them stay.
func stylesOf(old, now string) (styles []string) {
	words := wordsOf(old)
	if len(words) == 0 {
		return nil
	}
	titled := make([]string, len(words))
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		titled[i] = string(unicode.ToUpper(first)) + word[size:]
	}
	before, after, _ := strings.Cut(old, strings.Trim(old, "_"))
	for _, style := range []struct{ name, text string }{
		{"snake_case", strings.Join(words, "_")},
		{"SNAKE_CASE", strings.ToUpper(strings.Join(words, "_"))},
		{"kebab-case", strings.Join(words, "-")},
		{"CamelCase", strings.Join(titled, "")},
		{"camelCase", words[0] + strings.Join(titled[1:], "")},
	} {
		if now == before+style.text+after {
			styles = append(styles, style.name)
		}
	}
	return styles
}

// wordsOf returns those of a name in lower case, such as new, http and server for newHTTPServer.
func wordsOf(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		startsCapitals := i > 0 && !unicode.IsUpper(runes[i-1])
		endsCapitals := i+1 < len(runes) && unicode.IsLower(runes[i+1])
		if unicode.IsUpper(r) && (startsCapitals || endsCapitals) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
