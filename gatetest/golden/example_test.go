package golden_test

import (
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/gatetest/golden"
)

var t *testing.T // each example is the body of a test function

// The bytes are compared with testdata/report.golden, which go test -update records.
func ExampleGoldie_Assert() {
	golden.New(t).Assert(t, "report", []byte("1 item\n"))
}

// A member that varies is redacted, and the rest is still compared.
func ExampleGoldie_AssertJson() {
	reply := map[string]int64{"id": time.Now().UnixNano(), "price": 12}
	golden.New(t, golden.WithRedact("id")).AssertJson(t, "reply", reply)
}

// An update rewrites the field want of each row that differs.
func ExampleInline() {
	tests := []struct{ name, text, want string }{
		{name: "word", text: "fig", want: "FIG"},
		{name: "accent", text: "café", want: "CAFÉ"},
	}
	for _, tc := range tests {
		t.Run(tc.name, func(t *testing.T) { golden.Inline(t, strings.ToUpper(tc.text), tc.want) })
	}
}
