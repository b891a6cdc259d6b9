package literal_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/lang/literal"
)

func TestTokens(t *testing.T) {
	const src = "\uFEFFé1 <= `a\r\nb` # note\r\n\t\"é\\n\"&&x.y[1].z 1-2 $"
	want := []string{
		"1:1 é1", "1:4 <=", "1:7 `a\r\nb`=a\nb", "2:10 \n", "3:2 \"é\\n\"=é\n", "3:7 &&", "3:9 x", "3:10 .", "3:11 y",
		"3:12 [", "3:13 1", "3:14 ]", "3:15 .", "3:16 z", "3:18 1", "3:19 -", "3:20 2", "3:22 $=unexpected character '$'",
	}
	var got []string
	s := literal.NewScanner(src)
	for tok := s.Next(); tok.Kind != literal.EOF; tok = s.Next() {
		if !strings.HasPrefix(src[tok.Offset:], tok.Text) {
			t.Errorf("%q is not at its offset %d", tok.Text, tok.Offset)
		}
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%v %s=%s", tok.Pos, tok.Text, tok.Value), "="))
	}
	if !slices.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestScalars(t *testing.T) {
	for written, want := range map[string]string{
		"90": "90", "0": "0", "-0": "0", "010": "10", "0x5A": "90", "0XE": "14", "1_000": "1000", "-7": "-7",
		"2KiB": "2048", "3MiB": "3145728", "4GiB": "4294967296", "18446744073709551615": fmt.Sprint(uint64(math.MaxUint64)),
		"2.5": "2.5", "-1e-3": "-0.001", "1E+2": "100", "250ms": "250ms", "1h30m": "1h30m0s", "-1.5s": "-1.5s", "1_000us": "1ms",
		"true": "true", "false": "false", `"a\x00\u00e9"`: "a\x00é", "`a\\n`": `a\n`,
	} {
		header, err := literal.NewScanner("#{ x = " + written + " }").Header()
		if err != nil {
			t.Errorf("%s: %v", written, err)
			continue
		}
		if got, _ := header.Field("x").Value.Scalar(); got != want {
			t.Errorf("%s is %q, want %q", written, got, want)
		}
	}
}

func TestHeaderIsReadToItsEndAndNoFurther(t *testing.T) {
	s := literal.NewScanner("#!/usr/bin/env tri\n\n# why\n#{ a =\n1 #{ a remark\n text[][] \"b c\" = [[\"x\",],\n[]], error e = none }next")
	header, err := s.Header()
	if err != nil || len(header.Fields) != 3 || header.Field("b c").Type != "text[][]" || s.Next().Text != "next" {
		t.Errorf("got %+v, %v", header, err)
	}
	s = literal.NewScanner("# why\nfirst #{ a = 1 }")
	if header, err := s.Header(); header != nil || err != nil || s.Next().Kind != literal.Newline {
		t.Errorf("without a header: %+v, %v", header, err)
	}
}

func TestErrors(t *testing.T) {
	for body, want := range map[string]string{
		"a = 1 b = 2":               "1:10: found `b`, want `,`, a new line or `}`",
		"a = 1, a = 2":              "1:11: `a` is already set on line 1",
		"a = b":                     "1:8: found `b`, want a value: text goes in quotes",
		"a = ,":                     "1:8: found `,`, want a value",
		`a = -"x"`:                  "1:9: found a text literal, want a number after `-`",
		"a\n":                       "1:5: found the end of the line, want `=` after `a`",
		"u8 a 1":                    "1:9: found `1`, want `=` after `a`",
		"u8[ a = 1":                 "1:8: found `a`, want `]`",
		"u8[] = 1":                  "1:9: found `=`, want a key",
		"int a = 1":                 "1:4: `int` is no type: want `key = value` or `type key = value`",
		"u8 a = 256":                "1:11: `a`: 256 does not fit in u8",
		"u64 a = -1":                "1:12: `a`: -1 does not fit in u64",
		"i8[] a = [-128, 127, 128]": "1:25: `a`: 128 does not fit in i8",
		"i16 a = -32769":            "1:12: `a`: -32769 does not fit in i16",
		"i32 a = 1.5":               "1:12: `a`: found 1.5, want i32",
		"duration a = 90":           "1:17: `a`: found 90, want duration: add a unit, as in 90s",
		"text a = {}":               "1:13: `a`: found a chest, want text",
		"chest a = []":              "1:14: `a`: found an array, want chest",
		"bool a = none":             "1:13: `a`: found none, want bool",
		`f64[] a = "x"`:             "1:14: `a`: found text, want f64[]",
		"a = 18446744073709551616":  "1:8: number 18446744073709551616 is too large for any type",
		"a = 17179869184GiB":        "1:8: number 17179869184GiB is too large for any type",
		"a = 12abc":                 "1:8: malformed number 12abc: write it like 90, 0x5A, 1_000, 4GiB, 2.5, 1e-3 or 1h30m",
		"a = \"x\r\n":               "1:8: text is not closed on its line: add the last `\"`, or use backquotes for several lines",
		"a = `x":                    "1:8: raw text is not closed: add the last backquote",
		`a = "\d"`:                  "1:8: text holds an unknown escape: the escapes are Go's, and a backslash is `\\\\`",
		"a = \"\xe9\"":              `1:8: text is not UTF-8: save the file as UTF-8, or write the byte as \xNN`,
		"\xe9":                      "1:4: byte 0xe9 is not UTF-8: save the file as UTF-8",
		"a = 1 # why\rb = 2":        "1:15: a line ends in CR alone: save the file with LF or CRLF line ends",
		"u64 a = 1e3":               "1:12: `a`: found 1000.0, want u64",
		"a = 9999999999h":           "1:8: number 9999999999h is too large for any type",
		"a = {":                     "1:1: this bracket is never closed: add its `}`",
		"schemaVersion = 2":         "1:20: schemaVersion 2 is newer than this release reads (1): upgrade trigate",
		"schemaVersion = 0":         "1:20: there is no schemaVersion 0: the first is 1",
		"u8 schemaVersion = 1":      "1:7: `schemaVersion` is declared u8, want u16",
	} {
		if _, err := literal.NewScanner("#{ " + body + " }").Header(); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", body, err, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) error {
		_, err := literal.NewScanner("#{ a = " + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + " }").Header()
		return err
	}
	if err := nested(literal.MaxDepth); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := nested(literal.MaxDepth + 1); err == nil || !strings.Contains(err.Error(), "limit of 200") {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add("#{ u16 schemaVersion = 1\r\n a = [1.5e3, -0x1F, 2h, `r`, \"\\n\", { b = none }] } x <<= é")
	f.Fuzz(func(t *testing.T, src string) {
		s := literal.NewScanner(src)
		if _, err := s.Header(); err != nil && !errors.As(err, new(*literal.Error)) {
			t.Errorf("an error without a place: %v", err)
		}
		for end, tok := 0, s.Next(); tok.Kind != literal.EOF; tok = s.Next() {
			if tok.Offset < end || tok.Text == "" {
				t.Fatalf("the scanner does not move on: %+v", tok)
			}
			end = tok.Offset + len(tok.Text)
		}
	})
}
