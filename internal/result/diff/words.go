package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A WordEdit is one edit, told so that it is equal wherever it is made.
type WordEdit struct {
	Kind     Kind
	Old, New string

	// Traits are those of the string of a JSON member that it adds or removes. They tell
	// edits apart only until all cases are known, and then give way to Unlike.
	Traits Traits
	// Unlike is the text of a Trait that nearly all strings of that member have, but not this one.
	Unlike string
}

// A Kind says what the texts of a WordEdit stand for.
type Kind uint8

// The kinds.
const (
	Replaced  Kind = iota // words; either side may be empty
	WholeLine             // a line on one side alone, without its layout
	Reordered             // a line has the same numbers as before, in another order; there are no texts
	Shifted               // the number of the JSON member Old has changed by New, such as +1
	Indented              // a line has "more", "less" or "other" indentation, as New says
	Status                // an exit status, which no text gives
	Comma                 // JSON has a "missing" or a "stray" comma, as New says
	Respelled             // words are replaced by what New says of them, such as "TEXT in lower case"
)

// Compare orders edits by their kinds and texts.
func (e WordEdit) Compare(other WordEdit) int {
	return cmp.Or(cmp.Compare(e.Kind, other.Kind), cmp.Compare(e.Old, other.Old), cmp.Compare(e.New, other.New),
		cmp.Compare(e.Traits, other.Traits), cmp.Compare(e.Unlike, other.Unlike))
}

// textMember matches a JSON member whose value is a string. An empty one is left out, as it is often a mistake.
var textMember = regexp.MustCompile(`^("(?:[^"\\]|\\.)*" ?: ?)"(?:[^"\\]|\\.)+"(\r?\n)?$`)

// Plain returns the edit with its kind and its texts alone.
func (e WordEdit) Plain() WordEdit { return WordEdit{Kind: e.Kind, Old: e.Old, New: e.New} }

// AnyText returns the edit with TEXT for the string of the JSON member that it adds or
// removes, or for the words that it respells. Any other edit is returned as it is.
func (e WordEdit) AnyText() WordEdit {
	if e.Old == "" || e.New == "" {
		const anyText = "${1}TEXT${2}"
		e.Old, e.New = textMember.ReplaceAllString(e.Old, anyText), textMember.ReplaceAllString(e.New, anyText)
		return e.Plain()
	}
	if e.Kind != Replaced {
		return e
	}
	if how := respelling(e.Old, e.New); how != "" {
		return WordEdit{Kind: Respelled, New: how}
	}
	return e
}

// eachWithTraits is eachEdit, with the Traits of each edit that has any.
func eachWithTraits(before, after string, found func(WordEdit, *change)) {
	old, now := members{text: before}, members{text: after}
	eachEdit(before, after, func(e WordEdit, c *change) {
		if e.Old == "" && textMember.MatchString(e.New) {
			e.Traits = now.take(c.newLine, e.New)
		}
		if e.New == "" && textMember.MatchString(e.Old) {
			e.Traits = old.take(c.oldLine, e.Old)
		}
		found(e, c)
	})
}

// maxWords bounds the words of a line that are compared one by one. More count as one edit.
const maxWords = 5000

// Words returns the distinct edits that turn before into after, those that are made least
// often first. Texts that differ have at least one. It reads all of both, so that no edit
// hides past what a report shows.
func Words(before, after string) (all []WordEdit) {
	times := map[WordEdit]int{}
	eachWithTraits(before, after, func(e WordEdit, _ *change) {
		if times[e] == 0 {
			all = append(all, e)
		}
		times[e]++
	})
	slices.SortFunc(all, func(a, b WordEdit) int { return cmp.Or(cmp.Compare(times[a], times[b]), a.Compare(b)) })
	return all
}

// Locate returns the first line that has the edit: its side, and its number there from 1.
// If there is none, the number is 0.
func Locate(before, after string, sought WordEdit) (side Op, number int) {
	eachWithTraits(before, after, func(e WordEdit, c *change) {
		if number > 0 || !sought.standsFor(e) {
			return
		}
		side, number = Added, c.newLine
		if c.new == nil {
			side, number = Removed, c.oldLine
		}
	})
	return side, number
}

// standsFor reports whether an edit of a group is one that was found in a text.
func (e WordEdit) standsFor(found WordEdit) bool {
	hasTexts := e.Plain() == found.Plain() || e.Plain() == found.AnyText()
	return hasTexts && !found.Traits.Has(e.Unlike)
}

// wordEdits finds the edits of a line that both sides have, and the paddings that have changed.
func (c *change) wordEdits() {
	a, b := c.old.words(), c.new.words()
	if undoReordering(a, b) {
		c.edits = append(c.edits, WordEdit{Kind: Reordered})
	}
	plainA, plainB := unpadded(a), unpadded(b)
	all := phrases(plainA, plainB)
	for _, e := range all {
		c.edits = append(c.edits, told(plainA, plainB, e))
	}
	c.findPaddings(a, b, all)
}

