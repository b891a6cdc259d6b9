package terminal

import "testing"

func TestTruncateKeepsWholeCharacters(t *testing.T) {
	for _, c := range []struct {
		text    string
		columns int
		want    string
	}{
		{"abcde", 5, "abcde"},
		{"abcdef", 5, "abcd~"},
		{"日本語です", 6, "日本~"},
		{"e\u0301e\u0301e\u0301e\u0301", 3, "e\u0301e\u0301~"},
		{"", -1, ""},
	} {
		if got := Truncate(c.text, c.columns, "~"); got != c.want {
			t.Errorf("Truncate(%q, %d) = %q, want %q", c.text, c.columns, got, c.want)
		}
	}
}
