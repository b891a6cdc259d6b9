package render_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

// summaries returns the line of each group, for cases whose results are the pairs that texts gives.
func summaries(cases int, texts func(i int) (want, got string)) (lines []string, groups []*outcome.Group) {
	var all outcome.Groups
	for i := range cases {
		want, got := texts(i)
		all.Add(fmt.Sprintf("%03d", i), outcome.LikenessesOf([]outcome.Mismatch{{Want: want, Got: got}}, false))
	}
	groups, _ = all.Sorted()
	for _, group := range groups {
		lines = append(lines, fmt.Sprint(group.Count, " ", render.Likeness(&group.Likeness)))
	}
	return lines, groups
}

func nameOf(i int) string { return fmt.Sprintf("Größe%sOf%d", strings.Repeat("x", i%7), i) }

func snake(name string) string { return strings.ToLower(strings.ReplaceAll(name, "Of", "_of")) }

func digest(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) }

const (
	wrongCase = 17
	// Each has the place of the new member, and then the name. Another object stands between them.
	onLines   = "{\n  %s\"id\": 1,\n  \"in\": {\n    \"name\": \"}\"\n  },\n  \"name\": %q\n}\n"
	onOneLine = `{%s"id":1,"in":{"name":"}"},"name":%q}` + "\n"
)

func TestAWrongStringOfANewMemberStandsAlone(t *testing.T) {
	for _, c := range []struct {
		right       func(string) string
		wrong, most string
	}{
		{strings.Clone, nameOf(18), "like name"},
		{strings.Clone, nameOf(wrongCase)[1:], "led by name"},
		{strings.Clone, nameOf(wrongCase) + "s", "equal to name"},
		{strings.ToLower, nameOf(wrongCase), "name in lower case"},
		{strings.ToUpper, nameOf(wrongCase), "name in upper case"},
		{func(name string) string { return "a  " + name + `"` }, nameOf(wrongCase), `"a  " + name + "\""`},
		{snake, snake(nameOf(18)), "like name"},
		{snake, "gr_ößexxxof17", "name written in snake_case"},
		{digest, digest("")[1:], `16 characters of the form "x"`},
		{digest, "<nil>", `of the form "x"`},
	} {
		for layout, member := range map[string]string{onLines: "\"key\": %q,\n  ", onOneLine: `"key":%q,`} {
			for _, side := range []string{"added", "removed"} {
				texts := func(wrongAt int) func(int) (string, string) {
					return func(i int) (string, string) {
						key := c.right(nameOf(i))
						if i == wrongAt {
							key = c.wrong
						}
						without := fmt.Sprintf(layout, "", nameOf(i))
						with := fmt.Sprintf(layout, fmt.Sprintf(member, key), nameOf(i))
						if side == "removed" {
							return with, without
						}
						return without, with
					}
				}
				lines, _ := summaries(40, texts(-1))
				assert.Assert(t, len(lines) == 1 && strings.HasPrefix(lines[0], "40 "+side), "%q", lines)
				lines, groups := summaries(40, texts(wrongCase))
				assert.Assert(t, len(lines) == 2 && groups[1].Example == "017" && groups[1].Count == 1, "%q", lines)
				end := fmt.Sprintf("%q` (most are %s)", c.wrong, c.most)
				assert.Assert(t, strings.HasSuffix(lines[1], end), lines[1])
			}
		}
	}
}

// objects returns a list of objects without the member key, and with it. Each word is NAME=KEY.
func objects(words string) (without, with string) {
	for word := range strings.FieldsSeq(words) {
		name, key, _ := strings.Cut(word, "=")
		without += fmt.Sprintf("{\n\"name\": %q\n}\n", name)
		with += fmt.Sprintf("{\n\"key\": %q,\n\"name\": %q\n}\n", key, name)
	}
	return without, with
}

func TestAWrongStringIsFoundAmongRightOnesOfItsCase(t *testing.T) {
	want, got := objects("A=a B=b C=c D=a E=e F=f G=g") // a is right in one place
	lines, groups := summaries(1, func(int) (string, string) { return want, got })
	assert.Assert(t, strings.Contains(lines[0], "`\"key\": \"a\"` (most are like name)"), lines[0])
	_, line := diff.Locate(want, got, groups[0].Edits[0])
	assert.Equal(t, line, 14)
}

