package diff_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/trigate/trigate/internal/result/diff"
)

func listOf(texts ...string) *diff.Outline {
	var o diff.Outline
	o.Add(diff.Place{}, "[")
	for i, text := range texts {
		o.AddText(diff.Place{}.Item(i), text)
	}
	o.End(diff.Place{}, "]")
	return &o
}

func TestOutlinesShowWhereValuesDiffer(t *testing.T) {
	for _, tc := range []struct {
		why       string
		want, got *diff.Outline
		shown     string
	}{
		{"a line is no item", listOf("a\n", "b"), listOf("a\nb"), "-  \"b\"\n+    & \"b\"\n"},
		{"a changed item", listOf("a", "b"), listOf("a", "c"), "first at [1]:"},
		{"a lost item", listOf("a", "b"), listOf("a"), "first at [1]:"},
		{"a further item", listOf("a"), listOf("a", "b"), "first at [1]:"},
		{"both sides of a long change", listOf(strings.Repeat("a\n", 60)), listOf(strings.Repeat("a\r\n", 60)), `+  "a\r\n"`},
	} {
		assert.Check(t, is.Contains(tc.want.Against(tc.got, "-want +got"), tc.shown), tc.why)
	}
	assert.Equal(t, listOf("a", "").Against(listOf("a", ""), ""), "")
}
