package diff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A WordEdit is one replacement of words. Either side may be empty.
type WordEdit struct {
	Old, New string
	// Reordered says that a line has the same numbers as before, in another order.
	// That is one kind of edit whatever the numbers are, so Old and New are empty.
	Reordered bool
}

// maxWords bounds the changed lines that are compared word by word. More count as one edit.
const maxWords = 5000

// Words returns the distinct word-level edits that turn before into after, sorted.
// It reads all of both texts, so that no edit hides past what a report shows.
func Words(before, after string) (all []WordEdit) {
	same := strings.LastIndexByte(before[:CommonPrefix(before, after)], '\n') + 1
	a, restA := firstLines(before[same:])
	b, restB := firstLines(after[same:])
	if restA != restB {
		all = append(all, WordEdit{Old: restA, New: restB})
	}
	for _, e := range edits(a, b) {
		for _, pair := range pairs(a[e.Start:e.End], b[e.ReplStart:e.ReplEnd]) {
			all = appendWordEdits(all, words(pair[0]), words(pair[1]))
		}
	}
	slices.SortFunc(all, func(x, y WordEdit) int { return cmp.Or(strings.Compare(x.Old, y.Old), strings.Compare(x.New, y.New)) })
	return slices.Compact(all)
}

// pairs lays removed lines beside the added ones: line by line if there are as
// many of each, else all beside all.
func pairs(removed, added []string) (list [][2]string) {
	if len(removed) != len(added) {
		return [][2]string{{strings.Join(removed, ""), strings.Join(added, "")}}
	}
	for i := range removed {
		list = append(list, [2]string{removed[i], added[i]})
	}
	return list
}

func appendWordEdits(all []WordEdit, a, b []string) []WordEdit {
	if undoReordering(a, b) {
		all = append(all, WordEdit{Reordered: true})
	}
	for _, e := range phrases(a, b) {
		removed, added := strings.Join(a[e.Start:e.End], ""), strings.Join(b[e.ReplStart:e.ReplEnd], "")
		all = append(all, WordEdit{Old: removed, New: added})
	}
	return all
}

// undoReordering reports whether b has a's numbers in another order, and if so
// puts them back into a's, which leaves only the line's other edits.
func undoReordering(a, b []string) bool {
	notNumber := func(word string) bool { return !isNumber(word) }
	numbersA, numbersB := slices.DeleteFunc(slices.Clone(a), notNumber), slices.DeleteFunc(slices.Clone(b), notNumber)
	if slices.Equal(numbersA, numbersB) || !slices.Equal(slices.Sorted(slices.Values(numbersA)), slices.Sorted(slices.Values(numbersB))) {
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
	if len(a)+len(b) > maxWords {
		return []edit{{End: len(a), ReplEnd: len(b)}}
	}
	changesNumber := func(e edit) bool {
		return e.End-e.Start == 1 && e.ReplEnd-e.ReplStart == 1 && isNumber(a[e.Start]) && isNumber(b[e.ReplStart])
	}
	for _, e := range edits(a, b) {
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

// A Span is a piece of a line, and whether the other side lacks it.
type Span struct {
	Text    string
	Changed bool
}

// Spans cuts a removed text and the one that was added in its place, so that
// their changed words can be marked.
func Spans(removed, added string) (spansA, spansB []Span) {
	a, b := words(removed), words(added)
	i, j := 0, 0
	for _, e := range append(phrases(a, b), edit{Start: len(a), End: len(a), ReplStart: len(b), ReplEnd: len(b)}) {
		spansA = append(spansA, Span{strings.Join(a[i:e.Start], ""), false}, Span{strings.Join(a[e.Start:e.End], ""), true})
		spansB = append(spansB, Span{strings.Join(b[j:e.ReplStart], ""), false}, Span{strings.Join(b[e.ReplStart:e.ReplEnd], ""), true})
		i, j = e.End, e.ReplEnd
	}
	return spansA, spansB
}

// words cuts text into runs of letters and digits, runs of blanks, and single
// other characters.
func words(text string) (list []string) {
	for text != "" {
		first, end := utf8.DecodeRuneInString(text)
		for _, inRun := range []func(rune) bool{isWordPart, isBlank} {
			if inRun(first) {
				end = len(text) - len(strings.TrimLeftFunc(text, inRun))
			}
		}
		list, text = append(list, text[:end]), text[end:]
	}
	return list
}

// isWordPart leaves out the scripts that put no space between words, in which a
// whole sentence would be one.
func isWordPart(r rune) bool {
	unspaced := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	return !unspaced && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }
