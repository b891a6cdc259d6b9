package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBraceWords bounds the memory of one word's braces.
const maxBraceWords = 1 << 18

var braceMark = regexp.MustCompile(`[{},]|[^{},]+`)

// When it looks for braces, bash loses track of the quotes in "${x:-"a"}".
var nestedQuotes = regexp.MustCompile(`"[^"]*\$\{[^}]*"`)

// braces returns the words that {a,b} and {1..3} make of one, or nil if it has neither.
func (c *compiler) braces(at *syntax.Word, w word) []word {
	if !slices.ContainsFunc(w, func(p part) bool { return p.kind == bare && strings.Contains(p.text, "{") }) {
		return nil
	}
	var marked word // each brace and comma is a part of its own
	for _, p := range w {
		if p.expand != nil || p.kind != bare {
			marked = append(marked, p)
			continue
		}
		for _, text := range braceMark.FindAllString(p.text, -1) {
			marked = append(marked, part{piece: piece{text, bare}})
		}
	}
	words, isPlain := expandBraces(marked)
	if isPlain && len(words) == 1 && len(words[0]) == len(marked) {
		return nil
	}
	for i, one := range words {
		words[i] = nil
		for j, p := range one {
			// Bash joins the text first, so $a{b,c} is $ab $ac.
			isText := p.expand == nil && p.kind == bare
			extendsName := isText && j > 0 && one[j-1].isName && isName("_"+p.text[:1])
			isPlain = isPlain && !extendsName && (!isText || !strings.HasSuffix(p.text, "$"))
			if isText {
				words[i] = words[i].appendText(p.text, bare)
			} else {
				words[i] = append(words[i], p)
			}
		}
	}
	if !isPlain || nestedQuotes.MatchString(c.text(at)) {
		c.refuse(at, fmt.Sprintf("the braces in `%.60s`", c.text(at)), "quote them, or use `bash -c '...'`")
	}
	return words
}

func (p part) is(mark string) bool { return p.kind == bare && p.text == mark }

// expandBraces expands the first pair that has a list or a range, and then the rest.
func expandBraces(w word) (words []word, isPlain bool) {
	for open := range w {
		if !w[open].is("{") {
			continue
		}
		choices, rest, isClosed := readBraces(w[open+1:])
		// Where braces do not pair, bash looks further for a }.
		if !isClosed || depthOf(rest) < 0 && depthOf(w[:open]) <= 0 {
			return []word{w}, !slices.ContainsFunc(w[open:], func(p part) bool { return p.is(",") || hasDots(p) })
		}
		if len(choices) == 1 && slices.ContainsFunc(choices[0], hasDots) {
			if len(choices[0]) > 1 {
				return nil, false
			}
			choices, isPlain = braceRange(choices[0][0].text)
			if !isPlain {
				return nil, false
			}
		} else if len(choices) == 1 {
			continue
		}
		return joinChoices(w[:open], choices, rest)
	}
	return []word{w}, true
}

// joinChoices puts each expansion of each choice between start and each expansion of rest.
func joinChoices(start word, choices []word, rest word) (words []word, isPlain bool) {
	ends, isPlain := expandBraces(rest)
	for _, choice := range choices {
		middles, isPlainToo := expandBraces(choice)
		if !isPlain || !isPlainToo || len(words)+len(middles)*len(ends) > maxBraceWords {
			return nil, false
		}
		for _, middle := range middles {
			for _, end := range ends {
				words = append(words, slices.Concat(start, middle, end))
			}
		}
	}
	return words, true
}

func hasDots(p part) bool { return p.kind == bare && strings.Contains(p.text, "..") }

// depthOf returns how many braces w leaves open, or -1 if it closes one that it has not opened.
func depthOf(w word) (depth int) {
	for _, p := range w {
		if p.is("{") {
			depth++
		}
		if p.is("}") {
			depth--
		}
		if depth < 0 {
			break
		}
	}
	return depth
}

// readBraces reads what follows a {.
func readBraces(w word) (choices []word, rest word, isClosed bool) {
	start, depth := 0, 0
	for i, p := range w {
		switch {
		case p.is("{"):
			depth++
		case p.is("}") && depth > 0:
			depth--
		case p.is("}"):
			return append(choices, w[start:i]), w[i+1:], true
		case p.is(",") && depth == 0:
			choices, start = append(choices, w[start:i]), i+1
		}
	}
	return nil, nil, false
}

var (
	rangeForm = regexp.MustCompile(`^(?:(-?\d{1,9})\.\.(-?\d{1,9})|([a-z]\.\.[a-z]|[A-Z]\.\.[A-Z]))(?:\.\.-?(\d{1,9}))?$`)
	padded    = regexp.MustCompile(`^-?0\d`)
)

// braceRange returns the words of 1..9, 01..10..2 or a..z.
func braceRange(text string) (words []word, isRange bool) {
	m := rangeForm.FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // none is 0
		return n
	}
	from, to, step, format := number(m[1]), number(m[2]), max(number(m[4]), 1), "%d"
	if padded.MatchString(m[1]) || padded.MatchString(m[2]) {
		format = fmt.Sprintf("%%0%dd", max(len(m[1]), len(m[2])))
	}
	if letters := m[3]; letters != "" {
		from, to, format = int(letters[0]), int(letters[3]), "%c"
	}
	if to < from {
		step = -step
	}
	for i := range min((to-from)/step, maxBraceWords) + 1 {
		words = append(words, word{{piece: piece{fmt.Sprintf(format, from+i*step), bare}}})
	}
	return words, true
}