// told returns an edit of a's words as it is told.
func told(a, b []string, e edit) WordEdit {
	removed, added := strings.Join(a[e.Start:e.End], ""), strings.Join(b[e.ReplStart:e.ReplEnd], "")
	if removed == "" {
		return WordEdit{New: inserted(b, e.ReplStart, e.ReplEnd)}
	}
	if added == "" {
		return WordEdit{Old: inserted(a, e.Start, e.End)}
	}
	// Positions and counts differ from case to case, and an edit tends to move all by as much.
	was, errWas := strconv.ParseInt(removed, 10, 32)
	now, errNow := strconv.ParseInt(added, 10, 32)
	isWhole := errWas == nil && errNow == nil && was != now && (e.End == len(a) || a[e.End] != ".")
	if name := memberBefore(a, e.Start); isWhole && name != "" {
		return WordEdit{Kind: Shifted, Old: name, New: fmt.Sprintf("%+d", now-was)}
	}
	return WordEdit{Old: removed, New: added}
}

// memberBefore returns the name of the JSON member whose value starts at words[i], or "".
func memberBefore(words []string, i int) string {
	if i > 0 && words[i-1] == " " {
		i--
	}
	if i < 4 || words[i-4] != `"` || words[i-2] != `"` || words[i-1] != ":" {
		return ""
	}
	return words[i-3]
}

// inserted returns words[start:end], which one side lacks, without the separator or the
// blank that parts them from their neighbours.
func inserted(words []string, start, end int) string {
	// Where the words around them repeat theirs, they could as well be taken to start elsewhere.
	from, to := start, end
	for from > max(start-maxSlide, 0) && words[from-1] == words[to-1] {
		from, to = from-1, to-1
	}
	whole := strings.Join(words[start:end], "")
	for {
		text := strings.Trim(strings.Join(words[from:to], ""), " ")
		if len(text) > 1 && isSeparator(text[:1]) {
			return anyNumber(strings.Trim(text[1:], " "))
		}
		if last := len(text) - 1; last > 0 && isSeparator(text[last:]) {
			return anyNumber(strings.Trim(text[:last], " "))
		}
		if to == len(words) || words[from] != words[to] || from > start+maxSlide {
			return cmp.Or(strings.Trim(whole, " "), whole)
		}
		from, to = from+1, to+1
	}
}

// maxSlide bounds how many words away from an insertion its separator is sought.
const maxSlide = 8

// anyNumber writes N for the number of a JSON member that is all of text, since a member
// that comes or goes has another in each case. A 0 stays, as it is often a mistake.
func anyNumber(text string) string {
	member := strings.TrimRight(text, "0123456789")
	isMember := strings.HasPrefix(member, `"`) && strings.HasSuffix(strings.TrimRight(member, " -"), `":`)
	if number := text[len(member):]; !isMember || number == "" || number == "0" {
		return text
	}
	return member + "N"
}

// undoReordering reports whether b has a's numbers in another order, and if so
// puts them back into a's, which leaves only the line's other edits.
func undoReordering(a, b []string) bool {
	notNumber := func(word string) bool { return !isNumber(word) }
	numbersA, numbersB := slices.DeleteFunc(slices.Clone(a), notNumber), slices.DeleteFunc(slices.Clone(b), notNumber)
	sorted := func(numbers []string) []string { return slices.Sorted(slices.Values(numbers)) }
	if slices.Equal(numbersA, numbersB) || !slices.Equal(sorted(numbersA), sorted(numbersB)) {
		return false
	}
	for i, word := range b {
		if isNumber(word) {
			b[i], numbersA = numbersA[0], numbersA[1:]
		}
	}
	return true
}

// phrases returns the edits of a's words, joined where only a space parts two. A
// changed number stays apart, since it tends to vary from case to case.
func phrases(a, b []string) (joined []edit) {
	// One insertion is taken whole, where a search might match its quotes with others.
	one := between(a, b)
	removed, added := one.End-one.Start, one.ReplEnd-one.ReplStart
	if removed+added == 0 {
		return nil
	}
	if removed == 0 || added == 0 || removed+added > maxWords {
		return []edit{one}
	}
	changesNumber := func(e edit) bool {
		return e.End-e.Start == 1 && e.ReplEnd-e.ReplStart == 1 && isNumber(a[e.Start]) && isNumber(b[e.ReplStart])
	}
	// The search gets only what differs, or it might match a space in there with one around it.
	for _, e := range edits(a[one.Start:one.End], b[one.ReplStart:one.ReplEnd]) {
		e.Start, e.End = e.Start+one.Start, e.End+one.Start
		e.ReplStart, e.ReplEnd = e.ReplStart+one.ReplStart, e.ReplEnd+one.ReplStart
		if n := len(joined); n > 0 {
			last := &joined[n-1]
			if e.Start == last.End+1 && a[last.End] == " " && !changesNumber(e) && !changesNumber(*last) {
				last.End, last.ReplEnd = e.End, e.ReplEnd
				continue
			}
		}
		joined = append(joined, e)
	}
	return joined
}

// between returns the one edit that leaves what a and b start and end with.
func between(a, b []string) edit {
	e := edit{End: len(a), ReplEnd: len(b)}
	for e.Start < e.End && e.ReplStart < e.ReplEnd && a[e.Start] == b[e.ReplStart] {
		e.Start, e.ReplStart = e.Start+1, e.ReplStart+1
	}
	for e.Start < e.End && e.ReplStart < e.ReplEnd && a[e.End-1] == b[e.ReplEnd-1] {
		e.End, e.ReplEnd = e.End-1, e.ReplEnd-1
	}
	return e
}
