package gotest

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagValues(t *testing.T) {
	for line, want := range map[string][]string{
		"test -tags a ./...":           {"a"},
		"test ./... --tags=a -tags b":  {"a", "b"},
		"test -tags=":                  {""},
		"test -tags -tags":             {"-tags"},
		"test -tagsx=a tags=b -v=tags": nil,
		"test -tags":                   nil,
	} {
		if got := FlagValues(strings.Fields(line), "-tags"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestUnknownCoverageFormatIsRefused(t *testing.T) {
	for _, meta := range []string{"", "\x00cvm\x01\x00\x00\x00", "\x00cvm\x02\x00\x00\x00" + strings.Repeat("x", 60)} {
		if setCoverMode([]byte(meta)) == nil {
			t.Errorf("%q was accepted", meta)
		}
	}
}
