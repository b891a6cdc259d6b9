// Package normalize replaces what varies in a case's output before it is
// compared: by rules that match a pattern, and by modes that reshape a whole
// text. It also proposes the rule that would make two runs equal.
package normalize

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Rule replaces each match of a pattern. Make one with Literal, Template,
// Numbered, Round or Ready.
type Rule struct {
	name    string // of a ready-made rule
	pattern *regexp.Regexp
	with    string
	expand  bool   // with refers to groups
	label   string // if set, matches are numbered under it
	except  string // a match that stays
	abbrev  int    // if set, matches that start with the same so many bytes get one number
	digits  int    // if set, matches are fractions, which are rounded to that many
}

// Literal returns the rule that replaces each match by the text with.
func Literal(pattern *regexp.Regexp, with string) Rule { return Rule{pattern: pattern, with: with} }

// Template returns the rule that replaces each match by a template, in which ${1}
// or ${name} stands for a group.
func Template(pattern *regexp.Regexp, template string) (Rule, error) {
	return Rule{pattern: pattern, with: template, expand: true}, CheckTemplate(pattern, template)
}

// Pattern returns what the rule matches.
func (r Rule) Pattern() *regexp.Regexp { return r.pattern }

// valueGroup names the group that a numbered rule replaces in place of its whole match.
const valueGroup = "value"

// Numbered returns the rule that replaces matches by <LABEL1>, <LABEL2> and so on,
// and equal texts by equal numbers.
func Numbered(pattern *regexp.Regexp, label string) (Rule, error) {
	// A digit in the label would make <A11> ambiguous.
	if label == "" || strings.Trim(strings.ToUpper(label), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") != "" {
		return Rule{}, fmt.Errorf("found %q, want a label of letters, such as \"ID\"", label)
	}
	return Rule{pattern: pattern, label: label}, nil
}

// CheckTemplate returns an error if the template refers to a group that the pattern
// lacks, for which package regexp would silently put nothing.
func CheckTemplate(pattern *regexp.Regexp, template string) error {
	for _, m := range reference().FindAllStringSubmatch(template, -1) {
		name := m[1] + m[2]
		number, err := strconv.Atoi(name)
		isNumber := err == nil && strconv.Itoa(number) == name
		if m[0] == "$$" || isNumber && number <= pattern.NumSubexp() || pattern.SubexpIndex(name) >= 0 {
			continue
		}
		return fmt.Errorf("the pattern has no group %s: write ${1} for its first group, and $$ for a dollar sign", m[0])
	}
	return nil
}

var reference = lazy(`\$(?:\$|\{([\pL\pN_]+)\}|([\pL\pN_]+))`)

// Rules are applied in their order, each to the result of the one before.
type Rules []Rule

// Apply returns text as the rules leave it, numbered from 1.
func (rs Rules) Apply(text string) string { return rs.apply(text, numbers{}) }

func (rs Rules) apply(text string, seen numbers) string {
	for i := range rs {
		r := &rs[i]
		if r.pattern == nil { // "module", until InModule has given it its root, or "goroot" without a Go
			continue
		}
		switch {
		case r.label != "":
			text = r.number(text, seen)
		case r.digits > 0:
			text = r.pattern.ReplaceAllStringFunc(text, r.round)
		case r.expand:
			text = r.pattern.ReplaceAllString(text, r.with)
		default:
			text = r.pattern.ReplaceAllLiteralString(text, r.with)
		}
	}
	return text
}

// numbers has, for each label, the number of each text that was met.
type numbers map[string]map[string]int

func (n numbers) token(label, text string) string {
	if n[label] == nil {
		n[label] = map[string]int{}
	}
	if n[label][text] == 0 {
		n[label][text] = len(n[label]) + 1
	}
	return "<" + label + strconv.Itoa(n[label][text]) + ">"
}

// numbered returns the start and the end of each text that the rule gives a number.
func (r *Rule) numbered(text string) (spans [][2]int) {
	var groups []int
	for i, name := range r.pattern.SubexpNames() {
		if name == valueGroup {
			groups = append(groups, i)
		}
	}
	if groups == nil {
		groups = []int{0}
	}
	done := 0 // one group may be inside another
	for _, m := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		for _, group := range groups {
			start, end := m[2*group], m[2*group+1]
			if start >= done && start != end && r.identity(text[start:end]) != r.except {
				spans, done = append(spans, [2]int{start, end}), end
			}
		}
	}
	return spans
}

// identity returns what the texts that get one number have in common.
func (r *Rule) identity(text string) string {
	if r.abbrev > 0 {
		return text[:min(len(text), r.abbrev)]
	}
	return text
}

func (r *Rule) number(text string, seen numbers) string {
	var b strings.Builder
	done := 0
	for _, span := range r.numbered(text) {
		b.WriteString(text[done:span[0]])
		b.WriteString(seen.token(r.label, r.identity(text[span[0]:span[1]])))
		done = span[1]
	}
	return b.String() + text[done:]
}

// Identities returns the texts that the numbered rules find in text, in their order
// for each rule.
func (rs Rules) Identities(text string) (found []string) {
	for _, r := range rs {
		if r.label == "" {
			continue
		}
		for _, span := range r.numbered(text) {
			found = append(found, text[span[0]:span[1]])
		}
	}
	return found
}

// Patterns yields the pattern of each rule that is not ready-made and keeps nothing of a match.
func (rs Rules) Patterns(yield func(*regexp.Regexp) bool) {
	for _, r := range rs {
		if r.name == "" && !r.expand && r.digits == 0 && !yield(r.pattern) {
			return
		}
	}
}

// Has reports whether the ready-made rule of that name is among the rules.
func (rs Rules) Has(name string) bool {
	return slices.ContainsFunc(rs, func(r Rule) bool { return r.name == name })
}

// appendLabels adds the labels of the numbered rules to a set.
func (rs Rules) appendLabels(labels []string) []string {
	for i := range rs {
		if label := rs[i].label; label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}
