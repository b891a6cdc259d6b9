package outcome_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
)

// groupsOf returns the count and the edits of each group, for cases in which an object gets the
// member "name". Each word is a case, whose commands are parted by + and their objects by /.
func groupsOf(t *testing.T, layout, cases string) string {
	t.Helper()
	var groups outcome.Groups
	var entered []*outcome.Group
	for i, c := range strings.Fields(cases) {
		var mismatches []outcome.Mismatch
		for command := range strings.SplitSeq(c, "+") {
			var m outcome.Mismatch
			for value := range strings.SplitSeq(command, "/") {
				m.Want += fmt.Sprintf(layout, `"id": 1`)
				m.Got += fmt.Sprintf(layout, `"name": `+strings.ReplaceAll(value, "'", `"`)+comma(layout)+`"id": 1`)
			}
			mismatches = append(mismatches, m)
		}
		entered = append(entered, groups.Add(fmt.Sprintf("%02d", i), outcome.LikenessesOf(mismatches, false))...)
	}
	sorted, listedAs := groups.Sorted()
	places := map[*outcome.Group]int{}
	for _, group := range entered {
		places[listedAs[group]]++
	}
	var lines []string
	for _, group := range sorted {
		assert.Equal(t, group.Places, places[group])
		line := fmt.Sprint(group.Count)
		for _, e := range group.Edits {
			line += strings.NewReplacer(`"name":`, "", `"`, "'", "\n", "").Replace(e.New)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func comma(layout string) string {
	if layout == onLines {
		return ",\n"
	}
	return ","
}

const onLines, onOneLine = "{\n%s\n}\n", "{%s}\n"

func TestAMemberWhoseStringVariesIsOneEdit(t *testing.T) {
	const six = "'a' 'b' 'c' 'd' 'e' 'f' "
	for cases, want := range map[string]string{
		six:                                  "6 TEXT",
		six + `'g'/'h' 'x\'y' 'z\'' 'i'+'j'`: "10 TEXT",
		six + "'' null 'g'/''":               "6 TEXT, 1 '', 1 null, 1 '' TEXT",

		// An odd string among few, or among those that recur, may be a mistake.
		"'a' 'a' 'b' 'b' 'bb'":            "2 'a', 2 'b', 1 'bb'",
		six + six + "'odd'":               "12 TEXT, 1 'odd'",
		six + strings.Repeat("'all' ", 7): "7 'all', 6 TEXT",
	} {
		for _, layout := range []string{onLines, onOneLine} {
			assert.Equal(t, groupsOf(t, layout, cases), want, "%s as %q", cases, layout)
		}
	}
}

func TestAJoinedEditIsLocated(t *testing.T) {
	const before, after = "{\n\"id\": 1\n}\n", "{\n\"name\": \"a\",\n\"id\": 1\n}\n"
	_, line := diff.Locate(before, after, diff.WordEdit{Kind: diff.WholeLine, New: "\"name\": TEXT\n"})
	assert.Equal(t, line, 2)
}