func TestStringsThatBreakARuleAreOneEdit(t *testing.T) {
	const key = "added the line `\"key\": TEXT`"
	for breaking, want := range map[int][]string{
		5:  {"95 " + key, "5 " + key + " (most are name in lower case), " + key},
		30: {"100 " + key}, // so many are meant
	} {
		lines, _ := summaries(100, func(i int) (string, string) {
			words := ""
			for n := range 5 {
				words += fmt.Sprintf("A%d%d=a%[1]d%[2]d ", n, i)
			}
			if i < breaking {
				words += fmt.Sprintf("AB%d=a_b%[1]d", i)
			}
			if i == 99 {
				words += "*=*"
			}
			return objects(words)
		})
		assert.DeepEqual(t, lines, want)
	}
}

func TestWordsThatAreRespelledAlikeAreOneEdit(t *testing.T) {
	for how, respell := range map[string]func(string) string{
		"TEXT in lower case": strings.ToLower,
		"TEXT in upper case": strings.ToUpper,
		"TEXT in snake_case": snake,
		`"v_" + TEXT`:        func(name string) string { return "v_" + name },
	} {
		lines, _ := summaries(40, func(i int) (string, string) {
			now := respell(nameOf(i))
			if i == wrongCase {
				now = respell(nameOf(0))
			}
			return "found " + nameOf(i) + "\n", "found " + now + "\n"
		})
		wrong := fmt.Sprintf("1 %q -> %q", nameOf(wrongCase), respell(nameOf(0)))
		assert.DeepEqual(t, lines, []string{"39 TEXT -> " + how, wrong})
	}
	lines, _ := summaries(9, func(i int) (string, string) { return fmt.Sprintln(i + 1), fmt.Sprintln(10 * (i + 1)) })
	assert.Equal(t, len(lines), 9, "numbers are not respelled")
}

func TestARespellingThatTheRuleDoesNotGiveStandsAlone(t *testing.T) {
	for _, c := range []struct{ old, right, wrong, style string }{
		{"%sSize", "%s_size", "la_rchsize", "snake_case"},
		{"%sSize", "%s_size", "larch__size", "snake_case"},
		{"_%sHTTPSize", "_%s_http_size", "larch_http_size", "snake_case"},
		{"max_%s_size", "max%sSize", "maxLarchsiZe", "camelCase"},
		{"max_%s", "Max%s", "MaXlarch", "CamelCase"},
		{"max%s", "MAX_%s", "MA_XLARCH", "SNAKE_CASE"},
	} {
		lines, groups := summaries(len(trees), func(i int) (string, string) {
			// A word is spelled as its neighbour in the format asks.
			spell := func(format string) string {
				word := trees[i]
				if strings.Contains(format, "X_%s") {
					word = strings.ToUpper(word)
				} else if strings.Contains(format, "x%s") {
					word = strings.ToUpper(word[:1]) + word[1:]
				}
				return fmt.Sprintf(format, word)
			}
			now := spell(c.right)
			if trees[i] == "larch" {
				now = c.wrong
			}
			return "found " + spell(c.old) + "\n", "found " + now + "\n"
		})
		assert.Assert(t, len(lines) == 2 && groups[1].Example == "011", "%q", lines)
		assert.Equal(t, lines[0], "11 TEXT -> TEXT in "+c.style)
	}
}

var trees = strings.Fields("alder birch cedar elm fir hazel holly maple oak pine rowan larch")

func TestASlugWithSwappedWordsStandsAlone(t *testing.T) {
	for members, most := range map[string]string{
		`"name": "%[1]s %[2]s", "owner": "%[1]s"`: "led by name",
		`"first": "%s", "last": "%s"`:             "led by first",
	} {
		lines, _ := summaries(len(trees), func(i int) (string, string) {
			first, last := trees[i], trees[(i+1)%len(trees)]
			slug := first + "-" + last
			if first == "larch" {
				slug = last + "-" + first
			}
			rest := fmt.Sprintf(members, first, last) + "\n}\n"
			return "{\n" + rest, fmt.Sprintf("{\n\"slug\": %q,\n", slug) + rest
		})
		assert.Assert(t, len(lines) == 2, "%q", lines)
		assert.Equal(t, lines[1], "1 added the line `\"slug\": \"alder-larch\"` (most are "+most+")")
	}
}
