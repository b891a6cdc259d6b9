package review

import (
	"io"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/format/script"
	"github.com/trigate/trigate/internal/result/outcome"
)

func TestEachDiffNamesItsCommandOnce(t *testing.T) {
	for _, kept := range []int{0, 10} { // after many lines, the block's first is not in the diff
		start := "-- case tool --\nexit=0\n" + strings.Repeat("same\n", kept)
		pieces := script.DivideTranscript("x.expected", 1, start+"old\n", start+"new\n")
		c := &review.Change{Case: "x", Mismatches: []outcome.Mismatch{*pieces[0].Mismatch}}
		// The second example is shown without the lines around what changed.
		b := bodyOf(&screen{out: io.Discard}, &question{like: new(outcome.Likeness), changes: []*review.Change{c, c}})
		shown := strings.Join(b.rows, "\n")
		assert.Equal(t, strings.Count(shown, "tool"), 2, shown)
	}
}
