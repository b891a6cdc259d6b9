package normalize

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trigate/trigate/transcript"
)

func readyRules(t *testing.T, names ...string) (rules Rules) {
	t.Helper()
	for _, name := range names {
		rule, ok := Ready(name)
		if !ok {
			t.Fatalf("no rule %q", name)
		}
		rules = append(rules, rule)
	}
	return rules
}

func normalized(t *testing.T, n Normalizer, runs ...transcript.Run) string {
	t.Helper()
	if err := n.Runs(runs); err != nil {
		t.Fatal(err)
	}
	return string(transcript.Format(transcript.Case{Stepped: len(runs) > 1, Runs: runs}))
}

const (
	idA = "123e4567-e89b-12d3-a456-426614174000"
	idB = "F47AC10B-58CC-4372-A567-0E02B2C3D479"
)

// Users' transcripts depend on these results, so none may change.
func TestReadyRules(t *testing.T) {
	for name, pairs := range map[string][]string{
		"uuid": {
			idB + " user_" + idA + " " + idB, "<UUID1> user_<UUID2> <UUID1>",
			"00000000-0000-0000-0000-000000000000", "00000000-0000-0000-0000-000000000000",
		},
		"time": {
			"at 2024-02-29T23:59:01.123456789+01:00, 2024-02-29T23:59:01Z.", "at <TIME>, <TIME>.",
			"2009/11/10 23:00:00 ready", "<TIME> ready",
			"2009-11-10 23:00:00.5 +0100 CET m=+0.000012 OK", "<TIME> OK",
			"2009-11-10 23:00:00,123 INFO", "<TIME> INFO",
			"Date: Tue, 10 Nov 2009 23:00:00 GMT", "Date: <TIME>",
			"Mon Jan  2 15:04:05 UTC 2006|Mon Jan 2 15:04:05 2006", "<TIME>|<TIME>",
			"0001-01-01T00:00:00Z 2024-02-29 f.go:12:34:56", "0001-01-01T00:00:00Z 2024-02-29 f.go:12:34:56",
		},
		"duration": {
			"(0.01s) 1h2m3.5s 12µs 7 ms 40ns", "(<DURATION>) <DURATION> <DURATION> <DURATION> <DURATION>",
			"k8s 3 steps 5m x2s", "k8s 3 steps 5m x2s",
		},
		"port": {
			"http://127.0.0.1:4312/ [::1]:80 localhost:4312", "http://127.0.0.1:<PORT1>/ [::1]:<PORT2> localhost:<PORT1>",
			"example.com:443 localhost:0 10.127.0.1:22", "example.com:443 localhost:0 10.127.0.1:22",
		},
		"ansi": {"\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;http://x\x1b\\link\x1b]8;;\a\x1b[?25l", "red link"},
		"exe":  {"usage: tool.exe a.exec", "usage: tool a.exec"},
	} {
		for pair := range slices.Chunk(pairs, 2) {
			if got := readyRules(t, name).Apply(pair[0]); got != pair[1] {
				t.Errorf("%s:\n got %q\nwant %q", name, got, pair[1])
			}
		}
	}
}

func TestTheManualHasEachPattern(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/testing/varying.md")
	if err != nil {
		t.Fatal(err)
	}
	joined := strings.Join(strings.Fields(string(manual)), "") // a long one takes several lines
	for _, rule := range readyRules(t, ReadyNames()...) {
		if rule.pattern != nil && rule.name != "goroot" && !strings.Contains(joined, rule.name+strings.ReplaceAll(rule.pattern.String(), " ", "")) {
			t.Errorf("the manual lacks %s: %s", rule.name, rule.pattern)
		}
	}
}

func TestModule(t *testing.T) {
	root := filepath.Join(t.TempDir(), idA)
	dir := filepath.Join(root, "pkg", "testdata")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	rules, err := readyRules(t, "uuid", "module").InModule(dir)
	if got, want := rules.Apply(root+"/a.go:1 ("+root+")"), "$MODULE/a.go:1 ($MODULE)"; err != nil || got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
	if longer := "lib/src /srcs"; pathPattern("/src").MatchString(longer) {
		t.Errorf("/src matches in %q", longer)
	}
}

func TestTemplate(t *testing.T) {
	pattern := regexp.MustCompile(`(?P<file>\w+\.c):(\d+)`)
	for template, want := range map[string]string{
		"${1}:LINE": "a.c:LINE", "$file $$2 $0": "a.c $2 a.c:3", "5$": "5$",
		"$1x": "no group $1x", "${3}": "no group ${3}", "$WORK": "no group $WORK", "$01": "no group $01",
	} {
		rule, err := Template(pattern, template)
		got := Rules{rule}.Apply("a.c:3")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v, want %q", template, got, err, want)
		}
	}
}

