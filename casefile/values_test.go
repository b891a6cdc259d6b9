package casefile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trigate/trigate/casefile"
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

// savedAs returns a text in the ways in which editors save it.
func savedAs(text string) []string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return []string{text, crlf, "\uFEFF" + crlf, strings.TrimRight(text, "\n")}
}
