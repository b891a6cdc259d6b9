package secret_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
)

func inBase64(e *base64.Encoding) func(string) string {
	return func(s string) string { return e.EncodeToString([]byte(s)) }
}

var std = inBase64(base64.StdEncoding)

func inJSON(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func wrapped(s, end string) string {
	var lines []string
	for ; len(s) > 76; s = s[76:] {
		lines = append(lines, s[:76])
	}
	return strings.Join(append(lines, s), end)
}

// encodings are the ways in which programs write a value.
var encodings = map[string]func(string) string{
	"raw":               func(s string) string { return s },
	"query":             url.QueryEscape,
	"path":              url.PathEscape,
	"query twice":       func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
	"JSON":              inJSON,
	"JSON with slashes": func(s string) string { return strings.ReplaceAll(inJSON(s), "/", `\/`) },
	"JSON twice":        func(s string) string { return inJSON(inJSON(s)) },
	"Go":                strconv.QuoteToASCII,
	"HTML":              html.EscapeString,
	"hex":               func(s string) string { return hex.EncodeToString([]byte(s)) },
	"HEX":               func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) },
	"Base64":            std,
	"Base64 for URLs":   inBase64(base64.RawURLEncoding),
	"Base64 after 1":    func(s string) string { return std(":" + s) },
	"Base64 after 2":    func(s string) string { return std("u:" + s + "!") },
	"Base64 in a path":  func(s string) string { return "/a-b/" + std(s) },
	"Base64 in a query": func(s string) string { return url.QueryEscape(std("user:" + s)) },
	"Base64 in JSON":    func(s string) string { return strings.ReplaceAll(inJSON("line\n"+std(s)), "/", `\/`) },
	"Base64 of JSON":    func(s string) string { return std(inJSON(s)) },
	"Base64 twice":      func(s string) string { return std(`{"auth":"` + std("me:"+s) + `"}`) },
	"wrapped":           func(s string) string { return wrapped(std(strings.Repeat(".", 54)+s), "\r\n") },
	"wrapped in JSON":   func(s string) string { return inJSON(wrapped(std(strings.Repeat(".", 53)+s), "\n")) },
}

// A run with the real value and one with the stand-in must leave the same text, which
// therefore has nothing of the value in it.
func TestTheResultDoesNotDependOnTheValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune(`abcXYZ019 +/=%&"'\<>?~é😀` + "\n")
	standIn := secret.StandIn("TOKEN")
	for range 300 {
		value := "k"
		for range 7 + random.IntN(12) {
			value += string(letters[random.IntN(len(letters))])
		}
		for name, encode := range encodings {
			got := secret.NewReplacer(value, "$TOKEN").Replace("a " + encode(value) + " z")
			want := secret.NewReplacer(standIn, "$TOKEN").Replace("a " + encode(standIn) + " z")
			if got != want || want == "a "+encode(standIn)+" z" {
				t.Fatalf("%s of %q: got %q, want %q", name, value, got, want)
			}
		}
	}
}

func TestReplaceInStyleLeavesWhatAProgramCanDecode(t *testing.T) {
	const value, with = "s3cret>>>???", "stand-in"
	r := secret.NewReplacer(value, with)
	for _, name := range []string{"hex", "Base64", "Base64 for URLs", "Base64 after 2", "Base64 in a query", "Base64 twice"} {
		encode := encodings[name]
		if got := r.ReplaceInStyle(encode(value)); got != encode(with) {
			t.Errorf("%s: got %q, want %q", name, got, encode(with))
		}
	}
}

func TestSpellings(t *testing.T) {
	r := secret.NewReplacer("", "none", "ab", "<short>", "ab😀/cd", "<long>", "<short>", "again")
	for text, want := range map[string]string{
		`ab\ud83d\ude00%2fcd`:     "<long>",
		`&#97;\x62 a%62 ab`:       "<short> <short> <short>",
		"YWI= 6162":               "YWI= 6162", // too short to tell from chance
		`a% a%6 a\ a& a\u12 &; a`: `a% a%6 a\ a& a\u12 &; a`,
	} {
		if got := r.Replace(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestUTF16(t *testing.T) {
	if got := secret.NewReplacer("abcd", "xy").Replace("\xff\xfea\x00b\x00c\x00d\x00"); got != "\xff\xfex\x00y\x00" {
		t.Errorf("got %q", got)
	}
}

func TestJoinedEncodingsKeepNeitherValue(t *testing.T) {
	const value = "0123456789ab"
	if got := secret.NewReplacer(value, "x").Replace("/" + std(value) + "/" + std(value)); got != "/" {
		t.Errorf("got %q", got)
	}
}

func FuzzReplace(f *testing.F) {
	for _, encode := range encodings {
		f.Add(encode("a s3cret/+"))
	}
	const value = "a s3cret/+"
	r := secret.NewReplacer(value, "<>")
	f.Fuzz(func(t *testing.T, text string) {
		if got := r.Replace(text + " " + value); strings.Contains(got, value) {
			t.Errorf("got %q", got)
		}
		r.ReplaceInStyle(text)
	})
}
