package keys_test

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/normalize"
)

// stack lays the headers over each other, as a suite's and then a file's.
func stack(t *testing.T, file *keys.File, texts ...string) *keys.File {
	t.Helper()
	for i, text := range texts {
		var err error
		if file, err = header.Keys(fmt.Sprint("h", i), text).Over(file); err != nil {
			t.Fatal(err)
		}
	}
	return file
}

func inside(t *testing.T, outer *keys.Case, level keys.Level, text string) *keys.Case {
	t.Helper()
	c, err := header.Keys("inner", text).Inside(outer, level)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// samples has a value for each key of a file, the field that it fills, and what it then needs.
var samples = []struct {
	key, value, field string
	needs             keys.Need
}{
	{"schemaVersion", `1`, "", keys.Nothing},
	{"cases", `[{ name = "a" }]`, "Name", keys.Cases},
	{"arguments", `{ n = 1 }`, "Arguments", keys.NamedData},
	{"args", `["a"]`, "Args", keys.Args},
	{"steps", `[{}]`, "Steps", keys.Steps},
	{"split", `6`, "Split", keys.Headings},
	{"stdin", `"a"`, "Stdin", keys.Stdin},
	{"stdinFile", `"a"`, "StdinFile", keys.Stdin},
	{"env", `{ A = 1 }`, "Env", keys.Env},
	{"secrets", `["A"]`, "Secrets", keys.Env},
	{"files", `[{ name = "a", content = "" }]`, "Files", keys.WorkDir | keys.FreshDir},
	{"inputs", `["a"]`, "Inputs", keys.WorkDir},
	{"inputs", `["a", "b.txtar"]`, "Inputs", keys.WorkDir | keys.FreshDir},
	{"dir", `"a"`, "Dir", keys.OtherDir},
	{"terminal", `[]`, "Terminal", keys.Terminal},
	{"redact", `["a"]`, "Redact", keys.Env},
	{"replay", `{ anyOrder = true }`, "Replay", keys.HTTP},
	{"tape", `"a"`, "Tape", keys.Tape},
	{"http", `{ A = "http://a" }`, "HTTP", keys.HTTP},
	{"kind", `"run"`, "Kind", keys.OneStatus},
	{"kind", `"refuse"`, "Kind", keys.OneStatus | keys.Failing},
	{"kind", `"fault"`, "Kind", keys.Failing},
	{"kind", `"crash"`, "Kind", keys.Failing | keys.Crashing},
	{"outputs", `["a"]`, "Outputs", keys.OutputFiles | keys.FreshDir},
	{"tree", `["$HOME"]`, "Tree", keys.OutputFiles | keys.Transcript},
	{"tree", `["$HOME", "a"]`, "Tree", keys.OutputFiles | keys.Transcript | keys.FreshDir},
	{"expect", `[{ pattern = "(a)" }]`, "Expect", keys.Comments},
	{"expect", `[{ pattern = "(a)", in = "stderr" }]`, "Expect", keys.Comments | keys.Stderr},
	{"known", `"why"`, "Known", keys.Nothing},
	{"strict", `true`, "Strict", keys.Assertions},
	{"record", `"none"`, "Record", keys.Record},
	{"scrub", `["uuid"]`, "Scrub", keys.Output},
	{"normalize", `["sort"]`, "Normalize", keys.Output},
	{"normalize", `["merge"]`, "Normalize", keys.Output | keys.OneStream},
	{"only", `["os:linux"]`, "Only", keys.Nothing},
	{"requires", `["symlink"]`, "Requires", keys.Nothing},
	{"class", `"battery"`, "Class", keys.Nothing},
	{"pool", `"a"`, "Pool", keys.Nothing},
	{"timeout", `1s`, "Timeout", keys.Nothing},
	{"memoryCeiling", `1GiB`, "MemoryCeiling", keys.Ceiling},
}

func TestEachKeyFillsItsOwnField(t *testing.T) {
	unset := reflect.ValueOf(*stack(t, nil, "").Case(0))
	tried := []string{"tapeDigest"} // which cannot stand alone
	for _, s := range samples {
		tried = append(tried, s.key)
		c := reflect.ValueOf(*stack(t, nil, s.key+" = "+s.value).Case(0))
		var changed []string
		for _, field := range reflect.VisibleFields(c.Type()) {
			if !field.IsExported() || field.Anonymous {
				continue
			}
			if !reflect.DeepEqual(c.FieldByIndex(field.Index).Interface(), unset.FieldByIndex(field.Index).Interface()) {
				changed = append(changed, field.Name)
			}
		}
		if got := strings.Join(changed, " "); got != s.field {
			t.Errorf("`%s` fills %q, want %q", s.key, got, s.field)
		}
	}
	for _, name := range keys.Names(keys.InFile) {
		if !slices.Contains(tried, name) {
			t.Errorf("`%s` has no sample", name)
		}
	}
}

func TestAKeyIsRefusedForEachOfItsNeeds(t *testing.T) {
	for _, s := range samples {
		c := stack(t, nil, s.key+" = "+s.value).Case(0)
		if err := keys.Offer(s.needs).Check(c); err != nil {
			t.Errorf("%s = %s needs more: %v", s.key, s.value, err)
		}
		for need := keys.Need(1); need != 0; need <<= 1 {
			want := "<nil>"
			if s.needs&need != 0 {
				want = "h0:1:1: `" + s.key + "` cannot be honoured: "
			}
			if got := fmt.Sprint(keys.Offer(^need).Check(c)); !strings.HasPrefix(got, want) {
				t.Errorf("%s = %s, without need %#x:\n got %s\nwant %s", s.key, s.value, need, got, want)
			}
		}
	}
}

func TestNeedsOfSeveralKeys(t *testing.T) {
	const http = `http = { A = "http://a" }, tape = "a", tapeDigest = "0"`
	for _, test := range []struct {
		headers []string
		offered keys.Need
		refused string
	}{
		{[]string{`args = [], env = {}, stdin = "", arguments = {}, files = [], expect = [], strict = false`}, 0, ""},
		{[]string{`outputs = ["a"], cases = [{ name = "a", outputs = [] }]`}, keys.Cases, ""},
		{[]string{`stdin = "a", cases = [{ name = "a", stdinFile = "a" }]`}, keys.Cases, "stdinFile"},
		{[]string{`stdinFile = "a", cases = [{ name = "a", stdin = "" }]`}, keys.Cases, ""},
		{[]string{`steps = [{ name = "a" }, { stdin = "a" }]`}, keys.Steps, "stdin"},
		{[]string{`steps = [{}, { kind = "crash" }]`}, keys.Steps | keys.Failing, "kind"},
		{[]string{http + `, scrub = ["uuid"]`}, keys.HTTP, ""},
		{[]string{`tapeDigest = "0", tape = "a"`}, keys.HTTP, "tapeDigest"},
		// A suite's scrub passes by a file that compares no output, and its other keys do not.
		{[]string{`scrub = ["uuid"], normalize = ["sort"]`, ``}, 0, ""},
		{[]string{`scrub = ["uuid"]`, `scrub = []`}, 0, ""},
		{[]string{`scrub = ["uuid"]`, `scrub = ["port"]`}, 0, "scrub"},
		{[]string{`terminal = []`, ``}, 0, "terminal"},
	} {
		err := keys.Offer(test.offered).Check(stack(t, nil, test.headers...).Case(0))
		if _, key, _ := strings.Cut(fmt.Sprint(err), "`"); strings.Split(key, "`")[0] != test.refused {
			t.Errorf("%q: got %v, want a refusal of %q", test.headers, err, test.refused)
		}
	}
}

func TestTheFirstReasonCounts(t *testing.T) {
	c := stack(t, nil, `args = ["a"]`).Case(0)
	base := keys.Offer(keys.Args|keys.Env).Without(keys.Stdin, "other").Without(keys.OtherDir, "other")
	first := base.Without(keys.Args|keys.Steps, "first")
	_ = base.Without(keys.Args, "a sibling")
	if got := fmt.Sprint(first.Without(keys.Args, "second").Check(c)); !strings.HasSuffix(got, ": first") {
		t.Errorf("got %s", got)
	}
	if base.Check(c) != nil || first.With(keys.Args).Check(c) != nil || !first.Meet(keys.Env) || first.Meet(keys.Env|keys.Args) {
		t.Error("With or Without has changed the wrong need")
	}
}

func scrubOf(letter string) string { return `scrub = [{ pattern = "$", with = "` + letter + `" }]` }

// lists sets lists of each way of merging, each to one entry.
func lists(letter string) string {
	return fmt.Sprintf(`%s, secrets = [%[2]q], env = { %[2]s = 1 }, requires = ["env:%[2]s"], inputs = [%[2]q], `+
		`expect = [{ pattern = "(%[2]s)" }]`, scrubOf(letter), letter)
}

func summary(c *keys.Case) string {
	var patterns []string
	for _, rule := range c.Expect {
		patterns = append(patterns, rule.Path+rule.Pattern.String())
	}
	return fmt.Sprintln(c.Scrub.Apply(""), c.Secrets, c.Env, c.Requires, c.Inputs, patterns)
}

func TestMerging(t *testing.T) {
	lowest := keys.Lowest(normalize.Rules{normalize.Literal(regexp.MustCompile("$"), "L")}, -1)
	file := stack(t, lowest, lists("S"), lists("F")).Case(0)
	named := stack(t, lowest, lists("S"), lists("F")+`, cases = [{ name = "a", `+lists("C")+` }, { name = "b", scrub = [], secrets = [] }]`)
	section := inside(t, file, keys.InSection, lists("C"))
	for _, test := range []struct {
		name string
		c    *keys.Case
		want string
	}{
		{"a named case", named.Case(0), "LSC [S F C] [S=1 F=1 C=1] [env:S env:C] [C] [h0(S) h1(C)]"},
		{"a Markdown case", section, "LSC [S F C] [S=1 F=1 C=1] [env:S env:C] [C] [h0(S) inner(C)]"},
		{"a named case's []", named.Case(1), "LS [S F] [S=1 F=1] [env:S env:F] [F] [h0(S) h1(F)]"},
		{"a Markdown case's []", inside(t, file, keys.InSection, `scrub = [], secrets = []`), "LS [S F] [S=1 F=1] [env:S env:F] [F] [h0(S) h1(F)]"},
		{"a block", inside(t, section, keys.InBlock, scrubOf("B")), "LSCB [S F C] [S=1 F=1 C=1] [env:S env:C] [C] [h0(S) inner(C)]"},
		{"the file, after all these", file, "LSF [S F] [S=1 F=1] [env:S env:F] [F] [h0(S) h1(F)]"},
	} {
		if got := summary(test.c); got != test.want+"\n" {
			t.Errorf("%s:\n got %swant %s", test.name, got, test.want)
		}
	}
	if own := stack(t, lowest, `timeout = 1s`, ``).Case(0); file.Timeout != -1 || own.Timeout != time.Second {
		t.Errorf("the time-outs are %v and %v", file.Timeout, own.Timeout)
	}
}

func TestAStepHasItsCasesKeysUnderItsOwn(t *testing.T) {
	c := stack(t, nil, `steps = [{ name = "s", env = { B = 2 }, stdinFile = "f" }, { dir = "d" }]`,
		`env = { A = 1 }, stdin = "in", args = ["x"]`).Case(0)
	want := "&{s [x]  f [A=1 B=2]  <nil> []} &{ [x] in  [A=1]  d []}\n"
	if got := fmt.Sprintln(c.StepAt(0), c.StepAt(1)); got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestLevels(t *testing.T) {
	outer := stack(t, nil, "").Case(0)
	for _, test := range []struct {
		level      keys.Level
		text, want string
	}{
		{keys.InSection, `schemaVersion = 1, timeout = 1s`, "<nil>"},
		{keys.InSection, `split = 2`, "h:1:1: `split` cannot stand in the header of a case: the keys here are schemaVersion, "},
		{keys.InSection, `name = "a"`, "h:1:1: `name` cannot stand in the header of a case"},
		{keys.InSection, `tapeDigest = "0"`, "h:1:1: `tapeDigest` pins a tape"},
		{keys.InBlock, `pool = "a"`, "h:1:1: `pool` cannot stand in the header of a block: the keys here are terminal, kind, known, scrub, normalize"},
		{keys.InBlock, `scrubs = []`, "h:1:1: unknown key `scrubs`: did you mean `scrub`?"},
		{keys.InBlock, `scrub = [`, "h:"},
	} {
		if _, err := header.Keys("h", test.text).Inside(outer, test.level); !strings.HasPrefix(fmt.Sprint(err), test.want) {
			t.Errorf("%s:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestPos(t *testing.T) {
	file := stack(t, nil, `pool = "1", known = "1", steps = [{ name = "s", dir = "d" }]`,
		"schemaVersion = 1, known = \"2\"\ncases = [{ name = \"a\", class = \"battery\" }]")
	c := file.Case(0)
	if got, want := fmt.Sprint(c.Keys()), "[class known pool steps dir]"; got != want {
		t.Errorf("the keys are %s, want %s", got, want)
	}
	for key, want := range map[string]string{
		"pool": "{h0 1 1}", "dir": "{h0 1 49}", "known": "{h1 1 20}", "class": "{h1 2 24}", "tape": "{h1 2 10}",
	} {
		if got := fmt.Sprint(c.Pos(key)); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
	bare, err := header.Find("x.c", nil).Over(stack(t, nil, `pool = "1"`))
	if got := fmt.Sprint(bare.Case(0).Errorf("tape", "no %d", 1), err); got != "x.c:1:1: no 1 <nil>" {
		t.Errorf("without a header: got %s", got)
	}
}
