package diff

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"gotest.tools/v3/assert"
)

func TestWords(t *testing.T) {
	swapped, more := WordEdit{Kind: Reordered}, WordEdit{Kind: Indented, New: "more"}
	by := func(old, now string) WordEdit { return WordEdit{Old: old, New: now} }
	line := func(old, now string) WordEdit { return WordEdit{Kind: WholeLine, Old: old, New: now} }
	for _, c := range []struct {
		before, after string
		want          []WordEdit
	}{
		{"x: Undefined variable 'a'.\n", "x: Unknown name 'a'.\n", []WordEdit{by("Undefined variable", "Unknown name")}},
		{"Expected 2 but got 3\n", "Wanted 3 but got 2\n", []WordEdit{by("Expected", "Wanted"), swapped}},
		{"Expected 10 but got 0\n", "Wanted 0 but got 10\n", []WordEdit{by("Expected", "Wanted"), swapped}},
		{"Expected 2\n", "Wanted 5\n", []WordEdit{by("2", "5"), by("Expected", "Wanted")}},
		{"変数がない\n", "変数はない\n", []WordEdit{by("が", "は")}},
		{"a b\na c\nx\n", "z b\nz c\ny\n", []WordEdit{by("x", "y"), by("a", "z")}},
		{"[1, 2]\n", "[1, 2, 3]\n", []WordEdit{by("", "3")}},
		{"[1, 2]\n", "[3, 1, 2]\n", []WordEdit{by("", "3")}},
		{`"end": 9,`, `"end": 10,`, []WordEdit{{Kind: Shifted, Old: "end", New: "+1"}}},
		{`"end": 9.5`, `"end": 10.5`, []WordEdit{by("9", "10")}},
		{"{\n}\n", "{\n  \"at\": 7\n}\n", []WordEdit{line("", "\"at\": N\n")}},
		{"{\n}\n", "{\n  \"at\": 0\n}\n", []WordEdit{line("", "\"at\": 0\n")}},
		{"a\n  b\n    c\n", "a\n  if\n    b\n      c\n", []WordEdit{line("", "if\n")}},
		{" 9 a\n", "10 a\n", []WordEdit{by("9", "10")}},
		{"no    | a\n", "never | a\n", []WordEdit{by("no", "never")}},

		// Layout that no edit accounts for is a mistake like any other.
		{"a b\n", "a  b\n", []WordEdit{by("", " ")}},
		{"a\n", "a \n", []WordEdit{by("", " ")}},
		{"a\n", "a\r\n", []WordEdit{by("", "\r")}},
		{"a\n", "a", []WordEdit{by("\n", "")}},
		{"no: a b\nno: c d\n", "never: a  b\nnever: c  d\n", []WordEdit{by("", " "), by("no", "never")}},
		{"no\nb\n", "never\n  b\n", []WordEdit{by("no", "never"), more}},
		{"no,\nb\n", "never\nb\n", []WordEdit{by(",", ""), by("no", "never")}},
		{"a,\nb\n", "a\nx\nb\n", []WordEdit{by(",", ""), line("", "x\n")}},
		{"a\nb\nc\n", "x\na\nb\n  c\n", []WordEdit{line("", "x\n"), more}},
	} {
		assert.Check(t, slices.Equal(Words(c.before, c.after), c.want),
			"%q to %q: %#v", c.before, c.after, Words(c.before, c.after))
	}
}

func TestAMistakePastWhatIsComparedIsAnEdit(t *testing.T) {
	far := strings.Repeat("same\n", 3*comparedLines)
	assert.Assert(t, len(Words("a\n"+far+"x\n", "b\n"+far+"y\n")) > len(Words("a\n"+far+"x\n", "b\n"+far+"x\n")))
}

func TestTextsThatDifferHaveAnEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{" ", " ", "\t", "\n", "\n", "\r", ",", ";", "a", "bb", "1", "0", "-", "---", "─", `"`, ":"}
	for range 30_000 {
		a := make([]string, 1+random.IntN(12))
		for i := range a {
			a[i] = pieces[random.IntN(len(pieces))]
		}
		b := slices.Clone(a)
		for range 1 + random.IntN(3) {
			b[random.IntN(len(b))] = strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(3))
		}
		before, after := strings.Join(a, ""), strings.Join(b, "")
		found := Words(before, after)
		assert.Assert(t, (before == after) == (found == nil), "%q to %q", before, after)
		assert.Assert(t, !slices.Contains(found, WordEdit{}), "%q to %q", before, after)
	}
}