func TestNumbersLastThroughTheCase(t *testing.T) {
	got := normalized(t, Normalizer{Rules: readyRules(t, "uuid")},
		transcript.Run{Stdout: "made " + idA + "\nmade " + idB + "\n"},
		transcript.Run{Stderr: "deleted " + idB + "\n", Files: []transcript.File{{Name: idA, Content: idA + "\n"}}})
	want := "-- step 1 --\nexit=0\n-- stdout --\nmade <UUID1>\nmade <UUID2>\n-- step 2 --\nexit=0\ndeleted <UUID2>\n-- file <UUID1> --\n<UUID1>\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

// Random ids in a random order give one result, and still another if two are mixed up.
func TestNumbersDoNotDependOnTheOrderOfSortedLinesOrFiles(t *testing.T) {
	rule, err := Numbered(regexp.MustCompile(`[0-9a-f]{8}`), "ID")
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	run := func(deleted int) string {
		var id [6]string
		for i := range id {
			id[i] = fmt.Sprintf("%08x", r.Uint32())
		}
		lines := []string{
			"user " + id[0], "user " + id[1], "user " + id[2], "admin " + id[2],
			id[3] + " belongs to " + id[0], id[4] + " belongs to " + id[1], id[5] + " belongs to " + id[2], "zapped " + id[deleted],
		}
		r.Shuffle(len(lines), reflect.Swapper(lines))
		files := []transcript.File{{Name: id[0]}, {Name: id[1]}, {Name: fmt.Sprintf("%08x", r.Uint32()), Content: "x"}, {Name: fmt.Sprintf("%08x", r.Uint32())}}
		r.Shuffle(len(files), reflect.Swapper(files))
		return normalized(t, Normalizer{Modes: Sort, Rules: Rules{rule}}, transcript.Run{Stdout: strings.Join(lines, "\n") + "\n", Files: files})
	}
	want := run(5)
	for range 200 {
		if got := run(5); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
		if got := run(4); got == want {
			t.Fatalf("another id was deleted, but the result is the same:\n%s", got)
		}
	}
}

func TestModes(t *testing.T) {
	for _, test := range []struct {
		modes      Modes
		text, want string
	}{
		{Sort, "b\na\nb\n\n", "\na\nb\nb\n"},
		{Sort, "b\na", "a\nb"},
		{Sort, "", ""},
		{CRLF | Sort, "b\r\na\rc\n", "a\rc\nb\n"},
		{JSON, ` {"b":[1.0,{}],"a":12345678901234567890}`, "{\n  \"a\": 12345678901234567890,\n  \"b\": [\n    1.0,\n    {}\n  ]\n}\n"},
		{JSON, "{\"b\": 1, \"a\": 2}\r\nnote\n{\n \"a b\": null,\n \"a\": true\n}\n", "{\"a\":2,\"b\":1}\nnote\n{\"a\":true,\"a b\":null}\n"},
		{JSON | Sort, `{"k":2,"k":1,"\u0061":"\/\u003c\"\\","z":"\ud800"}`, `{"a":"/<\"\\","k":2,"k":1,"z":"\ud800"}` + "\n"},
		{JSON, "[1] done\n[INFO] x\n{\"b\":1,\"a\":", "[1] done\n[INFO] x\n{\"b\":1,\"a\":"},
	} {
		runs := []transcript.Run{{Stdout: test.text}}
		if err := (&Normalizer{Modes: test.modes}).Runs(runs); err != nil || runs[0].Stdout != test.want {
			t.Errorf("%q:\n got %q, %v\nwant %q", test.text, runs[0].Stdout, err, test.want)
		}
	}
}

func TestSortLeavesFilesInOrder(t *testing.T) {
	got := normalized(t, Normalizer{Modes: Sort}, transcript.Run{Files: []transcript.File{{Name: "f", Content: "b\na\n"}}})
	if !strings.HasSuffix(got, "b\na\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestSecretIsMaskedAlsoWhereARuleCutsOrJoinsIt(t *testing.T) {
	n := Normalizer{Secrets: strings.NewReplacer("key-12ms-tail", "$KEY", "hunter2", "$PASS").Replace, Rules: readyRules(t, "duration", "ansi")}
	if got := normalized(t, n, transcript.Run{Stderr: "key-12ms-tail hun\x1b[1mter2\n"}); got != "exit=0\n$KEY $PASS\n" {
		t.Errorf("got %q", got)
	}
}

func TestPropose(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{"id " + idA + " in 5s\n", "id " + idB + " in 5s\n", "{[uuid] []} true"},
		{"a 1ms\nb 127.0.0.1:1\n", "b 127.0.0.1:2\na 2ms\n", "{[duration port] [sort]} true"},
		{"2024-01-01T00:00:01Z\n", "2024-01-01T00:00:02Z\n", "{[time] []} true"},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, "{[] [json]} true"},
		{"pid 1\n", "pid 2\n", "{[] []} false"},
		{idA + " " + idA, idA + " " + idB, "{[] []} false"},
	} {
		first := []transcript.Run{{Stdout: test.first}}
		p, ok := Propose(first, []transcript.Run{{Stdout: test.second}}, nil, 0)
		if got := fmt.Sprint(p, ok); got != test.want || first[0].Stdout != test.first {
			t.Errorf("%q and %q: got %s, want %s", first[0].Stdout, test.second, got, test.want)
		}
	}
}

// The canonical form of JSON has the same meaning, and is its own canonical form.
func FuzzJSON(f *testing.F) {
	f.Add("{\"b\":[1e9,\"\\u00e9\\\\\"],\n\"a\":{}}\n[1]\nx\n[")
	f.Fuzz(func(t *testing.T, text string) {
		once := canonicalJSON(text, true)
		if twice := canonicalJSON(once, true); twice != once {
			t.Errorf("%q became %q, and then %q", text, once, twice)
		}
		var before, after any // any JSON value
		if json.Unmarshal([]byte(text), &before) == nil && (json.Unmarshal([]byte(once), &after) != nil || !reflect.DeepEqual(before, after)) {
			t.Errorf("%q became %q", text, once)
		}
	})
}
