package casefile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/keys/header"
)

func TestBadValues(t *testing.T) {
	for body, want := range map[string]string{
		`scrub = ["uid"]`:             "1:13: `scrub`: found \"uid\": did you mean \"uuid\"?",
		`scrub = "uuid"`:              "1:12: `scrub`: found text, want chest[]",
		`scrub = [1]`:                 "1:13: `scrub`: found 1, want a chest or the name of a ready-made rule",
		`scrub = [{ pattern = "a" }]`: "1:13: an entry of `scrub` needs `pattern`, and one of",
		`scrub = [{ pattern = "a", with = "", number = "N" }]`: "1:13: an entry of `scrub` needs `pattern`, and one of",
		`scrub = [{ pattern = "(a)", replace = "$1x" }]`:       "1:42: `replace`: the pattern has no group $1x",
		`scrub = [{ pattern = "a", number = "V4" }]`:           "1:39: `number`: found \"V4\", want a label of letters",
		`normalize = ["sorted"]`:                               "1:17: `normalize`: found \"sorted\": did you mean \"sort\"?",
		`secrets = ["A=b"]`:                                    "1:15: `secrets` takes the names of variables",
		`expect = [{ text = "" }]`:                             "1:14: an entry of `expect` needs a `pattern`",
		`expect = [{ pattern = "a" }]`:                         "1:26: `expect`: the pattern has no group",
		`expect = [{ pattern = "a", text = "${1}" }]`:          "1:38: `text`: the pattern has no group ${1}",
		`expect = [{ pattern = "(a)", in = "err" }]`:           "1:38: `in`: found \"err\"",
		`known = ""`:                 "1:12: `known` is empty",
		`only = ["exec:git"]`:        "1:12: `only`: found \"exec:git\", want os:NAME or arch:NAME",
		`tree = ["../x"]`:            "1:12: `tree`: found \"../x\", want a path",
		`tree = ["$HOME/../x"]`:      "1:12: `tree`: found \"$HOME/../x\"",
		`tree = ["$HOEM/x"]`:         "1:12: `tree`: found \"$HOEM/x\"",
		`tree = ["out/*"]`:           "1:12: `tree`: found \"out/*\"",
		`tree = [""]`:                "1:12: `tree`: found \"\"",
		`steps = [{ dir = "/tmp" }]`: "1:21: `dir`: found \"/tmp\"",
		`files = [{ name = "a", content = "", mode = "rw" }]`:   "1:48: `mode`: found \"rw\", want three octal digits",
		`files = [{ name = "a", content = "", mode = "4755" }]`: "1:48: `mode`: found \"4755\"",
		`files = [{ name = "a", content = "", mode = 600 }]`:    "1:48: `mode`: found 600, want text",
		`steps = [{ name = "a" }, { name = "a" }]`:              "1:38: step name \"a\" is already used on line 1",
	} {
		if _, err := casefile.Parse("x.tri", []byte("#{ "+body+" }")); !strings.HasPrefix(fmt.Sprint(err), "x.tri:"+want) {
			t.Errorf("%s:\n got %v\nwant x.tri:%s", body, err, want)
		}
	}
}

func TestLayers(t *testing.T) {
	var file *casefile.File
	for _, h := range []header.Header{
		header.Keys("first", `pool = "1", known = "1", env = { A = 1 }, requires = ["env:A"], secrets = ["A"], scrub = [{ pattern = "a", with = "1" }]`),
		header.Keys("second", `pool = "2", requires = ["env:B"], expect = [{ pattern = "(b)" }], steps = [{ name = "s", dir = "d" }]`),
		header.Find("x.tri", []byte(`#{ known = "3", env = { B = 2 }, requires = ["env:C"], scrub = [{ pattern = "1", with = "3" }]
			cases = [{ name = "a" }, { name = "b", requires = ["env:D"], secrets = ["D"], expect = [{ pattern = "(d)" }] }] }`)),
	} {
		var err error
		if file, err = h.Over(file); err != nil {
			t.Fatal(err)
		}
	}
	// A case's list replaces its file's, as it always has, but adds to the suite's.
	for i, want := range []string{"2 3 [A=1 B=2] [env:A env:B env:C] [A] 1 3 s", "2 3 [A=1 B=2] [env:A env:B env:D] [A D] 2 3 s"} {
		c := file.Case(i)
		got := fmt.Sprintln(c.Pool, c.Known, c.Steps[0].Env, c.Requires, c.Secrets, len(c.Expect), c.Scrub.Apply("a"), c.Steps[0].Title)
		if got != want+"\n" {
			t.Errorf("case %d:\n got %swant %s", i, got, want)
		}
	}
	c := file.Case(0)
	if got, want := fmt.Sprint(c.Keys()), "[known env requires scrub pool expect steps secrets dir]"; got != want {
		t.Errorf("the keys are %s, want %s", got, want)
	}
	for key, want := range map[string]string{"pool": "second:1:1: no", "known": "x.tri:1:4: no", "dir": "second:1:90: no", "tape": "x.tri:2:13: no"} {
		if got := c.Errorf(key, "no").Error(); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
}

// The sample is a header as the first release with these keys read it. It must never change.
func TestStoredSampleOfMoreKeysOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-more.tri")
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range savedAs(string(data)) {
		file, err := casefile.Parse("v1-more.tri", []byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		c := file.Case(0)
		rule := c.Expect[0]
		got := fmt.Sprintln(c.Scrub.Apply("a.c:3 #7 #8 #7 123e4567-e89b-12d3-a456-426614174000"), c.Normalize, c.Secrets) +
			fmt.Sprintln(rule.Pattern, rule.Text, rule.In, rule.Exit, rule.Partial) +
			fmt.Sprintln(c.Known, c.Only, c.Requires, c.Tree, c.Files) +
			fmt.Sprintln(c.Steps[0].Title, c.Steps[0].Dir, c.Steps[0].Kind, c.Steps[1].Dir)
		want := `a.c:LINE <N1> <N2> <N1> <UUID1> 15 [TOKEN]
# error: (.*) {file}:{line}: ${1} stdout 65 true
why [os:unix !arch:386] [!os:windows] [out $HOME/.config] [{sub/key k -rw------- true}]
first sub crash $TMPDIR
`
		if got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}
