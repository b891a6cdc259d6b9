package m

import (
	"testing"

	"github.com/trigate/trigate/gatetest/golden"
)

func TestRows(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"positional", "a", "old"},
		{name: "raw", in: "b", want: `old
text`}, // a comment
		{name: "missing", in: "c"},
	} {
		t.Run(tc.name, func(t *testing.T) { golden.Inline(t, "new "+tc.in, tc.want) })
	}
}
