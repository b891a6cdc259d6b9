package casefile_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/result/normalize"
)

// The sample is a header as the first release read it. It must never change.
func TestStoredSampleOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.tri")
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"LANG=C", "odd.name=2", "LANG=fr", "STEP=true"}
	want := []casefile.Case{{
		Name: "late-ack", Step: casefile.Step{Args: []string{"--all"}, Stdin: "two\nlines", Env: env[:2]},
		Class: casefile.Bounded, Timeout: 5 * time.Second, MemoryCeiling: 1 << 30,
	}, {
		Name: "full", Step: casefile.Step{Args: []string{"--all"}, StdinFile: "in.txt", Env: env[:3], Kind: casefile.Run},
		Steps: []casefile.Step{
			{Args: []string{"add"}, Env: env[:3], Kind: casefile.Run},
			{Args: []string{"--all"}, StdinFile: "in.txt", Env: env, Kind: casefile.Refuse},
		},
		Files:  []casefile.WorkFile{{Name: "a/b.txt", Content: "b\n"}},
		Inputs: []string{"../lib/**", "x.txtar"}, Outputs: []string{"out/*"},
		Scrub:    normalize.Rules{normalize.Literal(regexp.MustCompile(`\d+ms`), "$TIME")},
		Requires: []string{"exec:git", "os:linux", "arch:arm64", "env:CI", "file:/dev/null", "symlink"},
		Class:    casefile.Battery, Pool: "db", Timeout: time.Minute, MemoryCeiling: 1 << 30,
		Tape: "run.tape", TapeDigest: "ab12",
	}}
	options := cmp.Options{
		cmpopts.IgnoreUnexported(casefile.Case{}, casefile.Chest{}),
		cmp.AllowUnexported(normalize.Rule{}),
		cmp.Transformer("source", (*regexp.Regexp).String),
	}
	clean := string(data)
	_, body, _ := strings.Cut(clean, "#{")
	commented := "// #{" + strings.ReplaceAll(body, "\n", "\n//\t")
	for path, text := range map[string]string{"v1.tri": clean, "v1.go": commented} {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for how, saved := range map[string]string{"clean": text, "CRLF": crlf, "BOM": "\uFEFF" + crlf, "no last newline": strings.TrimSpace(text)} {
			file, err := casefile.Parse(path, []byte(saved))
			if err != nil || !file.Named || file.Len() != 2 || file.Name(1) != "full" {
				t.Fatalf("%s, %s: %+v, %v", path, how, file, err)
			}
			if diff := cmp.Diff(want, []casefile.Case{*file.Case(0), *file.Case(1)}, options); diff != "" {
				t.Errorf("%s, %s:\n%s", path, how, diff)
			}
			arguments := file.Case(0).Arguments
			if rate, _ := arguments.Text("rate"); rate != "2.5" || !slices.Equal(arguments.Keys(), []string{"applied", "rate"}) {
				t.Errorf("%s, %s: the arguments are %v", path, how, arguments.Keys())
			}
		}
	}
}

