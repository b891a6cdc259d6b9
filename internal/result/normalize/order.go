package normalize

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Numbers are given in the order in which texts first appear. Where that order
// itself varies, as among lines that are to be sorted or among files with random
// names, they are given anew in an order that depends on the content alone.

// A section is a list of texts, such as a stream's lines, whose order means nothing.
type section []string

// A unit is one text of a section, cut into its tokens and the rest.
type unit struct {
	text   *string
	shape  string   // the text with its tokens' numbers left out
	tokens []string // such as <ID1>
	roles  []uint64 // for each token, a digest of all the places where it stands
}

// renumber gives the tokens with these labels new numbers, in all sections.
func renumber(sections []section, labels []string) {
	token := regexp.MustCompile(`<(` + strings.Join(labels, "|") + `)\d+>`)
	units := make([][]unit, len(sections))
	roles := map[string]uint64{}
	for i, s := range sections {
		for j := range s {
			u := unit{text: &s[j], tokens: token.FindAllString(s[j], -1)}
			if u.tokens == nil {
				continue
			}
			u.shape = token.ReplaceAllString(s[j], "<${1}>")
			digest := fnv.New64a()
			fmt.Fprintln(digest, i, u.shape)
			for _, t := range u.tokens {
				fmt.Fprintln(digest) // so that each position in the unit has its own digest
				roles[t] += digest.Sum64()
			}
			units[i] = append(units[i], u)
		}
	}
	seen := numbers{}
	for _, list := range units {
		for i := range list {
			for _, t := range list[i].tokens {
				list[i].roles = append(list[i].roles, roles[t])
			}
		}
		slices.SortStableFunc(list, compareUnits)
		for len(list) > 0 {
			alike := 1
			for alike < len(list) && compareUnits(list[0], list[alike]) == 0 {
				alike++
			}
			renumberAlike(list[:alike], token, seen)
			list = list[alike:]
		}
	}
}

func compareUnits(a, b unit) int {
	return cmp.Or(strings.Compare(a.shape, b.shape), slices.Compare(a.roles, b.roles))
}

// renumberAlike numbers units that only the numbers given so far can tell apart.
func renumberAlike(units []unit, token *regexp.Regexp, seen numbers) {
	labelOf := func(t string) string { return strings.Trim(t, "<>0123456789") }
	given := func(t string) int { return cmp.Or(seen[labelOf(t)][t], math.MaxInt) }
	slices.SortStableFunc(units, func(a, b unit) int {
		return slices.CompareFunc(a.tokens, b.tokens, func(a, b string) int { return cmp.Compare(given(a), given(b)) })
	})
	for _, u := range units {
		*u.text = token.ReplaceAllStringFunc(*u.text, func(t string) string { return seen.token(labelOf(t), t) })
	}
}
