package publish_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/publish"
	"github.com/trigate/trigate/internal/result/verdict"
)

const markup = `</code><script>alert(1)</script>`

// example has a survivor after a character of two UTF-16 units, a killed mutant over
// two lines, and one that was not tried.
func example() *mutate.Report {
	text := literal.BOM + "f(\"😀\", a < b) // " + markup + "\r\ng(\r\n)\r\n"
	c := &mutate.Collector{Source: mutate.NewSource("<b>,x.go", text)}
	at := strings.Index(text, "<")
	return &mutate.Report{
		Counts: mutate.Counts{Killed: 1, Survived: 1},
		Mutants: []mutate.Result{
			{Mutant: c.Add(mutate.Site{Function: "F"}, mutate.FlipComparison, at, at+1, "<="), Fate: mutate.Survived},
			{Mutant: c.Add(mutate.Site{}, mutate.RemoveStatement, strings.Index(text, "g("), len(text)-2, ""), Fate: mutate.Killed, KilledBy: []string{markup}},
		},
		Untried: []*mutate.Mutant{c.Add(mutate.Site{}, mutate.ChangeLiteral, 5, 11, `""`)},
	}
}

func TestStrykerLocationsCutOutWhatIsReplaced(t *testing.T) {
	data, err := publish.Stryker(example())
	assert.NilError(t, err)
	type position struct{ Line, Column int }
	var report struct {
		Files map[string]struct {
			Source  string
			Mutants []struct {
				ID, Status, Replacement string
				Location                struct{ Start, End position }
			}
		}
	}
	assert.NilError(t, json.Unmarshal(data, &report))
	file := report.Files["<b>,x.go"]
	units := func(text string) []uint16 { return utf16.Encode([]rune(text)) }
	offset := func(p position) int {
		return len(units(strings.Join(strings.SplitAfter(file.Source, "\n")[:p.Line-1], ""))) + p.Column - 1
	}
	var got []string
	for _, m := range file.Mutants {
		old := string(utf16.Decode(units(file.Source)[offset(m.Location.Start):offset(m.Location.End)]))
		got = append(got, fmt.Sprintf("%s %s %s|%s", m.ID, m.Status, old, m.Replacement))
	}
	assert.DeepEqual(t, got, []string{"1 Survived <|<=", "2 Killed g(\r\n)|", `3 Pending "😀"|""`})
}

func TestTextStaysTextInThePage(t *testing.T) {
	r := example()
	r.Error = markup
	data, err := publish.HTML(r)
	assert.NilError(t, err)
	page := string(data)
	assert.Check(t, !strings.Contains(page, "<script") && !strings.Contains(page, "<b>,x"))
	assert.Check(t, cmp.Contains(page, `a <ins>&lt;=</ins> b) // &lt;/code&gt;&lt;script&gt;`))
	assert.Check(t, cmp.Contains(page, `&lt;b&gt;,x.go</a></td><td class="poor">50.0%</td>`))
	assert.Check(t, cmp.Contains(page, "Mutants not tried: 1"))
}

func TestPageStartsWithLinksToSurvivorsAndItsScoreHasTheVerdictsColour(t *testing.T) {
	r := example()
	r.Counts.Killed = 99
	for _, v := range []verdict.Verdict{verdict.Fail, verdict.Pass} {
		r.Verdict = v
		data, err := publish.HTML(r)
		assert.NilError(t, err)
		start, rest, _ := strings.Cut(string(data), "<table>")
		assert.Check(t, cmp.Contains(start, fmt.Sprintf(`<span class="%s">99.0%%</span>`, v)))
		assert.Check(t, cmp.Contains(start, `<a href="#f0-1">&lt;b&gt;,x.go:1</a>`))
		assert.Check(t, strings.Count(start, "<li>") == 1 && strings.Contains(rest, `id="f0-1"`))
	}
}

func TestAnnotationsAreErrorsUnlessTheRunPasses(t *testing.T) {
	r := example()
	for v, level := range map[verdict.Verdict]string{verdict.Fail: "::error ", verdict.Pass: "::warning "} {
		r.Verdict = v
		all := publish.Annotations(r)
		assert.Assert(t, cmp.Len(all, 1))
		assert.Check(t, strings.HasPrefix(all[0].String(), level))
		assert.Check(t, all[0].Line == 1 && all[0].Column == 10 && all[0].EndColumn == 10, all[0])
		assert.Check(t, cmp.Contains(all[0].Message, "\n+ f(\"😀\", a <= b)"))
	}
}