func TestANewMemberIsOneEditWhereverItStands(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// Members are sorted by name, so the new one comes first, last or between.
	var tree func(depth int) (old, now map[string]any)
	tree = func(depth int) (old, now map[string]any) {
		old, now = map[string]any{}, map[string]any{"m": false}
		for _, name := range [][]string{{"a"}, {"z"}, {"a", "z"}}[random.IntN(3)] {
			old[name], now[name] = "leaf", "leaf"
			if depth > 0 {
				old[name], now[name] = tree(random.IntN(depth))
			}
		}
		return old, now
	}
	for depth := range 200 {
		old, now := tree(depth % 5)
		before, _ := json.MarshalIndent(old, "", "  ")
		after, _ := json.MarshalIndent(now, "", "  ")
		assert.DeepEqual(t, Words(string(before), string(after)), []WordEdit{{Kind: WholeLine, New: "\"m\": false\n"}})
		assert.DeepEqual(t, Words(string(after), string(before)), []WordEdit{{Kind: WholeLine, Old: "\"m\": false\n"}})

		old, now = tree(0)
		before, _ = json.Marshal(old)
		after, _ = json.Marshal(now)
		assert.DeepEqual(t, Words(string(before), string(after)), []WordEdit{{New: `"m":false`}})
	}
}

func TestAWrongCommaIsAnEditOfItsOwn(t *testing.T) {
	const object, list = `{|"a": 1,|"z": [|  1|]|}`, `[|1,|2|]`
	for _, c := range []struct {
		before, after, kind string
		line                int
	}{
		{object, `{|"a": 1,|"m": true|"z": [|  1|]|}`, missingComma, 3},
		{object, `{|"a": 1,|"z": [|  1|]|"m": true|}`, missingComma, 5},
		{object, `{|"a": 1,|"z": [|  1|],|"m": true,|}`, strayComma, 6},
		{object, `{|"a": 1,|}`, strayComma, 2},
		{list, `[|1,|3|2|]`, missingComma, 3},
		{list, `[|1,|3,|2|]`, "", 0},
		{`1|2`, `1|3|2`, "", 0},
		{`{|"a": 1|}`, `{|"a": 1|}|{|"a": 2|}`, "", 0},
		{`m{|"a": 1,|}`, `m{|"a": 1,|"b": 2,|}`, "", 0},
		{`f() {|a|}`, `f() {|a|b|}`, "", 0},
	} {
		before, after := strings.ReplaceAll(c.before, "|", "\n"), strings.ReplaceAll(c.after, "|", "\n")
		found := slices.DeleteFunc(Words(before, after), func(e WordEdit) bool { return e.Kind != Comma })
		var want []WordEdit
		if c.kind != "" {
			want = []WordEdit{{Kind: Comma, New: c.kind}}
		}
		_, line := Locate(before, after, WordEdit{Kind: Comma, New: c.kind})
		assert.Check(t, slices.Equal(found, want) && line == c.line, "%s: %v in line %d", c.after, found, line)
	}
}

func TestALongerCellIsOneEditInAnyTable(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 200 {
		var cells strings.Builder
		for range 1 + random.IntN(4) {
			fmt.Fprintf(&cells, "%s\t%s\tend\t\n", strings.Repeat("x", 1+random.IntN(12)), strings.Repeat("y", 1+random.IntN(9)))
		}
		table := func(word string) string {
			var b strings.Builder
			w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', uint(i%2)*tabwriter.AlignRight)
			fmt.Fprintf(w, "%s\tz\tend\t\n%s", word, &cells)
			assert.NilError(t, w.Flush())
			return b.String()
		}
		before, after := table("no"), table("nevermore")
		assert.Assert(t, slices.Equal(Words(before, after), []WordEdit{{Old: "no", New: "nevermore"}}),
			"%s\n%s%v", before, after, Words(before, after))
	}
}

func TestLocate(t *testing.T) {
	const before, after = "same\na\ngone\nsame\na x\n", "same\nb\nsame\nb y\n"
	for e, want := range map[WordEdit]string{
		{Old: "a x", New: "b y"}: "+4", {Kind: WholeLine, Old: "gone\n"}: "-3", {Old: "no"}: "\x000",
	} {
		side, number := Locate(before, after, e)
		assert.Equal(t, fmt.Sprintf("%c%d", side, number), want)
	}
}

func TestARewordingIsOneEditWhateverSurroundsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	filler := func() (text string) {
		for range random.IntN(6) {
			text += []string{"x ", "y: ", "<z>/a ", "7 "}[random.IntN(4)]
		}
		return text
	}
	for _, c := range [][2]string{{"returned in less than", "exited before"}, {"no", "not at all"}, {"a b c", "d e f"}} {
		for range 300 {
			start, end := filler(), filler()
			before, after := start+c[0]+" "+end+".\n", start+c[1]+" "+end+".\n"
			found := Words(before, after)
			assert.Assert(t, slices.Equal(found, []WordEdit{{Old: c[0], New: c[1]}}), "%s%s%#v", before, after, found)

			// So is each of two in one line.
			before, after = "old is "+before, "new is "+after
			found = Words(before, after)
			want := []WordEdit{{Old: c[0], New: c[1]}, {Old: "old", New: "new"}}
			slices.SortFunc(want, WordEdit.Compare)
			assert.Assert(t, slices.Equal(found, want), "%s%s%#v", before, after, found)
		}
	}
}