func TestHeadersInComments(t *testing.T) {
	const header = "#{ pool = \"p\" }\n"
	for src, want := range map[string]bool{
		"// " + header:                               true,
		"code\n  ;;; " + header:                      true,
		"// #{ # why\n// \"pool\" = \"p\" }":         true,
		"// #{ \"pool\" = \"p\" }":                   true,
		"%" + header:                                 true,
		"#" + header:                                 true,
		header:                                       true,
		"#{\n# pool = \"p\"\n# }\necho\n":            true,
		"-- #{\n--\n--\ttext pool = \"p\"\n-- }":     true,
		"// #{ text pool = \"p\" } and prose\n// $%": true,
		strings.Repeat("x\n", 49) + "// " + header:   true,
		strings.Repeat("x\n", 50) + "// " + header:   false,
		"# #{{{ a Vim fold\n":                        false,
		"#{{{\n":                                     false,
		"; #{:a :b}\n":                               false,
		"#{\n :a :b}\n":                              false,
		"puts \"#{x = 1}\"\n":                        false,
		"":                                           false,
	} {
		file, err := casefile.Parse("x.txt", []byte(src))
		if err != nil || file.HasHeader != want || (file.Case(0).Pool == "p") != want || file.Name(0) != "default" {
			t.Errorf("%q: got %+v, %v", src, file, err)
		}
	}
	for src, want := range map[string]string{
		"x\n  // #{\n  //   pool = 1 }":   "x.c:3:15: `pool`: found 1, want text",
		"x\n-- #{\n--  pool = é }":        "x.c:3:12: found `é`, want a value: text goes in quotes",
		"x\n// #{\n-- pool = \"p\"\n// }": "x.c:2:4: this bracket is never closed: add its `}`, and start each line of the header with `//`",
	} {
		if _, err := casefile.Parse("x.c", []byte(src)); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", src, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for body, want := range map[string]string{
		`zzzzzzzzzzzz = 1`:                             "1:4: unknown key `zzzzzzzzzzzz`: the keys here are schemaVersion, cases, arguments",
		`cases = [{ name = "a", cases = [] }]`:         "1:27: `cases` cannot stand in a case",
		`steps = [{ timeout = 1s }]`:                   "1:15: `timeout` cannot stand in a step: the keys here are args, stdin, stdinFile, env, dir",
		`cases = []`:                                   "1:4: `cases` is empty, so nothing would run",
		`cases = [{ name = "a", steps = [] }]`:         "1:27: `steps` is empty",
		`cases = ["a"]`:                                "1:13: `cases`: found text, want chest",
		`cases = [{}]`:                                 "1:13: this case has no `name`",
		`cases = [{ name = "" }]`:                      "1:22: a case's name cannot be empty",
		`cases = [{ name = "a/b" }]`:                   "1:22: case name \"a/b\" contains `/`",
		`cases = [{ name = "a" }, { name = "a" }]`:     `1:38: case name "a" is already used on line 1`,
		`cases = [{ name = "a b" }, { name = "a_b" }]`: `1:40: "a_b" and "a b" (line 1) both map to the subtest name a_b`,
		`args = "x"`:                                   "1:11: `args`: found text, want text[]",
		`args = [1]`:                                   "1:12: `args`: found 1, want text",
		`u32 memoryCeiling = 1`:                        "1:8: `memoryCeiling` is declared u32, want u64",
		`timeout = 5`:                                  "1:14: `timeout`: found 5, want duration: add a unit, as in 5s",
		`timeout = -5s`:                                "1:14: `timeout`: found -5s, want more than zero",
		`memoryCeiling = 0`:                            "1:20: `memoryCeiling`: found 0, want more than zero",
		`kind = "fail"`:                                "1:11: `kind`: found \"fail\", want one of [\"run\" \"refuse\" \"fault\" \"crash\"]",
		`stdin = "", stdinFile = "x"`:                  "1:16: `stdin` and `stdinFile` are both set",
		`env = []`:                                     "1:10: `env`: found an array, want chest",
		`env = { A = [] }`:                             "1:16: `A`: found an array, want text or a number",
		`env = { "A=B" = "" }`:                         `1:12: "A=B" cannot be set`,
		`requires = ["git"]`:                           "1:16: `requires`: found \"git\", want exec:NAME",
		`requires = ["exec:"]`:                         "1:16: `requires`: found \"exec:\"",
		`inputs = ["/etc"]`:                            "1:14: `inputs`: found \"/etc\", want a relative path or glob",
		`inputs = ["["]`:                               "1:14: `inputs`: found \"[\"",
		`outputs = ["a/../../x"]`:                      "1:15: `outputs`: found \"a/../../x\", want a path or glob inside the work directory",
		`files = {}`:                                   "1:12: `files`: found a chest, want chest[]",
		`files = [{ name = "../x", content = "" }]`:    "1:22: `files`: found \"../x\", want a path inside the work directory",
		`files = [{ name = "/x", content = "" }]`:      "1:22: `files`: found \"/x\"",
		`files = [{ name = "x" }]`:                     "1:13: an entry of `files` needs both `name` and `content`",
		`files = [{ name = "x", contents = "" }]`:      "1:27: unknown key `contents`: did you mean `content`?",
		`files = [{ name = 1 }]`:                       "1:22: `name`: found 1, want text",
		`scrub = [{ pattern = "(", with = "" }]`:       "1:25: `scrub`: error parsing regexp",
		`cases = [{ name = "a", tapeDigest = "0" }]`:   "1:27: `tapeDigest` pins a tape, but the case has no `tape`",
		`tape = "t.tape", tapeDigest = ""`:             "1:34: `tapeDigest` is empty",
		`nope = 1, schemaVersion = 2`:                  "1:30: schemaVersion 2 is newer",
	} {
		_, err := casefile.Parse("x.tri", []byte("#{ "+body+" }"))
		if !errors.As(err, new(*casefile.Error)) || !strings.HasPrefix(err.Error(), "x.tri:"+want) {
			t.Errorf("%s:\n got %v\nwant x.tri:%s", body, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	cases := func(n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, "{name=\"%d\"}\n", i)
		}
		return "#{ cases = [" + b.String() + "] }"
	}
	padded := func(size int) string { return "#{ stdin = \"" + strings.Repeat("x", size-15) + "\" }" }
	for _, test := range []struct{ path, at, past, want string }{
		{"x.tri", cases(100_000), cases(100_001), "limit of 100000"},
		{"x.tri", padded(16 << 20), padded(16<<20 + 1), "limit of 16 MiB"},
		{"x.sql", "-- " + padded(16<<20), "-- " + padded(16<<20+1), "limit of 16 MiB"},
	} {
		if _, err := casefile.Parse(test.path, []byte(test.at)); err != nil {
			t.Errorf("at the %s: %v", test.want, err)
		}
		if _, err := casefile.Parse(test.path, []byte(test.past)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("past the %s: %v", test.want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#{ cases = [{ name = \"a\", steps = [{ args = [\"x\"] }], arguments = { n = [1], m = { k = 2s } } }], env = { A = 1 } }")
	f.Add("code\r\n// #{\r\n//  files = [{ name = \"a\", content = `x\r\n// y` }]\r\n// }")
	f.Fuzz(func(t *testing.T, src string) {
		for _, path := range []string{"x.tri", "x.c"} {
			file, err := casefile.Parse(path, []byte(src))
			if err == nil {
				err = file.Case(0).Arguments.Decode(new(struct {
					N []int8
					M map[string]*time.Duration
				}))
			}
			var e *casefile.Error
			if err != nil && (!errors.As(err, &e) || e.Line < 1 || e.Line > strings.Count(src, "\n")+1 || e.Col < 1) {
				t.Errorf("an error without a true place: %v", err)
			}
		}
	})
}
